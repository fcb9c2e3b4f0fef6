// Searching a picture in tiles, and holding what was found.

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/tests/node_under_test.h"
#include "weft/formats/image.h"
#include "weft/formats/shapes/geometry.h"

namespace weft {
namespace {

using internal::Box;
using internal::Vec2;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using RectList = std::vector<mediapipe::NormalizedRect>;

std::string TilesNode(const std::string& options) {
  return "calculator: 'TileRegionsCalculator' input_stream: 'IMAGE_SIZE:size' "
         "output_stream: 'NORM_RECTS:tiles' node_options { "
         "[type.googleapis.com/weft.TileRegionsCalculatorOptions] { " +
         options + " } }";
}

RectList TilesOf(int width, int height, const std::string& options = "") {
  Harness node(TilesNode(options));
  EXPECT_TRUE(node.Send("IMAGE_SIZE", SizePacket(width, height).At(Timestamp(0))).ok());
  return node.Take("NORM_RECTS").at(0).Get<RectList>();
}

TEST(TileRegions, EverySubjectLiesWhollyInATileInWhichItIsLargeEnough) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must be repeatable.
  const auto between = [&](float least, float most) {
    return std::uniform_real_distribution(least, most)(random);
  };
  for (const auto& [width, height, smallest] : {std::tuple{1920, 1080, 40.0f},
                                                {1080, 1920, 40},
                                                {6000, 4000, 40},
                                                {9000, 500, 40},
                                                {960, 540, 20},
                                                {160, 120, 14}}) {
    const Vec2 picture = {1.0f * width, 1.0f * height};
    const RectList tiles = TilesOf(width, height);
    for (int trial = 0; trial < 500; ++trial) {
      const float side = smallest * std::pow(std::min(width, height) / smallest, between(0, 1));
      const Vec2 corner = {between(0, width - side), between(0, height - side)};
      const Box subject = {corner.x, corner.y, corner.x + side, corner.y + side};
      ASSERT_TRUE(std::ranges::any_of(
          tiles,
          [&](const auto& tile) {
            const Box box =
                Box::About(Vec2::CenterOf(tile) * picture, Vec2::SizeOf(tile) * picture);
            return box.SharedWith(subject).Area() >= 0.999f * subject.Area() &&
                   box.size().x <= 8.01f * side && box.size().x >= 1.99f * side;
          }))
          << side << " at " << corner.x << ", " << corner.y << " in " << width << "x" << height;
    }
  }
}

TEST(TileRegions, TurnsOnlyTheLargerTiles) {
  EXPECT_EQ(TilesOf(1920, 1080).size(), 60 + 8 + 2 + 1);
  const RectList tiles = TilesOf(1920, 1080, "smallest_turned: 100");
  EXPECT_EQ(tiles.size(), 60 + 4 * (8 + 2 + 1));
  EXPECT_FLOAT_EQ(tiles.back().rotation(), internal::Radians(270));
  EXPECT_EQ(TilesOf(1, 1).size(), 1);
  EXPECT_THAT(Harness(TilesNode("smallest: 0")).Finish().message(), HasSubstr("at least 8"));
}

TEST(TileLoop, GivesEachTileThePictureAtItsScale) {
  Harness node(
      "calculator: 'BeginLoopTileCalculator' input_stream: ['ITERABLE:tiles', 'IMAGE:picture'] "
      "output_stream: ['ITEM:tile', 'IMAGE:shrunk', 'BATCH_END:end'] node_options { "
      "[type.googleapis.com/weft.BeginLoopTileCalculatorOptions] { side: 10 } }");
  Image picture = *Image::Create(PixelFormat::kGray, 80, 40);
  {
    const auto view = *picture.Write<HostView>();
    for (int i = 0; uint8_t& pixel : view.elements<uint8_t>()) pixel = i++ % 2 * 200;
  }
  std::vector<std::string> tiles;
  for (const double width : {0.25, 0.25, 1.0, 0.1}) {
    tiles.push_back(absl::StrCat("x_center: 0 y_center: 0 height: 0.1 width: ", width));
  }
  EXPECT_TRUE(node.Send("ITERABLE", Many("NormalizedRect", tiles).At(Timestamp(7))).ok());
  EXPECT_TRUE(node.Send("IMAGE", MakePacket<Image>(picture).At(Timestamp(7))).ok());
  std::vector<Image> shrunk;
  for (const Packet& packet : node.Take("IMAGE")) shrunk.push_back(packet.Get<Image>());
  ASSERT_EQ(shrunk.size(), 4);
  EXPECT_EQ(shrunk[0].width(), 40);
  EXPECT_EQ(shrunk[0].Read<HostView>()->buffer<uint8_t>()[0], 100);
  EXPECT_TRUE(shrunk[1] == shrunk[0]);
  EXPECT_EQ(shrunk[2].width(), 10);
  EXPECT_TRUE(shrunk[3] == picture);
}

TEST(DetectionsOnSides, KeepsTheBoxesThatASideHalvesAndRefusesBoxesInPixels) {
  const auto at = [](const std::string& xmin) {
    return "location_data { format: RELATIVE_BOUNDING_BOX relative_bounding_box { xmin: " + xmin +
           " width: 0.2 } }";
  };
  NodeUnderTest node("DetectionsOnSides", "DETECTIONS");
  const Packet found = Many("Detection", {at("-0.1"), at("-0.02"), at("0.4"), at("0.92")});
  EXPECT_EQ(node({{"DETECTIONS", found}}), at("-0.1") + " | " + at("0.92"));
  const Packet in_pixels = Many("Detection", {"location_data { format: BOUNDING_BOX }"});
  EXPECT_THAT(node({{"DETECTIONS", in_pixels}}, 1), HasSubstr("needs a RELATIVE_BOUNDING_BOX"));
}

class HoldRegionsTest : public testing::Test {
 protected:
  // Each region is a square of side 10, and is given by its x.
  std::vector<float> At(int ms, const std::vector<float>& found, int width = 100) {
    std::vector<std::string> texts = {"x_center: 0 y_center: 0 width: 0 height: 0"};
    for (const float x : found) {
      texts.push_back(absl::StrCat("y_center: 0 width: 10 height: 10 x_center: ", x));
    }
    const Timestamp time(1000 * ms);
    EXPECT_TRUE(node_.Send("NORM_RECTS", Many("NormalizedRect", texts).At(time)).ok());
    EXPECT_TRUE(node_.Send("IMAGE_SIZE", SizePacket(width, 100).At(time)).ok());
    const Packet out = node_.Take("NORM_RECTS").at(0);
    std::vector<float> places;
    for (const auto& region : out.Get<RectList>()) places.push_back(region.x_center());
    return places;
  }

  Harness<> node_{
      "calculator: 'HoldRegionsCalculator' input_stream: ['NORM_RECTS:in', 'IMAGE_SIZE:size'] "
      "output_stream: 'NORM_RECTS:out'"};
};

TEST_F(HoldRegionsTest, HoldsAMissingSubjectForASecondEvenBesideAnother) {
  EXPECT_THAT(At(0, {0, 3}), ElementsAre(0, 3));
  EXPECT_THAT(At(100, {3}), ElementsAre(3, 0));
  EXPECT_THAT(At(1000, {}), ElementsAre(0, 3));
  EXPECT_THAT(At(1050, {}), ElementsAre(3));
  EXPECT_THAT(At(1060, {}, /*width=*/200), IsEmpty());
}

TEST_F(HoldRegionsTest, CoversTheWayOfAMovingSubjectUntilItIsFoundAgain) {
  for (int frame = 0; frame <= 5; ++frame)
    EXPECT_THAT(At(50 * frame, {2.0f * frame}), ElementsAre(2 * frame));
  const std::vector<float> held = At(500, {});
  for (const float x : {10, 15, 20}) EXPECT_THAT(held, Contains(FloatNear(x, 1.7f)));
  EXPECT_THAT(At(550, {22}), ElementsAre(22));
}

}  // namespace
}  // namespace weft
