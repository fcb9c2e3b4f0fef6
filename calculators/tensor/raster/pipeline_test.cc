// CopyToGPU, Raster and CopyFromGPU together, in every storage and layout.

#include <string>

#include "absl/strings/substitute.h"
#include "weft/formats/raster/testing/naive.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/formats/testing/tensors.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu_service.h"
#include "weft/gpu/storage/storages.h"
#include "weft/gpu/testing/spy.h"

namespace weft::internal::raster {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

constexpr char kGraph[] = R"(
  input_stream: "in" output_stream: ["flipped", "out"]
  node { calculator: "CopyToGPUCalculator" input_stream: "in" output_stream: "on_gpu"
         node_options { [type.googleapis.com/weft.CopyToGPUCalculatorOptions] { $0 } } }
  node { calculator: "RasterCalculator" input_stream: "on_gpu" output_stream: "flipped"
         node_options { [type.googleapis.com/weft.RasterCalculatorOptions] { op { flip {} } $1 } } }
  node { calculator: "CopyFromGPUCalculator" input_stream: "flipped" output_stream: "out" })";

class PipelineTest : public testing::TestWithParam<std::string> {
 protected:
  absl::StatusOr<PacketMap> Run(const std::string& upload, const Tensor& input,
                                const std::string& raster = "") {
    CalculatorGraph graph;
    WEFT_ASSIGN_OR_RETURN(GraphSource source, ParseGraph(absl::Substitute(kGraph, upload, raster)));
    WEFT_RETURN_IF_ERROR(graph.Initialize(std::move(source)));
    WEFT_RETURN_IF_ERROR(graph.SetServiceObject(kGpuService, gpu_));
    WEFT_RETURN_IF_ERROR(graph.StartRun());
    // A new handle would share the copy that an earlier run uploaded.
    const Tensor fresh = OnlyAt(Placement::Host(), input);
    return graph.Process(Timestamp(0), {{"in", MakePacket<Tensor>(fresh)}});
  }

  static std::string DifferenceFromFlipped(const PacketMap& outputs, const Tensor& input) {
    return Difference(outputs.at("out").Get<Tensor>(),
                      RunNaively(std::vector<Op>{Flip{}}, {input}));
  }

  static std::string Storage() { return "storage: " + GetParam(); }

  std::shared_ptr<Gpu> gpu_ = ValueOrThrow(Gpu::Create(SpiedOptions()));
};

INSTANTIATE_TEST_SUITE_P(, PipelineTest,
                         testing::Values("GL_BUFFER", "GL_TEXTURE", "CL_BUFFER", "CL_IMAGE"),
                         [](const auto& info) { return info.param; });

TEST_P(PipelineTest, PackingNeverShowsInTheResult) {
  int runs = 0;
  for (const char* layout : {"", " layout: NC4HW4 axes: NCHW", " layout: TILED tile_x: 2"}) {
    for (const Shape& shape : {Shape{7}, {4, 6, 1}, {4, 6, 3}, {2, 4, 6, 5}}) {
      const Tensor input = RandomTensor(ElementType::kFloat32, shape, ++runs);
      WEFT_ASSERT_OK_AND_ASSIGN(const PacketMap outputs, Run(Storage() + layout, input));
      EXPECT_EQ(DifferenceFromFlipped(outputs, input), "") << layout << shape;
    }
  }
  EXPECT_THAT(gpu_->Stats().transfers,
              ElementsAre(FieldsAre("HOST", GetParam(), runs, testing::_),
                          FieldsAre(GetParam(), "HOST", runs, testing::_)));
}

TEST_P(PipelineTest, TheResultIsPlacedLikeTheInputOrAsToldButNeverNarrowedUnasked) {
  const Tensor input = RandomTensor(ElementType::kFloat32, {4, 6, 3}, 1);
  const std::string half = Storage() + " layout: PHWC4 half_precision: true";
  const Tensor rounded = OnlyAt(Placement::Host().With({.half_precision = true}), input);
  WEFT_ASSERT_OK_AND_ASSIGN(PacketMap outputs, Run(half, input));
  EXPECT_EQ(DifferenceFromFlipped(outputs, rounded), "");
  EXPECT_EQ(outputs.at("flipped").Get<Tensor>().home().layout, Layout{Layout::Kind::kPhwc4});

  WEFT_ASSERT_OK_AND_ASSIGN(outputs, Run("storage: CL_BUFFER", input, "output {" + half + "}"));
  EXPECT_EQ(DifferenceFromFlipped(outputs, rounded), "");
  EXPECT_EQ(outputs.at("flipped").Get<Tensor>().home().storage->name(), GetParam());
}

TEST_P(PipelineTest, ASmallDeviceStillGivesTheResultAndReportsTheRoute) {
  gpu_ = ValueOrThrow(Gpu::Create(SpiedOptions({.texture_side = 64})));
  const Tensor input = RandomTensor(ElementType::kFloat32, {1, 8, 3, 65}, 1);
  WEFT_ASSERT_OK_AND_ASSIGN(const PacketMap outputs, Run(Storage() + " axes: NCHW", input));
  EXPECT_EQ(DifferenceFromFlipped(outputs, input), "");
  EXPECT_EQ(gpu_->Stats().linearized_textures, GetParam().ends_with("BUFFER") ? 0 : 2);
}

TEST_P(PipelineTest, FiveHundredGraphsLeaveNoDriverObjectBehind) {
  const ObjectCounts at_start = LiveObjects();
  gpu_ = ValueOrThrow(Gpu::Create(SpiedOptions({.idle_bytes = 0})));
  const Tensor input = RandomTensor(ElementType::kUInt8, {4, 6, 3}, 1);
  // GL deletes spent fences as it makes the next, and how many there are depends on timing.
  const auto delete_spent_fences = [&] {
    return internal::Storages::Of(ValueOrThrow(gpu_->GetPlacement(gpu_->DevicesInUse()[0].api)))
        ->device()
        ->WaitUntilIdle();
  };
  WEFT_ASSERT_OK(Run(Storage(), input));
  WEFT_ASSERT_OK(delete_spent_fences());
  const ObjectCounts after_one = LiveObjects();
  EXPECT_NE(after_one, at_start);
  const int64_t finishes = Finishes();
  for (int graph = 0; graph < 500; ++graph) WEFT_ASSERT_OK(Run(Storage(), input));
  WEFT_ASSERT_OK(delete_spent_fences());
  EXPECT_EQ(LiveObjects(&after_one), after_one);
  EXPECT_EQ(Finishes(), finishes);
  gpu_ = nullptr;
  EXPECT_EQ(LiveObjects(&at_start), at_start);
}

using PlacementTest = PipelineTest;

TEST_F(PlacementTest, WithNoGpuOnlyHalfPrecisionHolds) {
  gpu_ = ValueOrThrow(Gpu::Create({.api = GpuApi::kNone}));
  const Tensor input = RandomTensor(ElementType::kFloat32, {4, 6, 3}, 1);
  WEFT_ASSERT_OK_AND_ASSIGN(const PacketMap outputs,
                            Run("layout: TILED tile_y: 2 half_precision: true", input));
  EXPECT_EQ(DifferenceFromFlipped(outputs,
                                  OnlyAt(Placement::Host().With({.half_precision = true}), input)),
            "");
}

TEST_F(PlacementTest, OptionsThatCannotWorkFailBeforeTheRun) {
  const auto error = [&](const char* upload, const char* raster) {
    return Run(upload, TensorOf({1}), raster).status().ToString();
  };
  EXPECT_THAT(error("layout: TILED tile_x: 0", ""), HasSubstr("from 1 to 256"));
  EXPECT_THAT(error("", "output { tile_x: 2 }"), HasSubstr("need `layout: TILED`"));
  EXPECT_THAT(error("normalized: true", ""), HasSubstr("only a texture"));
}

}  // namespace
}  // namespace weft::internal::raster
