#include <string>

#include "weft/calculators/common/ports.h"
#include "weft/calculators/tests/node_under_test.h"

namespace weft {
namespace {

using internal::Matrix;
using internal::Padding;
using ::testing::HasSubstr;

// A box from (0.1, 0.2) to (0.3, 0.6), and two keypoints.
constexpr char kFound[] = R"(location_data { format: RELATIVE_BOUNDING_BOX
    relative_bounding_box { xmin: 0.1 ymin: 0.2 width: 0.2 height: 0.4 }
    relative_keypoints { x: 0.5 y: 0.5 } relative_keypoints { x: 0.6 y: 0.3 } })";
constexpr char kUpright[] = R"(rotation_vector_start_keypoint_index: 0
    rotation_vector_end_keypoint_index: 1 rotation_vector_target_angle_degrees: 90)";
constexpr char kTurnedRect[] =
    "x_center: 0.5 y_center: 0.5 width: 0.2 height: 0.1 rotation: 1.5707963";

Packet Region(const std::string& text) { return One("NormalizedRect", text); }

TEST(DetectionsToRects, TakesTheBoxAndTurnsItByKeypointsInPixels) {
  const NodeUnderTest::Inputs inputs = {{"DETECTIONS", Many("Detection", {kFound, kFound})},
                                        {"IMAGE_SIZE", SizePacket(200, 100)}};
  const std::string box = "x_center: 0.2 y_center: 0.4 height: 0.4 width: 0.2";
  EXPECT_EQ(NodeUnderTest("DetectionsToRects", "NORM_RECTS")(inputs), box + " | " + box);
  EXPECT_EQ(NodeUnderTest("DetectionsToRects", "NORM_RECT", kUpright)(inputs),
            box + " rotation: 0.7854");
  EXPECT_EQ(NodeUnderTest("DetectionsToRects", "RECT", "conversion_mode: USE_KEYPOINTS")(inputs),
            "x_center: 110 y_center: 40 height: 20 width: 20");
  EXPECT_THAT(NodeUnderTest("DetectionsToRects", "RECT")(inputs),
              HasSubstr("needs a BOUNDING_BOX"));
  EXPECT_EQ(
      NodeUnderTest("AlignmentPointsRects", "NORM_RECT", kUpright, "DetectionsToRects")(inputs),
      "x_center: 0.5 y_center: 0.5 height: 0.5657 width: 0.2828 rotation: 0.7854");
}

TEST(DetectionsToRects, HalvesPixelsAsIntegers) {
  const Packet found = One("Detection",
                           "location_data { format: BOUNDING_BOX bounding_box { xmin: -9 ymin: 2 "
                           "width: 5 height: 7 } }");
  EXPECT_EQ(NodeUnderTest("DetectionsToRects", "RECTS")({{"DETECTION", found}}),
            "x_center: -7 y_center: 5 height: 7 width: 5");
}

TEST(DetectionsToRects, SendsNothingForNoDetectionsUnlessAsked) {
  const NodeUnderTest::Inputs none = {{"DETECTIONS", Many("Detection", {})}};
  constexpr char kZero[] = "output_zero_rect_for_empty_detections: true";
  EXPECT_EQ(NodeUnderTest("DetectionsToRects", "NORM_RECT")(none), "nothing");
  EXPECT_EQ(NodeUnderTest("DetectionsToRects", "NORM_RECT", kZero)(none), "");
  EXPECT_EQ(NodeUnderTest("DetectionsToRects", "RECTS", kZero)(none), "nothing");
}

TEST(DetectionsToRects, NamesWhatTurningLacks) {
  const Packet found = One("Detection", kFound), size = SizePacket(9, 9);
  const auto turn = [](const std::string& options) {
    return NodeUnderTest("DetectionsToRects", "NORM_RECT", options);
  };
  EXPECT_THAT(turn(kUpright)({{"DETECTION", found}}), HasSubstr("needs IMAGE_SIZE"));
  EXPECT_EQ(turn(kUpright)({{"DETECTION", found}, {"IMAGE_SIZE", {}}}), "nothing");
  EXPECT_THAT(
      turn("rotation_vector_start_keypoint_index: 0")({{"DETECTION", found}, {"IMAGE_SIZE", size}}),
      HasSubstr("needs an end keypoint"));
  EXPECT_THAT(turn(R"(rotation_vector_start_keypoint_index: 0 rotation_vector_end_keypoint_index: 2
      rotation_vector_target_angle: 0)")({{"DETECTION", found}, {"IMAGE_SIZE", size}}),
              HasSubstr("keypoint 2, but a detection has 2"));
}

TEST(RectTransformation, ShiftsByTheOldSizeThenSquaresThenScales) {
  NodeUnderTest node("RectTransformation", "", "shift_y: -0.5 square_long: true scale_x: 2");
  EXPECT_EQ(node({{"NORM_RECT", Region(kTurnedRect)}, {"IMAGE_SIZE", SizePacket(200, 100)}}),
            "x_center: 0.525 y_center: 0.5 height: 0.4 width: 0.4 rotation: 1.5708");
  EXPECT_EQ(node({{"NORM_RECT", Region(kTurnedRect)}, {"IMAGE_SIZE", {}}}, 1), "nothing");
}

TEST(RectTransformation, ItsOwnRotationOnlySteersTheShift) {
  NodeUnderTest node("RectTransformation", "",
                     "shift_x: 0.55 rotation_degrees: 90 square_short: true");
  EXPECT_EQ(
      node({{"RECTS", Many("Rect", {"x_center: 0 y_center: 9 width: 10 height: 4 rect_id: 3"})}}),
      "x_center: 0 y_center: 14 height: 4 width: 4 rect_id: 3");
  EXPECT_EQ(node({{"RECTS", Many("Rect", {})}}, 1), "");
}

TEST(AssociationNormRect, TheLaterOfTwoThatOverlapIsKeptAndGoesLast) {
  const auto at = [](const char* x) {
    return std::string("x_center: ") + x + " y_center: 0 height: 1 width: 1";
  };
  NodeUnderTest node("AssociationNormRect", "", "min_similarity_threshold: 0.6", "Association");
  // 0.25 apart, they overlap by just the threshold.
  EXPECT_EQ(node({{"", Many("NormalizedRect", {at("0"), at("5")})},
                  {"", Many("NormalizedRect", {at("0.2"), at("5.25")})}}),
            at("5") + " | " + at("0.2") + " | " + at("5.25"));
  EXPECT_THAT(node({{"", {}}, {"", Many("NormalizedRect", {at("0"), "width: 1"})}}, 1),
              HasSubstr("lacks its centre"));
}

TEST(LandmarksToDetection, EnclosesTheChosenOnes) {
  const NodeUnderTest::Inputs inputs = {
      {"NORM_LANDMARKS", Landmarks({{0.1, -0.5}, {9, 9}, {0.4, -0.25}})}};
  EXPECT_EQ(NodeUnderTest("LandmarksToDetection", "DETECTION",
                          "selected_landmark_indices: [2, 0]")(inputs),
            "location_data { format: RELATIVE_BOUNDING_BOX relative_bounding_box { xmin: 0.1 ymin: "
            "-0.5 width: 0.3 height: 0.5 } "
            "relative_keypoints { x: 0.4 y: -0.25 } relative_keypoints { x: 0.1 y: -0.5 } }");
  EXPECT_THAT(
      NodeUnderTest("LandmarksToDetection", "DETECTION", "selected_landmark_indices: 3")(inputs),
      HasSubstr("landmark 3, but there are 3"));
}

TEST(FaceLandmarksToRect, EnclosesEveryPointAndTurnsWithTheEyes) {
  std::vector<std::vector<float>> face(468, {0.5, 0.5});
  face[33] = {0.25, 0.25};
  face[263] = {0.5, 0.75};  // 50 pixels to the right, and 50 down.
  face[467] = {0.75, 1};
  NodeUnderTest node("FaceLandmarksToRect", "NORM_RECT");
  EXPECT_EQ(node({{"NORM_LANDMARKS", Landmarks(face)}, {"IMAGE_SIZE", SizePacket(200, 100)}}),
            "x_center: 0.5 y_center: 0.625 height: 0.75 width: 0.5 rotation: 0.7854");
  face.resize(263);
  EXPECT_THAT(node({{"NORM_LANDMARKS", Landmarks(face)}, {"IMAGE_SIZE", SizePacket(9, 9)}}, 1),
              HasSubstr("only 263 landmarks"));
}

TEST(HandLandmarksToRect, TurnsTheFingersUpAndLeavesOutTheirTips) {
  std::vector<std::vector<float>> hand(21, {0.6, 0.5});  // It points to the right.
  hand[0] = {0.2, 0.5};
  hand[3] = {0.4, 0.3};
  hand[8] = {0.9, 0.9};
  NodeUnderTest node("HandLandmarksToRect", "NORM_RECT");
  EXPECT_EQ(node({{"NORM_LANDMARKS", Landmarks(hand)}, {"IMAGE_SIZE", SizePacket(200, 100)}}),
            "x_center: 0.4 y_center: 0.4 height: 0.8 width: 0.1 rotation: 1.5708");
  hand.resize(8);
  EXPECT_THAT(node({{"NORM_LANDMARKS", Landmarks(hand)}, {"IMAGE_SIZE", SizePacket(9, 9)}}, 1),
              HasSubstr("only 8 landmarks"));
}

TEST(InverseMatrix, TakesATinyRegionButNoFlatOne) {
  NodeUnderTest node("InverseMatrix", "MATRIX");
  constexpr float kSide = 0x1p-10;
  EXPECT_EQ(node({{"MATRIX", MakePacket<Matrix>(Matrix{0, -kSide, 0, 0.5, kSide, 0, 0, 0.25, 0, 0,
                                                       kSide, 0, 0, 0, 0, 1})}}),
            "0 1024 0 -256 -1024 0 0 512 0 0 1024 0 0 0 0 1");
  EXPECT_THAT(
      node({{"MATRIX", MakePacket<Matrix>(Matrix{1, 2, 0, 0, 2, 4, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1})}},
           1),
      HasSubstr("no inverse"));
}

TEST(DetectionProjection, GivesTheHullOfTheTurnedBox) {
  EXPECT_THAT(
      NodeUnderTest("DetectionProjection", "DETECTIONS")(
          {{"DETECTIONS", Many("Detection", {kFound})},
           {"PROJECTION_MATRIX", MakePacket<Matrix>(Matrix{0, -1, 0, 1, 2})}}),
      HasSubstr(
          "{ xmin: 0.4 ymin: 0.2 width: 0.4 height: 0.4 } relative_keypoints { x: 0.5 y: 1 }"));
}

TEST(DetectionProjection, TakesARegionInPlaceOfAMatrix) {
  EXPECT_THAT(NodeUnderTest("DetectionProjection",
                            "DETECTIONS")({{"DETECTIONS", Many("Detection", {kFound})},
                                           {"NORM_RECT", Region(kTurnedRect)},
                                           {"IMAGE_DIMENSIONS", SizePacket(200, 100)}}),
              HasSubstr("relative_keypoints { x: 0.51 y: 0.54 }"));
}

TEST(LetterboxRemoval, StretchesWhatThePaddingLeft) {
  const Packet padding = MakePacket<Padding>(Padding{0.1, 0.25, 0.1, 0.25}),
               landmarks = Landmarks({{0.3, 0.5, 0.4, 0.7}});
  EXPECT_THAT(
      NodeUnderTest("DetectionLetterboxRemoval", "DETECTIONS")(
          {{"DETECTIONS", Many("Detection", {kFound})}, {"LETTERBOX_PADDING", padding}}),
      HasSubstr(
          "{ xmin: 0 ymin: -0.1 width: 0.25 height: 0.8 } relative_keypoints { x: 0.5 y: 0.5 }"));
  NodeUnderTest node("LandmarkLetterboxRemoval", "LANDMARKS");
  for (const int time : {0, 1}) {  // The packet that the test still holds must not change.
    EXPECT_EQ(node({{"LANDMARKS", landmarks}, {"LETTERBOX_PADDING", padding}}, time),
              "(0.25 0.5 0.5 v0.7)");
  }
  EXPECT_EQ(node({{"LANDMARKS", landmarks}, {"LETTERBOX_PADDING", {}}}, 2), "nothing");
}

TEST(LandmarkProjection, TakesARegionAsSquareUnlessItKnowsThePicturesSize) {
  const auto project = [](NodeUnderTest::Inputs inputs, const char* options = "") {
    inputs.emplace_back("NORM_LANDMARKS", Landmarks({{1, 0.5, 2}}));
    return NodeUnderTest("LandmarkProjection", "NORM_LANDMARKS", options)(inputs);
  };
  const Packet region = Region(kTurnedRect);
  EXPECT_EQ(project({{"NORM_RECT", region}}), "(0.5 0.55 0.4)");
  EXPECT_EQ(project({{"NORM_RECT", region}}, "ignore_rotation: true"), "(0.6 0.5 0.4)");
  EXPECT_EQ(project({{"NORM_RECT", region}, {"IMAGE_DIMENSIONS", SizePacket(200, 100)}}),
            "(0.5 0.7 0.8)");
  EXPECT_EQ(project({{"PROJECTION_MATRIX", MakePacket<Matrix>(Matrix{3, 0, 1, 1, 4, 2})}}),
            "(6 5 10)");
  EXPECT_EQ(project({{"NORM_RECT", {}}}), "nothing");
  EXPECT_THAT(project({}), HasSubstr("exactly one of the inputs"));
}

TEST(WorldLandmarkProjection, OnlyTurns) {
  const Packet landmarks = Landmarks({{1, 2, 3}}, "LandmarkList");
  NodeUnderTest node("WorldLandmarkProjection", "LANDMARKS");
  EXPECT_EQ(node({{"LANDMARKS", landmarks}, {"NORM_RECT", Region(kTurnedRect)}}), "(-2 1 3)");
  EXPECT_EQ(node({{"LANDMARKS", landmarks}, {"NORM_RECT", {}}}, 1), "nothing");
}

}  // namespace
}  // namespace weft
