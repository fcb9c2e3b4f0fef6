// Work that is more than a driver will do at once: long loops, large tensors and large groups.

#include <string>
#include <vector>

#include "weft/formats/raster/planner.h"
#include "weft/formats/raster/testing/naive.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/formats/testing/tensors.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/element/element_runner.h"
#include "weft/gpu/storage/raster_executor.h"
#include "weft/gpu/testing/spy.h"

namespace weft::internal::raster {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using enum absl::StatusCode;
using enum ElementType;
using Tensors = std::vector<Tensor>;

constexpr auto kInteger = ElementKernel::Values::kInteger;

std::shared_ptr<Gpu> SpiedGpu(GpuApi api) {
  GpuOptions options = SpiedOptions();
  options.api = api;
  return ValueOrThrow(Gpu::Create(options));
}

const DeviceLimits& LimitsAt(const Placement& where) {
  return Storages::Of(where)->device()->limits();
}

ElementKernel Counting(const std::string& body) {
  return {.index = {"y", "x", "c"},
          .inputs = {{"src", kInteger}},
          .outputs = {{"dst", kInteger}},
          .body = "int n = src(y, x, c);" + body};
}

// Runs a body that must count up to `n`, which is `turns` for one element and small for the rest.
absl::Status CountTo(int32_t turns, ElementRunner& runner, const Placement& where) {
  Tensor input(kInt32, {9, 50, 3});
  {
    const auto view = input.GetCpuWriteView();
    std::ranges::fill(view.elements<int32_t>(), 2);
    view.elements<int32_t>()[1234] = turns;
  }
  Tensor output = ValueOrThrow(Tensor::Create(kInt32, input.shape()));
  WEFT_RETURN_IF_ERROR(runner.Run({&input, 1}, {}, where, {&output, 1}));
  EXPECT_EQ(Difference(output, input), "");
  EXPECT_EQ(output.home(), where);
  return absl::OkStatus();
}

constexpr char kCount[] = "for (int i = 0; i < n; ++i) ++dst;";

TEST(LongLoopTest, EveryFormIsRightOrFailsOnGl) {
  const auto gpu = SpiedGpu(GpuApi::kGl);
  const char* const bodies[] = {
      kCount,
      "while (dst < n) ++dst;",
      "do { ++dst; } while (dst < n);",
      "for (int i = 0; i < n; i += 100) for (int j = i; j < min(i + 100, n); ++j) ++dst;",
      "for (;;) { if (dst == n) break; ++dst; }",
      "for (int i = 0; i < 2 * n; ++i) { if ((i & 1) == 0) continue; ++dst; }",
      "while (true) { if (++dst == n) return; }",
      "for (int i = 0; i < n; ++i) ++dst; if (dst > 0) return; dst = -1;"};
  for (const char* body : bodies) {
    SCOPED_TRACE(body);
    ElementRunner runner(Counting(body));
    const auto memory = body == kCount ? GpuMemory::kTexture : GpuMemory::kBuffer;
    const Placement where = ValueOrThrow(gpu->GetPlacement(GpuApi::kGl, memory));
    // Around llvmpipe's limit, and far past it.
    for (const int32_t turns : {65'500, 65'530, 65'535, 65'536, 300'000}) {
      const absl::Status status = CountTo(turns, runner, where);
      if (status.ok()) continue;
      EXPECT_TRUE(LimitsAt(where).cuts_loops);
      EXPECT_THAT(status, StatusIs(kResourceExhausted, HasSubstr("loops short")));
    }
    WEFT_EXPECT_OK(CountTo(30'000, runner, where));
  }
}

TEST(LongLoopTest, MovesToOpenClOnlyWhenItMust) {
  const auto gpu = SpiedGpu(GpuApi::kAuto);
  const Placement where = ValueOrThrow(gpu->GetPlacement(GpuApi::kAuto, GpuMemory::kTexture));
  ElementRunner runner(Counting(kCount));
  WEFT_EXPECT_OK(CountTo(1000, runner, where));
  EXPECT_EQ(gpu->DevicesInUse().size(), 1);
  WEFT_EXPECT_OK(CountTo(300'000, runner, where));
  WEFT_EXPECT_OK(CountTo(400'000, runner, where));
}

TEST(LongLoopTest, WithoutOpenClTheErrorGivesBothCauses) {
  const auto gpu = ValueOrThrow(Gpu::Create({.opencl_library = "libmissing.so"}));
  ElementRunner runner(Counting(kCount));
  const absl::Status status = CountTo(300'000, runner, ValueOrThrow(gpu->GetPlacement()));
  if (status.ok()) return;  // Then the count was right.
  EXPECT_THAT(status, StatusIs(kResourceExhausted,
                               AllOf(HasSubstr("loops short"), HasSubstr("libmissing.so"))));
}

class SmallBindingTest : public testing::Test {
 protected:
  static constexpr int64_t kBindingBytes = 1 << 16;

  const ScopedLimits limits_{{.gl_binding_bytes = kBindingBytes}};
};

TEST_F(SmallBindingTest, AKernelReadsAndWritesAcrossBindings) {
  const auto gpu = SpiedGpu(GpuApi::kGl);
  // Each element comes from the far end. As textures, only the bytes fit one binding.
  ElementRunner runner({.index = {"y", "x", "c"},
                        .inputs = {{"src"}},
                        .outputs = {{"bytes"}, {"floats"}, {"doubles"}},
                        .body = "bytes = floats = doubles = src(src_size(0) - 1 - y, x, c);"});
  for (const GpuMemory memory : {GpuMemory::kBuffer, GpuMemory::kTexture}) {
    const Placement where = ValueOrThrow(gpu->GetPlacement(GpuApi::kGl, memory));
    for (const auto& [type, height] : {std::pair(kInt16, 101), {kFloat32, 101}, {kUInt8, 401}}) {
      const Tensor bytes = RandomTensor(kUInt8, {height, 131, 3}, 1);
      const Tensor input = OnlyAt(where, RunNaively({{Cast{type}}}, {bytes}));
      Tensors outputs;
      for (const ElementType each : {kUInt8, kFloat32, kFloat64})
        outputs.push_back(ValueOrThrow(Tensor::Create(each, input.shape())));
      WEFT_ASSERT_OK(runner.Run({&input, 1}, {}, where, outputs));
      for (const Tensor& output : outputs) {
        const std::vector<Op> same = {Flip{{0}}, Cast{output.element_type()}};
        EXPECT_EQ(Difference(output, RunNaively(same, {bytes})), "") << type;
      }
    }
  }
}

TEST_F(SmallBindingTest, TooManyBindingsAreRefusedOrMovedToOpenCl) {
  ElementRunner runner({.index = {"i"},
                        .inputs = {{"src"}},
                        .outputs = {{"dst"}},
                        .body = "dst = src(src_size(0) - 1 - i);"});
  for (const GpuApi api : {GpuApi::kGl, GpuApi::kAuto}) {
    const auto gpu = SpiedGpu(api);
    const Placement where = ValueOrThrow(gpu->GetPlacement(GpuApi::kGl));
    const Tensor input = RandomTensor(kUInt8, {LimitsAt(where).kernel_buffers * kBindingBytes}, 1);
    Tensor output = ValueOrThrow(Tensor::Create(kUInt8, input.shape()));
    const absl::Status status = runner.Run({&input, 1}, {}, where, {&output, 1});
    if (api == GpuApi::kAuto && gpu->DevicesInUse()[0].software) {
      WEFT_ASSERT_OK(status);
      EXPECT_EQ(Difference(output, RunNaively({{Flip{}}}, {input})), "");
    } else {
      EXPECT_THAT(status, StatusIs(kResourceExhausted, HasSubstr("bindings of up to 65536 bytes")));
    }
  }
}

class SmallGroupTest : public testing::TestWithParam<SpiedLimits> {
 protected:
  std::string DifferenceInRaster(const std::vector<Op>& ops, const Tensor& input,
                                 const Layout& layout = {}) {
    const Plan plan = ValueOrThrow(MakePlan(ops, {{{input.element_type(), input.shape()}}}));
    GpuExecutor executor(std::make_shared<Plan>(plan), where_.With(layout));
    return Difference(ValueOrThrow(executor.Run({&input, 1})), RunNaively(ops, {input}));
  }

  const ScopedLimits limits_{GetParam()};
  const std::shared_ptr<Gpu> gpu_ = SpiedGpu(GpuApi::kCl);
  const Placement where_ = ValueOrThrow(gpu_->GetPlacement());
};

INSTANTIATE_TEST_SUITE_P(, SmallGroupTest,
                         testing::Values(SpiedLimits{.cl_group_items = 64},
                                         SpiedLimits{.cl_group_width = 24},
                                         SpiedLimits{.cl_kernel_group_items = 48}));

TEST_P(SmallGroupTest, EveryKindOfKernelRuns) {
  ElementRunner runner(Counting(kCount));
  WEFT_EXPECT_OK(CountTo(7, runner, where_));
  // Runs and fills, whole texels, squares, and tiles.
  EXPECT_EQ(DifferenceInRaster({Pad{{1, 2, 3, 4}}}, RandomTensor(kFloat32, {40, 50}, 1)), "");
  EXPECT_EQ(DifferenceInRaster({Flip{{0}}}, RandomTensor(kFloat32, {20, 30, 3}, 1),
                               {.kind = Layout::Kind::kAligned}),
            "");
  EXPECT_EQ(DifferenceInRaster({Transpose{}}, RandomTensor(kFloat32, {144, 128}, 1)), "");
  EXPECT_EQ(DifferenceInRaster({Transpose{}}, RandomTensor(kFloat32, {131, 197}, 1)), "");
}

}  // namespace
}  // namespace weft::internal::raster
