// The ready graphs that run no model, on each back end.

#include <cstring>
#include <string>
#include <vector>

#include "weft/formats/raster/testing/naive.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/graph_source.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::raster {
namespace {

using enum ElementType;
using Tensors = std::vector<Tensor>;

class GraphTest : public ::testing::TestWithParam<GpuApi> {
 protected:
  // Each picture is one packet of a single run.
  absl::StatusOr<Tensors> Run(const std::string& path, const Tensors& pictures) {
    Tensors results;
    CalculatorGraph graph;
    WEFT_ASSIGN_OR_RETURN(GraphSource source, LoadGraphFile(path));
    WEFT_RETURN_IF_ERROR(graph.Initialize(std::move(source)));
    WEFT_RETURN_IF_ERROR(graph.SetServiceObject(kGpuService, gpu_));
    WEFT_RETURN_IF_ERROR(graph.ObserveOutputStream("out", [&](const Packet& packet) {
      results.push_back(packet.Get<Tensor>());
      return absl::OkStatus();
    }));
    WEFT_RETURN_IF_ERROR(graph.StartRun({}));
    for (int i = 0; i < std::ssize(pictures); ++i) {
      WEFT_RETURN_IF_ERROR(
          graph.AddPacketToInputStream("in", MakePacket<Tensor>(pictures[i]).At(Timestamp(i))));
    }
    WEFT_RETURN_IF_ERROR(graph.CloseAllInputStreams());
    WEFT_RETURN_IF_ERROR(graph.WaitUntilDone());
    return results;
  }

  const std::shared_ptr<Gpu> gpu_ = Gpu::Create({.api = GetParam()}).value();
};

INSTANTIATE_TEST_SUITE_P(On, GraphTest, ::testing::Values(GpuApi::kNone, GpuApi::kGl, GpuApi::kCl));

TEST_P(GraphTest, MosaicTakesPicturesOfChangingSizes) {
  const std::vector<Op> ops = {Slice{{0, 0}, {999, 999}, {}, {2, 2}},
                               Pad{{128, 192, 0, 128, 192, 0}, Pad::Mode::kReflect}};
  const Tensors pictures = {RandomTensor(kUInt8, {37, 451, 3}, 1),
                            RandomTensor(kUInt8, {1, 1, 1}, 2), RandomTensor(kUInt16, {3, 5, 4}, 3),
                            RandomTensor(kUInt8, {37, 451, 3}, 4)};
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensors results, Run("graphs/mosaic.pbtxt", pictures));
  ASSERT_EQ(results.size(), pictures.size());
  for (size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(Difference(results[i], RunNaively(ops, {pictures[i]})), "") << i;
  }
  const GpuStats stats = gpu_->Stats();
  EXPECT_EQ(stats.gl_dispatches > 0, GetParam() == GpuApi::kGl);
  EXPECT_EQ(stats.cl_dispatches > 0, GetParam() == GpuApi::kCl);
}

TEST_P(GraphTest, ImagenetTensorIsNormalisedAndPlanar) {
  Cast normalise{kFloat32};
  for (const auto& [mean, deviation] : {std::pair{0.485, 0.229}, {0.456, 0.224}, {0.406, 0.225}}) {
    normalise.scale.push_back(static_cast<float>(1 / deviation) / 255);
    normalise.bias.push_back(-mean / deviation);
  }
  const std::vector<Op> ops = {normalise, Transpose{{2, 0, 1}}, Reshape{{1, 3, 31, 45}}};
  const Tensor picture = RandomTensor(kUInt8, {31, 45, 3}, 1);
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensors results, Run("graphs/imagenet_tensor.pbtxt", {picture}));
  EXPECT_EQ(Difference(results.at(0), RunNaively(ops, {picture})), "");
}

using DefaultGpuTest = GraphTest;

INSTANTIATE_TEST_SUITE_P(, DefaultGpuTest, testing::Values(GpuApi::kAuto));

// Its rows, as floats, are more than one of Mesa's bindings.
TEST_P(DefaultGpuTest, BlurTakesTwelveMegapixels) {
  constexpr int64_t kHeight = 3000, kRow = 4000 * 3;
  // A ramp, which a symmetric filter keeps, and which starts again every 250 rows.
  Tensor picture(kUInt8, {kHeight, kRow / 3, 3});
  {
    const auto view = picture.GetCpuWriteView();
    for (int64_t y = 0; y < kHeight; ++y)
      std::memset(view.buffer<uint8_t>() + y * kRow, y % 250, kRow);
  }
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensors results, Run("graphs/blur.pbtxt", {picture}));
  const auto blurred = results.at(0).GetCpuReadView();
  const auto original = picture.GetCpuReadView();
  for (int64_t y = 4; y < kHeight - 4; ++y) {
    const bool is_kept = std::memcmp(blurred.buffer<uint8_t>() + y * kRow,
                                     original.buffer<uint8_t>() + y * kRow, kRow) == 0;
    ASSERT_EQ(is_kept, y % 250 >= 4 && y % 250 < 246) << "row " << y;
  }
  EXPECT_EQ(gpu_->DevicesInUse().size(), 1);
}

}  // namespace
}  // namespace weft::internal::raster
