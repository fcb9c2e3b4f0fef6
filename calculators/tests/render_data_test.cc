#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "weft/calculators/tests/node_under_test.h"
#include "weft/formats/video_header.h"

namespace weft {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;

std::vector<std::string> Shapes(const std::string& text) {
  return absl::StrSplit(text, "render_annotations ", absl::SkipEmpty());
}

TEST(LandmarksToRenderData, LeavesOutWhatIsHiddenOrMissing) {
  NodeUnderTest node("LandmarksToRenderData", "RENDER_DATA",
                     R"(landmark_connections: [0, 1, 0, 2, 0, 3]
      utilize_visibility: true visibility_threshold: 0.5 thickness: 2 connection_color { g: 7 })");
  EXPECT_THAT(Shapes(node({{"LANDMARKS",
                            Landmarks({{1, 2}, {3, 4, 0, 0.4}, {5, 6, 0, 0.5}}, "LandmarkList")},
                           {"RENDER_SCALE", MakePacket<float>(3.0f)}})),
              ElementsAre(HasSubstr("x_start: 1 y_start: 2 x_end: 5 y_end: 6 normalized: false } "
                                    "thickness: 6 color { g: 7 }"),
                          HasSubstr("point { x: 1 y: 2"), HasSubstr("point { x: 5 y: 6")));
}

TEST(LandmarksToRenderData, TheNearestIsBrightestAndLargest) {
  NodeUnderTest node("LandmarksToRenderData", "RENDER_DATA",
                     "landmark_connections: [0, 1] min_depth_circle_thickness: 2");
  // Depth runs to 0 at least, so the second is only halfway.
  EXPECT_THAT(
      Shapes(node({{"NORM_LANDMARKS", Landmarks({{0, 0, -0.2}, {1, 1, -0.1}})}})),
      ElementsAre(HasSubstr("color1 { r: 255 g: 255 b: 255 } color2 { r: 127 g: 127 b: 127 }"),
                  HasSubstr("thickness: 18 color { r: 255"),
                  HasSubstr("thickness: 10 color { r: 128")));
}

TEST(FaceLandmarksToRenderData, DrawsTheIrisesOnlyIfThereAreSome) {
  NodeUnderTest node("FaceLandmarksToRenderData", "RENDER_DATA", "render_landmarks: false",
                     "LandmarksToRenderData");
  const auto face = [](int points) { return Landmarks(std::vector<std::vector<float>>(points)); };
  EXPECT_THAT(Shapes(node({{"NORM_LANDMARKS", face(478)}})), SizeIs(132));
  EXPECT_THAT(Shapes(node({{"NORM_LANDMARKS", face(468)}}, 1)), SizeIs(124));
}

TEST(RectToRenderData, GivesEdgesUnlessAnUprightOneIsOutside) {
  const std::string outside = "x_center: 2 y_center: 0.5 width: 0.5 height: 1";
  EXPECT_THAT(
      Shapes(NodeUnderTest("RectToRenderData", "RENDER_DATA", "oval: true filled: true")(
          {{"NORM_RECTS", Many("NormalizedRect", {outside, outside + " rotation: 1"})}})),
      ElementsAre(
          HasSubstr("filled_oval { oval { rectangle { } } }"),
          HasSubstr("left: 1.75 top: 0 right: 2.25 bottom: 1 normalized: true rotation: 1")));
}

TEST(RectToRenderScale, GoesByTheLongerSideInPixels) {
  NodeUnderTest node("RectToRenderScale", "RENDER_SCALE");
  const Packet size = SizePacket(1000, 100);
  EXPECT_EQ(
      node({{"NORM_RECT", One("NormalizedRect", "width: 0.2 height: 0.9")}, {"IMAGE_SIZE", size}}),
      "2");
  EXPECT_EQ(node({{"NORM_RECT", {}}, {"IMAGE_SIZE", size}}, 1), "0.01");
}

TEST(LabelsToRenderData, StacksTheFirstFewFromEitherCorner) {
  const std::string options = "max_num_labels: 2 font_height_px: 10 vertical_offset_px: -1 ";
  const Packet classes = One(
      "ClassificationList",
      "classification { label: 'a' score: 0.25 } classification { label: 'b' } classification {}");
  EXPECT_THAT(Shapes(NodeUnderTest(
                  "LabelsToRenderData", "RENDER_DATA",
                  options + "display_classification_score: true")({{"CLASSIFICATIONS", classes}})),
              ElementsAre(AllOf(HasSubstr("\"a:0.25\" left: 0 baseline: 12"),
                                HasSubstr("color { r: 255 }")),
                          HasSubstr("\"b:0\" left: 0 baseline: 25")));
  VideoHeader header;
  header.height = 100;
  NodeUnderTest bottom("LabelsToRenderData", "RENDER_DATA", options + "location: BOTTOM_LEFT");
  EXPECT_EQ(bottom({{"LABELS", {}}, {"VIDEO_PRESTREAM", MakePacket<VideoHeader>(header)}}),
            "nothing");
  EXPECT_THAT(
      bottom({{"LABELS", MakePacket<std::vector<std::string>>(1, "c")}, {"VIDEO_PRESTREAM", {}}},
             1),
      HasSubstr("\"c\" left: 0 baseline: 99"));
}

}  // namespace
}  // namespace weft
