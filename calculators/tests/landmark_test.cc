#include <string>
#include <vector>

#include "weft/calculators/tests/node_under_test.h"

namespace weft {
namespace {

using ::testing::HasSubstr;

TEST(TensorsToLandmarks, TakesAsManyFieldsAsThereAreValues) {
  const std::string two = "num_landmarks: 2 input_image_width: 10 input_image_height: 20 ";
  const auto decode = [&](const char* output, const char* options,
                          const std::vector<float>& values) {
    return NodeUnderTest("TensorsToLandmarks", output,
                         two + options)({{"TENSORS", Tensors(values)}});
  };
  EXPECT_EQ(decode("LANDMARKS", "flip_horizontally: true", {1, 2, 3, 4}), "(9 2) (7 4)");
  EXPECT_EQ(decode("NORM_LANDMARKS", "flip_vertically: true", {1, 2, 3, 4}),
            "(0.1 0.9 0) (0.3 0.8 0)");
  EXPECT_EQ(decode("NORM_LANDMARKS", "normalize_z: 0.5 visibility_activation: SIGMOID",
                   {1, 2, 3, 0, 5, 99, 0, 0, 0, 99, 0, 99}),
            "(0.1 0.1 0.6 v0.5 p5) (0 0 0 v1 p0)");
  EXPECT_THAT(decode("LANDMARKS", "", {1}), HasSubstr("cannot hold 2 landmarks"));
  EXPECT_THAT(
      NodeUnderTest("TensorsToLandmarks", "NORM_LANDMARKS", "num_landmarks: 1")({{"TENSORS", {}}}),
      HasSubstr("need input_image_width"));
}

TEST(TensorsToLandmarks, AFlipPacketHoldsForItsTimestampOnly) {
  NodeUnderTest node("TensorsToLandmarks", "LANDMARKS",
                     "num_landmarks: 1 input_image_width: 10 input_image_height: 10");
  EXPECT_EQ(node({{"TENSORS", Tensors({1})}, {"FLIP_HORIZONTALLY", MakePacket<bool>(true)}}),
            "(9)");
  EXPECT_EQ(node({{"TENSORS", Tensors({1})}, {"FLIP_HORIZONTALLY", {}}}, 1), "(1)");
}

TEST(Thresholding, IsStrictAndRemembersItsInput) {
  const Packet half = MakePacket<float>(0.5f);
  EXPECT_EQ(NodeUnderTest("Thresholding", "REJECT", "threshold: 0.5")({{"FLOAT", half}}), "false");
  EXPECT_EQ(NodeUnderTest("Thresholding", "ACCEPT", "threshold: 0.5")({{"FLOAT", half}}),
            "nothing");
  NodeUnderTest node("Thresholding", "FLAG");
  EXPECT_EQ(node({{"FLOAT", half}, {"THRESHOLD", {}}}), "true");
  EXPECT_EQ(node({{"FLOAT", half}, {"THRESHOLD", MakePacket<double>(0.7)}}, 1), "false");
  EXPECT_EQ(node({{"FLOAT", half}, {"THRESHOLD", {}}}, 2), "false");
}

TEST(LandmarksRefinement, LaysEachListOverTheOnesBefore) {
  const auto refine = [](const std::string& last, const Packet& part) {
    return NodeUnderTest("LandmarksRefinement", "REFINED_LANDMARKS",
                         R"(
        refinement { indexes_mapping: [1, 0] z_refinement { copy {} } }
        refinement { indexes_mapping: 0 z_refinement { none {} } } refinement { )" +
                             last + "}")({{"LANDMARKS", Landmarks({{1, 1, 1, 1}, {2, 2, 2}})},
                                          {"LANDMARKS", Landmarks({{3, 3, 3}})},
                                          {"LANDMARKS", part}});
  };
  const std::string mean = " z_refinement { assign_average { indexes_for_average: [0, 1] } }";
  const Packet one = Landmarks({{4, 4, 4}});
  EXPECT_EQ(refine("indexes_mapping: 2" + mean, one), "(3 3 2) (1 1 1) (4 4 1.5)");
  EXPECT_EQ(refine("indexes_mapping: 2" + mean, {}), "nothing");
  EXPECT_THAT(refine("indexes_mapping: [2, 3]" + mean, one),
              HasSubstr("LANDMARKS:2: it has 1 landmarks"));
  EXPECT_THAT(refine("indexes_mapping: 3" + mean, one), HasSubstr("leave no gap"));
  EXPECT_THAT(
      refine("indexes_mapping: 2 z_refinement { assign_average { indexes_for_average: 3 } }", one),
      HasSubstr("from 0 to 2"));
}

TEST(LandmarksRefinement, DropsTheScoresOfAListThatStaysInPlace) {
  NodeUnderTest node("LandmarksRefinement", "REFINED_LANDMARKS", R"(
      refinement { indexes_mapping: [0, 1] z_refinement { copy {} } }
      refinement { indexes_mapping: [2, 1] z_refinement { none {} } })");
  const Packet two = Landmarks({{1, 1, 1, 1, 1}, {2, 2, 2}});
  EXPECT_EQ(node({{"LANDMARKS", two}, {"LANDMARKS", two}}), "(1 1 1) (2 2 2) (1 1)");
}

TEST(RefineLandmarksFromHeatmap, MovesToTheCentreOfTheWindow) {
  constexpr float kNo = -50, kYes = 50, kHalf = 0;
  const Packet map = Tensors({kNo, kHalf, kNo, kYes, kNo, kYes, kNo, kNo}, {1, 2, 4, 1});
  const auto refine = [](const char* options, const std::vector<float>& point,
                         const Packet& tensors) {
    return NodeUnderTest("RefineLandmarksFromHeatmap", "NORM_LANDMARKS",
                         std::string("kernel_size: 3 ") + options)(
        {{"NORM_LANDMARKS", Landmarks({point})}, {"TENSORS", tensors}});
  };
  EXPECT_EQ(refine("", {-0.1, 0.1}, map), "(0.25 0.3333)");
  EXPECT_EQ(refine("", {1, 0.1}, map), "(1 0.1)");
  EXPECT_EQ(refine("", {0.3, 0.1}, {}), "(0.3 0.1)");
  EXPECT_EQ(refine("min_confidence_to_refine: 0.6 refine_presence: true", {0.3, 0.1, 0, 1, 1},
                   Tensors({kHalf}, {1, 1, 1})),
            "(0.3 0.1 0 v1 p0.5)");
  EXPECT_THAT(refine("", {0, 0}, Tensors({0, 0}, {1, 1, 2})),
              HasSubstr("must be float32 [1, height, width, 1]"));
}

TEST(VisibilityCopy, GivesTheLengthOfItsSource) {
  const Packet to = Landmarks({{1, 2, 3, 0.9, 0.9}, {4, 5, 6}}, "LandmarkList");
  NodeUnderTest node("VisibilityCopy", "LANDMARKS_TO");
  EXPECT_EQ(node({{"NORM_LANDMARKS_FROM", Landmarks({{0, 0, 0, 0.5}})}, {"LANDMARKS_TO", to}}),
            "(1 2 3 v0.5 p0)");
  EXPECT_THAT(node({{"NORM_LANDMARKS_FROM", Landmarks({{}, {}, {}})}, {"LANDMARKS_TO", to}}, 1),
              HasSubstr("from 3 landmarks to 2"));
}

// One landmark, in a picture of 100 by 100, of an object of 50 by 50.
NodeUnderTest::Inputs At(float x) {
  return {{"NORM_LANDMARKS", Landmarks({{x, 0, 0}})},
          {"IMAGE_SIZE", SizePacket(100, 100)},
          {"OBJECT_SCALE_ROI", One("NormalizedRect", "width: 0.5 height: 0.5")}};
}

NodeUnderTest Smoother(const char* options) {
  return {"LandmarksSmoothing", "NORM_FILTERED_LANDMARKS", options};
}

TEST(LandmarksSmoothing, VelocityCountsTheRecentStepsOnly) {
  NodeUnderTest node = Smoother("velocity_filter { window_size: 2 velocity_scale: 0.1 }");
  EXPECT_EQ(node(At(0)), "(0 0 0)");
  // One object in 25 ms is a speed of 40, and a share of 1 - 1 / (1 + 4).
  EXPECT_EQ(node(At(0.5), 25'000), "(0.4 0 0)");
  EXPECT_EQ(node(At(0.5), 50'000), "(0.4667 0 0)");
  EXPECT_EQ(node(At(0.5), 1'000'000), "(0.4667 0 0)");
}

TEST(LandmarksSmoothing, OneEuroCutsOffHigherAtSpeed) {
  // A cutoff of 10 / 2 pi, at 10 Hz, is a share of a half.
  NodeUnderTest slow = Smoother("one_euro_filter { min_cutoff: 1.5915494 frequency: 30 }");
  EXPECT_EQ(slow(At(0)), "(0 0 0)");
  EXPECT_EQ(slow(At(0.4), 100'000), "(0.1 0 0)");  // From timestamp 0, by `frequency`.
  EXPECT_EQ(slow(At(0.4), 200'000), "(0.25 0 0)");
  // The speed is 10, of which half passes. That doubles the cutoff.
  NodeUnderTest fast = Smoother(
      "one_euro_filter { min_cutoff: 1.5915494 derivate_cutoff: 1.5915494 beta: 0.3183099 }");
  EXPECT_EQ(fast(At(0), 100'000), "(0 0 0)");
  EXPECT_EQ(fast(At(0.5), 200'000), "(0.3333 0 0)");
}

TEST(LandmarksSmoothing, StartsAfreshAfterAFrameWithoutLandmarks) {
  NodeUnderTest node = Smoother("one_euro_filter {}");
  NodeUnderTest::Inputs inputs = At(0);
  EXPECT_EQ(node(inputs, 1), "(0 0 0)");
  inputs[0].second = Packet();
  EXPECT_EQ(node(inputs, 2), "nothing");
  inputs[0].second = Landmarks({{0.5, 0, 0}, {0.7, 0, 0}});
  EXPECT_EQ(node(inputs, 3), "(0.5 0 0) (0.7 0 0)");
  EXPECT_THAT(node(At(0), 4), HasSubstr("changed from 2 to 1"));
}

TEST(LandmarksSmoothing, KeepsSubjectsApartAndForgetsOneThatAFrameLacks) {
  NodeUnderTest node = Smoother("one_euro_filter { min_cutoff: 1.5915494 }");
  int64_t item = 0;
  const auto smooth = [&](int frame, const std::string& subject, float x) {
    NodeUnderTest::Inputs inputs = At(x);
    inputs.emplace_back("SUBJECT", One("NormalizedRect", "rect_id: " + subject));
    inputs.emplace_back("TIME", MakePacket<Timestamp>(frame * int64_t{100'000}));
    return node(inputs, item++);
  };
  EXPECT_EQ(smooth(1, "1", 0), "(0 0 0)");
  EXPECT_EQ(smooth(1, "2", 1), "(1 0 0)");
  EXPECT_EQ(smooth(2, "2", 0.6), "(0.8 0 0)");
  EXPECT_EQ(smooth(2, "1", 0.4), "(0.2 0 0)");
  EXPECT_EQ(smooth(3, "1", 0.4), "(0.3 0 0)");
  EXPECT_EQ(smooth(4, "2", 0.1), "(0.1 0 0)");
}

TEST(LandmarksSmoothing, PassesAnObjectWithoutSizeAndRefusesAnEmptyList) {
  const auto point = [](float x) { return Landmarks({{x, 0, 0}}, "LandmarkList"); };
  NodeUnderTest node("LandmarksSmoothing", "FILTERED_LANDMARKS", "velocity_filter {}");
  EXPECT_EQ(node({{"LANDMARKS", point(1)}}, 1), "(1 0 0)");
  EXPECT_EQ(node({{"LANDMARKS", point(5)}}, 2), "(5 0 0)");
  EXPECT_THAT(node({{"LANDMARKS", Landmarks({}, "LandmarkList")}}, 3),
              HasSubstr("empty_landmarks_policy"));
  EXPECT_THAT(Smoother("")(At(0)), HasSubstr("needs one of no_filter"));
  EXPECT_THAT(Smoother("one_euro_filter { min_cutoff: 0 }")(At(0)), HasSubstr("must be positive"));
}

TEST(VisibilitySmoothing, GoesByFrames) {
  NodeUnderTest node("VisibilitySmoothing", "NORM_FILTERED_LANDMARKS",
                     "low_pass_filter { alpha: 0.25 }");
  EXPECT_EQ(node({{"NORM_LANDMARKS", Landmarks({{1, 1, 1, 0.8, 0.8}})}}), "(1 1 1 v0.8 p0.8)");
  EXPECT_EQ(node({{"NORM_LANDMARKS", Landmarks({{2, 2, 2}})}}, 9'000'000), "(2 2 2 v0.6)");
}

}  // namespace
}  // namespace weft
