#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/image/thumbnail.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/tests/node_under_test.h"
#include "weft/calculators/tracking/look.h"
#include "weft/formats/image_frame.h"
#include "weft/formats/tensor.h"

namespace weft {
namespace {

using internal::Look;
using internal::image::Thumbnail;
using mediapipe::NormalizedLandmarkList;
using mediapipe::NormalizedRect;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;

// Squares of side 10, each given by its x and its rect_id, which is 0 for none.
using Squares = std::vector<std::pair<int, int>>;

Packet RegionsAt(const Squares& squares) {
  std::vector<std::string> texts;
  for (const auto& [x, id] : squares) {
    texts.push_back(absl::StrCat("x_center: ", x, " y_center: 0 width: 10 height: 10",
                                 id > 0 ? absl::StrCat(" rect_id: ", id) : ""));
  }
  return Many("NormalizedRect", texts);
}

Squares Choose(const std::string& rule, int most, const Squares& tracked, const Squares& found) {
  Harness node(
      "calculator: 'ChooseRegionsCalculator' input_stream: ['TRACKED:a', 'FOUND:b'] "
      "input_side_packet: 'MOST:most' output_stream: 'REGIONS:out' node_options { "
      "[type.googleapis.com/weft.ChooseRegionsCalculatorOptions] { rule: " +
      rule + " } }");
  node.SetSide("MOST", MakePacket<int>(most));
  EXPECT_TRUE(node.Send("TRACKED", RegionsAt(tracked).At(Timestamp(0))).ok());
  EXPECT_TRUE(node.Send("FOUND", RegionsAt(found).At(Timestamp(0))).ok());
  Squares chosen;
  const Packet out = node.Take("REGIONS").at(0);
  for (const NormalizedRect& rect : out.Get<std::vector<NormalizedRect>>()) {
    chosen.emplace_back(rect.x_center(), rect.rect_id());
  }
  return chosen;
}

TEST(ChooseRegions, FollowsEachRule) {
  const Squares tracked = {{0, 8}, {1, 7}, {50, 6}}, found = {{51, 0}, {90, 0}};
  EXPECT_EQ(Choose("OLDER_STAYS", 9, tracked, found), (Squares{{90, 1}, {1, 7}, {50, 6}}));
  EXPECT_EQ(Choose("TRACKED_STAY", 9, tracked, found), (Squares{{0, 8}, {1, 7}, {50, 6}, {90, 1}}));
  EXPECT_EQ(Choose("LATER_REPLACES", 9, tracked, found), (Squares{{1, 7}, {51, 6}, {90, 1}}));
  EXPECT_EQ(Choose("LATER_REPLACES", 2, tracked, found), (Squares{{1, 7}, {51, 6}}));
}

TEST(SubjectIds, OutlastAShortLossButNotALongOne) {
  Harness node(
      "calculator: 'SubjectIdsCalculator' input_stream: 'REGIONS:in' output_stream: 'IDS:out'");
  const auto ids = [&](int ms, const Squares& squares) {
    EXPECT_TRUE(node.Send("REGIONS", RegionsAt(squares).At(Timestamp(1000 * ms))).ok());
    return node.Take("IDS").at(0).Get<std::vector<int>>();
  };
  EXPECT_THAT(ids(0, {{0, 1}, {50, 2}}), ElementsAre(0, 1));
  EXPECT_THAT(ids(30, {{0, 2}, {50, 1}}), ElementsAre(1, 0));    // They have changed places.
  EXPECT_THAT(ids(60, {{1, 3}, {0, 2}}), ElementsAre(2, 1));     // A newcomer beside 1.
  EXPECT_THAT(ids(900, {{52, 4}, {90, 5}}), ElementsAre(0, 3));  // 0 is back.
  EXPECT_THAT(ids(5000, {{0, 6}, {70, 4}}), ElementsAre(4, 0));  // 1 was gone too long.
  EXPECT_THAT(ids(5030, {{0, 0}, {70, 0}}), ElementsAre(0, 1));  // A still picture.
}

TEST(SubjectIds, DoNotPassStraightIntoANewScene) {
  Harness node(
      "calculator: 'SubjectIdsCalculator' input_stream: ['REGIONS:in', 'IS_NEW_SCENE:new'] "
      "output_stream: 'IDS:out'");
  const auto in_new_scene = [&](int time, const Squares& squares) {
    EXPECT_TRUE(node.Send("REGIONS", RegionsAt(squares).At(Timestamp(time))).ok());
    EXPECT_TRUE(node.Send("IS_NEW_SCENE", MakePacket<bool>(true).At(Timestamp(time))).ok());
    return node.Take("IDS").at(0).Get<std::vector<int>>();
  };
  EXPECT_THAT(in_new_scene(0, {{0, 1}}), ElementsAre(0));
  EXPECT_THAT(in_new_scene(1, {{0, 2}}), ElementsAre(1));
  EXPECT_THAT(in_new_scene(2, {}), ElementsAre());
  EXPECT_THAT(in_new_scene(3, {{0, 3}}), ElementsAre(2));
}

// A square of 12 pixels, in a black picture of 48.
struct Figure {
  int left;
  int color;        // The channel that it has.
  int rect_id = 0;  // 0 if the tracker does not see it.
  float rightness = 0;
};

Packet LooksOf(const std::vector<Figure>& figures) {
  std::vector<Look> looks;
  for (const Figure& figure : figures) {
    if (figure.rect_id == 0) continue;
    std::optional<Look::Color> color = Look::Color();
    color->at(figure.color) = 200;
    looks.emplace_back(std::vector(4, color), figure.rightness);
  }
  return MakePacket<std::vector<Look>>(looks);
}

std::vector<int> IdsInLastOf(const std::vector<std::vector<Figure>>& frames) {
  Harness node(R"(calculator: "SubjectIdsCalculator" output_stream: "IDS:out"
                  input_stream: ["REGIONS:a", "THUMBNAIL:b", "LOOKS:c"])");
  for (int time = 0; time < std::ssize(frames); ++time) {
    ImageFrame picture(ImageFormat::SRGB, 48, 48);
    picture.SetToZero();
    std::vector<NormalizedRect> regions;
    for (const auto [left, color, rect_id, rightness] : frames[time]) {
      for (int i = 0; i < 144; ++i) {
        const int x = i % 12, y = i / 12;
        picture.MutablePixelData()[(18 + y) * picture.WidthStep() + 3 * (left + x) + color] =
            100 + 12 * y;
      }
      if (rect_id == 0) continue;
      internal::Place(regions.emplace_back(), {(left + 6) / 48.0f, 0.5f}, {0.25f, 0.25f});
      regions.back().set_rect_id(rect_id);
    }
    const Image image(std::make_shared<ImageFrame>(std::move(picture)));
    for (const auto& [tag, packet] :
         NodeUnderTest::Inputs{{"THUMBNAIL", MakePacket<Thumbnail>(Thumbnail::Of(image).value())},
                               {"REGIONS", MakePacket<std::vector<NormalizedRect>>(regions)},
                               {"LOOKS", LooksOf(frames[time])}}) {
      EXPECT_TRUE(node.Send(tag, packet.At(Timestamp(time))).ok());
    }
  }
  return node.Take("IDS").back().Get<std::vector<int>>();
}

TEST(SubjectIds, FollowASubjectThatWasLostInFastMotion) {
  EXPECT_THAT(IdsInLastOf({{{0, 0, 1}}, {{10, 0}}, {{20, 0, 2}}}), ElementsAre(0));
  EXPECT_THAT(IdsInLastOf({{{0, 0, 1}}, {{10, 0}}, {{20, 1, 2}}}), ElementsAre(1));  // A stranger.
  EXPECT_THAT(IdsInLastOf({{{0, 0, 1}}, {}, {{36, 0, 2}}}), ElementsAre(1));         // Too far.
  // A twin, who was there all along.
  EXPECT_THAT(IdsInLastOf({{{0, 0, 1}, {20, 0}}, {{20, 0}}, {{20, 0, 2}}}), ElementsAre(1));
}

TEST(SubjectIds, DoNotPassToAStrangerWhoTakesOverInMotion) {
  EXPECT_THAT(IdsInLastOf({{{0, 0, 1}}, {{6, 0, 1}}, {{12, 0, 1}}}), ElementsAre(0));
  EXPECT_THAT(IdsInLastOf({{{0, 0, 1}}, {{6, 0, 1}}, {{12, 1, 1}}}), ElementsAre(1));
}

TEST(SubjectIds, DoNotPassToAStrangerWhoComesInWhereAnotherWentOut) {
  for (const int color : {0, 1}) {
    std::vector<std::vector<Figure>> frames = {{{26, 0, 1}}, {{31, 0, 1}}, {{36, 0, 1}}};
    frames.resize(18);
    frames.push_back({{36, color, 2}});
    EXPECT_THAT(IdsInLastOf(frames), ElementsAre(color));
  }
}

TEST(SubjectIds, GoBackToTheFirstOfTwoThatWereGivenToOneSubject) {
  EXPECT_THAT(IdsInLastOf({{{9, 0, 1}}, {{9, 0, 1}, {9, 0, 2}}, {{9, 0, 2}}}), ElementsAre(0));
}

TEST(SubjectIds, StayWithTwoSubjectsThatTheTrackerHasExchanged) {
  EXPECT_THAT(IdsInLastOf({{{9, 0, 1}, {14, 1, 2}}, {{9, 1, 1}, {14, 0, 2}}}), ElementsAre(1, 0));
}

TEST(SubjectIds, StayWithASubjectThatAnotherPartlyCovers) {
  EXPECT_THAT(IdsInLastOf({{{9, 0, 1}, {14, 1, 2}}, {{9, 2, 1}, {14, 1, 2}}}), ElementsAre(0, 1));
  EXPECT_THAT(IdsInLastOf({{{9, 0, 1}, {30, 1, 2}}, {{9, 2, 1}, {30, 1, 2}}}), ElementsAre(2, 1));
}

TEST(SubjectIds, DifferForTwoRegionsWithOneRectId) {
  EXPECT_THAT(IdsInLastOf({{{9, 0, 1}}, {{9, 0, 1}, {9, 0, 1}}}), ElementsAre(0, 1));
}

TEST(SubjectIds, DoNotPassFromALeftHandToARightOne) {
  EXPECT_THAT(IdsInLastOf({{{9, 0, 1, -1}}, {}, {{9, 0, 2, 1}}}), ElementsAre(1));
  EXPECT_THAT(IdsInLastOf({{{9, 0, 1, -1}}, {}, {{9, 0, 2, -1}}}), ElementsAre(0));
  // The model may mistake the side of a hand that it follows.
  EXPECT_THAT(IdsInLastOf({{{9, 0, 1, -1}}, {{9, 0, 1, 1}}}), ElementsAre(0));
}

TEST(Looks, TellTwoPatternsApartInGreyAndInTheDark) {
  for (const float light : {1.0f, 0.3f}) {
    const auto look_of = [light](std::initializer_list<float> levels) {
      std::vector<std::optional<Look::Color>> colors;
      for (const float level : levels) colors.emplace_back().emplace().fill(level * light);
      return Look(colors);
    };
    const Look first = look_of({150, 90, 150, 120, 60});
    EXPECT_LT(first.ChangeTo(look_of({155, 85, 145, 125, 60})).value().of_colors, 0.1);
    EXPECT_GT(first.ChangeTo(look_of({90, 150, 120, 150, 60})).value().of_colors, 0.2);
  }
}

// The look of a hand whose landmarks run along a stripe of one colour, on another.
absl::StatusOr<Look> LookOfStripe(int row, Look::Color stripe, uint8_t background,
                                  int points = 21) {
  ImageFrame picture(ImageFormat::SRGB, 200, 200);
  for (int y = 0; y < 200; ++y) {
    for (int i = 0; i < 600; ++i) {
      picture.MutablePixelData()[y * picture.WidthStep() + i] =
          std::abs(y - row) < 5 ? static_cast<uint8_t>(stripe[i % 3]) : background;
    }
  }
  std::vector<NormalizedLandmarkList> hands(1);
  for (int i = 0; i < points; ++i) {
    internal::Vec2{0.2f + 0.02f * i, row / 200.0f}.StoreIn(*hands[0].add_landmark());
  }
  Harness node(R"(calculator: "LooksCalculator" input_stream: ["IMAGE:a", "LANDMARKS:b"]
      output_stream: "LOOKS:c"
      node_options { [type.googleapis.com/weft.LooksCalculatorOptions] { subject: HAND } })");
  WEFT_RETURN_IF_ERROR(
      node.Send("IMAGE", MakePacket<ImageFrame>(std::move(picture)).At(Timestamp(0))));
  WEFT_RETURN_IF_ERROR(node.Send("LANDMARKS", MakePacket<decltype(hands)>(hands).At(Timestamp(0))));
  return node.Take("LOOKS").at(0).Get<std::vector<Look>>().at(0);
}

TEST(Looks, DependOnTheSubjectButNotOnItsPlaceOrBackground) {
  const Look first = LookOfStripe(50, {200, 150, 120}, 0).value();
  const auto change_to = [&](int row, Look::Color stripe, uint8_t background) {
    return first.ChangeTo(LookOfStripe(row, stripe, background).value()).value();
  };
  EXPECT_EQ(change_to(150, {200, 150, 120}, 255).of_colors, 0);
  EXPECT_GT(change_to(50, {120, 150, 200}, 0).of_colors, 0.5);
  EXPECT_LT(change_to(50, {120, 150, 200}, 0).of_pattern, 0.01);
  EXPECT_FALSE(first.ChangeTo(LookOfStripe(300, {}, 0).value()));  // Outside the picture.
  EXPECT_THAT(LookOfStripe(50, {}, 0, 20).status().message(), HasSubstr("needs 21 landmarks"));
}

// Its points are 0.01 apart along a diagonal, so its palm is 0.24 long.
std::vector<std::vector<float>> HandAt(float x) {
  std::vector<std::vector<float>> points(21);
  for (int i = 0; i < 21; ++i) points[i] = {x + 0.01f * i, 0.01f * i, 0.1f * i};
  return points;
}

TEST(DistinctHands, DropsTheLaterOfTwoThatCoincide) {
  std::vector<NormalizedLandmarkList> hands;
  for (const float x : {0.0f, 0.04f, 0.06f}) {
    hands.push_back(Landmarks(HandAt(x)).Get<NormalizedLandmarkList>());
  }
  Harness node(R"(calculator: "DistinctHandsCalculator"
      input_stream: ["LANDMARKS:a", "WORLD_LANDMARKS:b", "REGIONS:c", "IMAGE_SIZE:d"]
      output_stream: ["LANDMARKS:e", "WORLD_LANDMARKS:f", "REGIONS:g"])");
  for (const auto& [tag, packet] :
       NodeUnderTest::Inputs{{"LANDMARKS", MakePacket<std::vector<NormalizedLandmarkList>>(hands)},
                             {"WORLD_LANDMARKS", Many("LandmarkList", {"", "", ""})},
                             {"REGIONS", RegionsAt({{0, 1}, {0, 2}, {0, 3}})},
                             {"IMAGE_SIZE", SizePacket(100, 100)}}) {
    EXPECT_TRUE(node.Send(tag, packet.At(Timestamp(0))).ok());
  }
  const Packet left = node.Take("REGIONS").at(0);
  ASSERT_EQ(left.Get<std::vector<NormalizedRect>>().size(), 2);
  EXPECT_EQ(left.Get<std::vector<NormalizedRect>>()[1].rect_id(), 3);
}

TEST(HandToTensors, GivesTheShapeOfAnUprightHandOfSizeOne) {
  Harness node(R"(calculator: "HandToTensorsCalculator" output_stream: "TENSORS:out"
      input_stream: ["LANDMARKS:a", "WORLD_LANDMARKS:b", "HANDEDNESS:c", "IMAGE_SIZE:d", "NORM_RECT:e"])");
  for (const auto& [tag, packet] : NodeUnderTest::Inputs{
           {"LANDMARKS", Landmarks(HandAt(0.3f))},
           {"WORLD_LANDMARKS", Landmarks(HandAt(5), "LandmarkList")},
           {"HANDEDNESS", One("ClassificationList", "classification { label: 'Left' score: 0.9 }")},
           {"IMAGE_SIZE", SizePacket(200, 100)},
           {"NORM_RECT", One("NormalizedRect", "rotation: -1.5707963")}}) {
    EXPECT_TRUE(node.Send(tag, packet.At(Timestamp(0))).ok());
  }
  const auto tensors = node.Take("TENSORS").at(0).Get<std::vector<Tensor>>();
  const auto last = [&](int tensor, int count) {
    const auto view = tensors.at(tensor).GetCpuReadView();
    return std::vector(view.elements<float>().end() - count, view.elements<float>().end());
  };
  const auto near = [](float value) { return FloatNear(value, 0.001); };
  EXPECT_THAT(last(0, 3), ElementsAre(near(-0.5), near(1), near(10)));
  EXPECT_THAT(last(1, 1), ElementsAre(near(0.1)));
  EXPECT_THAT(last(2, 3), ElementsAre(near(-1), near(1), near(10)));
}

TEST(BestGesture, TakesTheFirstAnswerThatIsNotNone) {
  const auto best = [](const std::string& first, const std::string& second) {
    return NodeUnderTest("BestGesture", "")(
        {{"", One("ClassificationList", first)}, {"", One("ClassificationList", second)}});
  };
  const std::string none = "classification { label: 'None' score: 0.6 }";
  const std::string rock = "classification { label: 'Rock' score: 0.4 index: 2 }";
  const std::string palm = "classification { label: 'Open_Palm' score: 0.9 }";
  EXPECT_EQ(best(rock, palm), "classification { index: -1 score: 0.4 label: \"Rock\" }");
  EXPECT_THAT(best(rock + none, palm), HasSubstr("Open_Palm"));
  EXPECT_THAT(best(none, "classification { label: 'None' score: 0.9 }"), HasSubstr("0.6"));
  EXPECT_THAT(best("", none), HasSubstr("None"));
  EXPECT_EQ(best("", ""), "");
}

}  // namespace
}  // namespace weft
