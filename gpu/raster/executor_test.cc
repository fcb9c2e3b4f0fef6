#include "weft/gpu/raster/executor.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "weft/formats/raster/cpu_executor.h"
#include "weft/formats/raster/planner.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu.h"

namespace weft::internal::raster {
namespace {

using enum ElementType;

// Compiling is most of the time that these tests take, so they share a device and its programs.
class GpuExecutorTest : public testing::TestWithParam<GpuApi> {
 protected:
  static void SetUpTestSuite() { gpu_ = *Gpu::Create(); }
  static void TearDownTestSuite() { gpu_ = nullptr; }

  absl::StatusOr<std::string> DifferenceFromCpu(const std::vector<Op>& ops,
                                                const std::vector<Tensor>& inputs) {
    std::vector<Operand> operands;
    operands.reserve(inputs.size());
    for (const Tensor& input : inputs) operands.push_back({input.element_type(), input.shape()});
    WEFT_ASSIGN_OR_RETURN(const Plan plan, MakePlan(ops, operands));
    WEFT_ASSIGN_OR_RETURN(const Placement where, gpu_->GetPlacement(GetParam()));
    WEFT_ASSIGN_OR_RETURN(const GpuExecutor executor,
                          GpuExecutor::Create(plan, where, binding_limit_));
    WEFT_ASSIGN_OR_RETURN(const Tensor actual, executor.Run(inputs));
    WEFT_RET_CHECK(actual.home() == where);
    WEFT_ASSIGN_OR_RETURN(const Tensor expected, RunOnCpu(plan, inputs));
    return Difference(actual, expected);
  }

  testing::AssertionResult MatchesCpu(const std::vector<Op>& ops,
                                      const std::vector<Tensor>& inputs) {
    const absl::StatusOr<std::string> difference = DifferenceFromCpu(ops, inputs);
    if (difference.ok() && difference->empty()) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << inputs[0].element_type() << " " << inputs[0].shape() << ": "
           << difference.value_or(difference.status().ToString());
  }

  static int64_t Dispatches() { return gpu_->Stats().gl_dispatches + gpu_->Stats().cl_dispatches; }

  static inline std::shared_ptr<Gpu> gpu_;
  int64_t binding_limit_ = INT64_MAX;
};

INSTANTIATE_TEST_SUITE_P(BothApis, GpuExecutorTest, testing::Values(GpuApi::kGl, GpuApi::kCl),
                         [](const auto& info) { return info.param == GpuApi::kGl ? "Gl" : "Cl"; });

Tensor AnyBits(ElementType type, const Shape& shape) {
  return RandomTensor(type, shape, shape.num_elements(), Values::kAnyBits);
}

// Pass --gtest_random_seed with --gtest_shuffle for other cases than the usual ones.
TEST_P(GpuExecutorTest, RandomChains) {
  const uint64_t base =
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  int casts = 0;
  for (uint64_t seed = base * 1000; seed < base * 1000 + 300; ++seed) {
    const RandomCase job = MakeRandomCase(seed, 20'000);
    // Nearly every cast needs programs of its own.
    const auto is_cast = [](const Op& op) { return std::holds_alternative<Cast>(op); };
    if (std::ranges::any_of(job.ops, is_cast) && ++casts > 3) continue;
    binding_limit_ = seed % 4 == 0 ? 2048 : INT64_MAX;
    ASSERT_TRUE(MatchesCpu(job.ops, job.inputs)) << "seed " << seed << ": " << job.ToString();
  }
}

TEST_P(GpuExecutorTest, RowsAtEveryAlignment) {
  for (ElementType type : {kUInt8, kFloat16, kFloat32, kInt64}) {
    const Tensor input = AnyBits(type, {3, 1201});
    for (int64_t shift = 0; shift < 18; ++shift) {
      const Slice slice = {.starts = {shift}, .ends = {1201}, .axes = {1}};
      const Pad pad = {.pads = {1, shift * 7 % 17, 0, shift % 3}, .value = 99};
      EXPECT_TRUE(MatchesCpu({slice, pad}, {input})) << shift;
    }
  }
}

TEST_P(GpuExecutorTest, Transposes) {
  const Transpose swap = {{0, 2, 1}};
  for (ElementType type : {kUInt8, kFloat16, kFloat32, kInt64}) {
    for (const Shape& shape : {Shape{2, 144, 128}, Shape{2, 131, 197}, Shape{2, 2048, 3}}) {
      EXPECT_TRUE(MatchesCpu({swap}, {AnyBits(type, shape)}));
      EXPECT_TRUE(MatchesCpu({Flip{{1, 2}}, swap}, {AnyBits(type, shape)}));
    }
  }
  for (const Shape& shape : {Shape{2, 2049, 3}, Shape{1, 2050, 4}, Shape{2, 528, 20}}) {
    EXPECT_TRUE(MatchesCpu({swap}, {AnyBits(kUInt8, shape)}));
  }
}

TEST_P(GpuExecutorTest, ScalesFollowTheirChannels) {
  const Cast normalise = {kFloat32, {0.017F, 0.018F, 0.019F}, {-2.1F, -2.0F, -1.8F}};
  for (const Shape& shape : {Shape{40, 64, 3}, Shape{41, 67, 3}}) {
    const Tensor input = AnyBits(kUInt8, shape);
    EXPECT_TRUE(MatchesCpu({normalise, Transpose{{2, 0, 1}}}, {input}));
    EXPECT_TRUE(MatchesCpu({normalise, Flip{{1, 2}}}, {input}));
  }
}

// Every float16, and for wider types any bits, ties, and the neighbourhood of each power of two. No
// NaN has a payload, which devices need not keep.
Tensor HardValues(ElementType type) {
  Tensor tensor = AnyBits(type, {1 << 16});
  const int width = 8 * std::max(ElementSize(type), 1);
  const int fraction = type == kFloat16 ? 10 : type == kFloat32 ? 23 : type == kFloat64 ? 52 : 0;
  const uint64_t magnitude = ~uint64_t{0} >> (65 - width);
  const uint64_t infinity = magnitude >> fraction << fraction;
  std::mt19937_64 random(width);
  const auto view = tensor.GetCpuWriteView();
  for (int i = 0; i < 1 << 16; ++i) {
    uint64_t bits = width <= 16 ? i : random();
    if (width > 16 && i % 2 == 1) {
      if (type == kFloat64)
        bits = std::bit_cast<uint64_t>(std::ldexp(bits * -0x1p-64, i % 300 - 170));
      if (fraction == 0) bits >>= random() % 64;
      bits = (bits & ~uint64_t{0} << random() % width) + random() % 3 - 1;
      if (type == kFloat64) bits ^= random() << 63;
    }
    if (fraction > 0 && (bits & magnitude) > infinity) bits = infinity | 1ULL << (fraction - 1);
    std::memcpy(view.bytes().data() + i * width / 8, &bits, width / 8);
  }
  return tensor;
}

TEST_P(GpuExecutorTest, CastsRoundAndSaturate) {
  // Each type is read and written at least once.
  const std::pair<ElementType, ElementType> pairs[] = {
      {kFloat32, kFloat16}, {kFloat16, kFloat64}, {kFloat64, kFloat32}, {kFloat64, kFloat16},
      {kFloat32, kUInt8},   {kFloat32, kInt32},   {kFloat64, kInt64},   {kFloat32, kUInt64},
      {kInt64, kFloat32},   {kUInt64, kFloat64},  {kInt32, kUInt16},    {kUInt32, kInt16},
      {kInt16, kInt8},      {kInt8, kUInt32},     {kUInt16, kFloat16},  {kFloat32, kBool}};
  for (const auto& [from, to] : pairs) {
    EXPECT_TRUE(MatchesCpu({Cast{to}}, {HardValues(from)})) << "to " << to;
  }
}

TEST_P(GpuExecutorTest, ScalingRoundsTwiceAndKeepsSubnormals) {
  const std::pair<float, float> factors[] = {{1.0F / 255, -0.485F}, {1, 0},      {-3e-5F, 1e-39F},
                                             {1e-41F, -0.0F},       {7e30F, -1}, {0.5F, -2e-38F}};
  for (const auto& [scale, bias] : factors) {
    for (const auto& [from, to] : {std::pair(kFloat32, kFloat32), std::pair(kFloat16, kInt8)}) {
      EXPECT_TRUE(MatchesCpu({Cast{to, {scale}, {bias}}}, {HardValues(from)}))
          << scale << ", " << bias;
    }
  }
}

TEST_P(GpuExecutorTest, AThousandRegionsAreOneDispatchAndNewShapesNoCompile) {
  int64_t compiled = 0;
  for (const int64_t spread : {11, 13}) {
    Regions slices = {.shape = {3000}};
    for (int64_t i = 0; i < 1000; ++i) {
      slices.regions.push_back({.size = {3}, .src = {i * i % 997 * spread}, .dst = {3 * i}});
    }
    compiled = gpu_->Stats().programs_compiled;
    const int64_t before = Dispatches();
    EXPECT_TRUE(MatchesCpu({slices}, {AnyBits(kUInt8, {1000 * spread})}));
    EXPECT_EQ(Dispatches() - before, 1);
  }
  EXPECT_EQ(gpu_->Stats().programs_compiled, compiled);
}

// Mesa's llvmpipe binds 128 MiB.
TEST_P(GpuExecutorTest, ATensorPastTheBindingLimitGoesInParts) {
  const Pad pad = {.pads = {0, 0, 0, 1 << 16}, .value = 7};
  EXPECT_TRUE(MatchesCpu({pad}, {AnyBits(kInt64, {300, 100})}));
}

TEST_P(GpuExecutorTest, AnIdentityOrAnEmptyResultTakesNoDispatch) {
  const int64_t before = Dispatches();
  EXPECT_TRUE(MatchesCpu({Flip{{0}}, Flip{{0}}}, {AnyBits(kInt16, {5, 7})}));
  EXPECT_TRUE(MatchesCpu({Slice{{2}, {2}}}, {AnyBits(kInt16, {5, 7})}));
  EXPECT_EQ(Dispatches(), before);
}

}  // namespace
}  // namespace weft::internal::raster
