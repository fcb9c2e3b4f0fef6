#include "weft/gpu/storage/raster_executor.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "weft/formats/memory/cpu_executor.h"
#include "weft/formats/raster/planner.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/formats/raster/testing/workloads.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal::raster {
namespace {

using enum ElementType;

// Compiling is most of the time that these tests take, so they share a device and its programs.
class GpuExecutorTest : public testing::TestWithParam<GpuApi> {
 protected:
  static void SetUpTestSuite() { gpu_ = *Gpu::Create({.program_cache = ""}); }
  static void TearDownTestSuite() { gpu_ = nullptr; }

  absl::StatusOr<std::string> DifferenceFromCpu(const std::vector<Op>& ops,
                                                const std::vector<Tensor>& inputs) {
    std::vector<Operand> operands;
    operands.reserve(inputs.size());
    for (const Tensor& input : inputs) operands.push_back({input.element_type(), input.shape()});
    WEFT_ASSIGN_OR_RETURN(const Plan plan, MakePlan(ops, operands, fusion_));
    const Placement where = where_.value_or(Place(GpuMemory::kBuffer, {}));
    WEFT_ASSIGN_OR_RETURN(
        const Tensor actual,
        GpuExecutor(std::make_shared<Plan>(plan), where, binding_limit_).Run(inputs));
    WEFT_RET_CHECK(actual.home() == where.With(where.layout.For(plan.type)));
    WEFT_ASSIGN_OR_RETURN(Tensor expected, RunOnCpu(plan, inputs));
    WEFT_ASSIGN_OR_RETURN(
        expected,
        expected.WithHome(Placement::Host().With({.half_precision = where.layout.half_precision})));
    return Difference(actual, expected) + DifferenceInSpareLanes(actual);
  }

  static std::string DifferenceInSpareLanes(const Tensor& tensor) {
    const Layout& layout = tensor.home().layout;
    if (layout.kind == Layout::Kind::kDense) return "";
    const std::shared_ptr<Storages> storages = Storages::Of(tensor.home());
    const Lease lease = storages->ReadInPlace(tensor).value();
    const auto wanted = tensor.Read<HostView>(layout).value();
    // The same memory, as a dense tensor of bytes.
    const auto raw = std::make_shared<DeviceAllocation>(MemoryOf(lease));
    Tensor bytes(kUInt8, {std::ssize(wanted.bytes())});
    raw->arrangement = Arrangement::Of(bytes.spec(), {}).value();
    bytes.Adopt(storages->At(GpuMemory::kBuffer), raw);
    if (!raw->textures.empty()) {
      raw->buffer =
          storages->device()->TakeBuffer(MemoryOf(lease).arrangement.footprint.bytes).value();
      WEFT_EXPECT_OK(
          storages->device()->CopyFromTextures(std::exchange(raw->textures, {}), *raw->buffer));
    }
    return std::ranges::equal(bytes.GetCpuReadView().bytes(), wanted.bytes())
               ? ""
               : "spare lanes differ";
  }

  static Placement Place(GpuMemory memory, const Layout& layout) {
    return gpu_->GetPlacement(GetParam(), memory).value().With(layout);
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
  Fusion fusion_ = Fusion::kOn;
  std::optional<Placement> where_;
};

INSTANTIATE_TEST_SUITE_P(BothApis, GpuExecutorTest, testing::Values(GpuApi::kGl, GpuApi::kCl),
                         [](const auto& info) { return info.param == GpuApi::kGl ? "Gl" : "Cl"; });

Tensor AnyBits(ElementType type, const Shape& shape) {
  return RandomTensor(type, shape, shape.num_elements(), Values::kAnyBits);
}

// Pass --gtest_random_seed with --gtest_shuffle for other cases than the usual ones.
uint64_t FirstSeed() {
  return GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * 1000 : 0;
}

bool Casts(const RandomCase& job) {
  return std::ranges::any_of(job.ops,
                             [](const Op& op) { return std::holds_alternative<Cast>(op); });
}

TEST_P(GpuExecutorTest, RandomChains) {
  int casts = 0;
  for (uint64_t seed = FirstSeed(); seed < FirstSeed() + 300; ++seed) {
    const RandomCase job = MakeRandomCase(seed, 20'000);
    if (Casts(job) && ++casts > 3) continue;  // Nearly every cast needs programs of its own.
    binding_limit_ = seed % 4 == 0 ? 2048 : INT64_MAX;
    fusion_ = seed % 3 == 0 ? Fusion::kOff : Fusion::kOn;
    ASSERT_TRUE(MatchesCpu(job.ops, job.inputs)) << "seed " << seed << ": " << job.ToString();
    ASSERT_EQ(Difference(RunOnCpu(MakePlan(job.ops, job.operands()).value(), job.inputs).value(),
                         job.expected),
              "");
  }
}

// Only large passes get the kernel that shuffles.
TEST_P(GpuExecutorTest, LargeRandomWorkloads) {
  for (uint64_t seed = FirstSeed(); seed < FirstSeed() + 45; ++seed) {
    const Workload work = RandomWorkload(seed, 2 << 20);
    EXPECT_TRUE(MatchesCpu(work.ops, RandomInputs(work))) << "seed " << seed << ": " << work.name;
  }
}

TEST_P(GpuExecutorTest, RandomChainsBetweenRandomLayouts) {
  int casts = 0;
  for (uint64_t seed = FirstSeed(); seed < FirstSeed() + 200; ++seed) {
    RandomCase job = MakeRandomCase(seed, 500);
    if (Casts(job) && ++casts > 6) continue;
    std::mt19937_64 random(seed);
    const auto place_for = [&](const Tensor& tensor) {
      const Layout layout = {.kind = static_cast<Layout::Kind>(random() % 6),
                             .axes = static_cast<Layout::Axes>(random() % 2),
                             .tile_x = 1 + static_cast<int64_t>(random() % 2),
                             .tile_y = 1 + static_cast<int64_t>(random() % 2),
                             .half_precision = Casts(job) && random() % 2 == 0};
      const bool as_texture = random() % 2 == 0 && FootprintOf(tensor.spec(), layout, 2048).ok();
      return Place(as_texture ? GpuMemory::kTexture : GpuMemory::kBuffer, layout);
    };
    for (Tensor& input : job.inputs) input = input.WithHome(place_for(input)).value();
    where_ = place_for(job.expected);
    fusion_ = seed % 3 == 0 ? Fusion::kOff : Fusion::kOn;
    ASSERT_TRUE(MatchesCpu(job.ops, job.inputs)) << "seed " << seed << ": " << job.ToString();
  }
}

TEST_P(GpuExecutorTest, PackedPicturesTakeOneDispatchForEachKindOfSliceAndNoTemporary) {
  for (const GpuMemory memory : {GpuMemory::kBuffer, GpuMemory::kTexture}) {
    for (const auto& [type, layout] :
         {std::pair(kUInt8, Layout{.kind = Layout::Kind::kAligned,
                                   .normalized = memory == GpuMemory::kTexture}),
          {kFloat32, {.kind = Layout::Kind::kNc4hw4, .half_precision = true}}}) {
      for (const int64_t channels : {1, 3, 4, 7}) {
        where_ = Place(memory, layout);
        const Tensor input = RandomTensor(type, {2, 5, 7, channels}, 1).WithHome(*where_).value();
        const std::vector<Op> ops = {Flip{{2}}, Slice{{1}, {4}, {1}}};
        const auto plan = std::make_shared<Plan>(MakePlan(ops, {{{type, input.shape()}}}).value());
        const int64_t before = Dispatches();
        WEFT_ASSERT_OK(GpuExecutor(plan, *where_).Run({&input, 1}));
        EXPECT_EQ(Dispatches() - before, channels == 7 ? 2 : 1) << type << channels;
        EXPECT_TRUE(MatchesCpu(ops, {input}));
      }
    }
  }
}

TEST_P(GpuExecutorTest, ChannelsAreWrittenWithTheirPadding) {
  for (const ElementType type : {kUInt8, kFloat32}) {
    const Pad opaque = {.pads = {0, 0, 0, 0, 0, 1}, .value = 255};
    EXPECT_TRUE(MatchesCpu({opaque}, {AnyBits(type, {4, 4, 3})}));
    EXPECT_TRUE(MatchesCpu({Flip{}, Pad{{1, 2, 0, 0, 1, 0}}, opaque}, {AnyBits(type, {5, 7, 3})}));
    EXPECT_TRUE(MatchesCpu({Slice{{1}, {4}, {2}}, opaque}, {AnyBits(type, {5, 7, 4})}));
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

TEST_P(GpuExecutorTest, AlignedTransposesOfEveryProportion) {
  for (const Shape& shape : {Shape{2, 1000, 8}, Shape{2, 8, 1000}, Shape{3, 24, 200}}) {
    EXPECT_TRUE(MatchesCpu({Transpose{{0, 2, 1}}}, {AnyBits(kFloat32, shape)}));
  }
  const Cast scale = {kFloat32, {1, 2, 3, 4, 5, 6, 7, 8}};
  EXPECT_TRUE(MatchesCpu({scale, Transpose{}}, {AnyBits(kInt32, {1000, 8})}));
}

TEST_P(GpuExecutorTest, LargeRegionsOfSeveralInputsShareADispatch) {
  std::vector<Tensor> inputs;
  for (const int64_t channels : {3, 9, 4, 5})
    inputs.push_back(AnyBits(kFloat32, {100'003, channels}));
  const int64_t before = Dispatches();
  EXPECT_TRUE(MatchesCpu({Concat{1}}, inputs));
  EXPECT_EQ(Dispatches() - before, 1);
  EXPECT_TRUE(MatchesCpu({Flip{{0}}, Pad{{1, 2, 3, 4}}}, {inputs[1]}));
  EXPECT_TRUE(MatchesCpu({Transpose{}}, {AnyBits(kFloat32, {3, 100'003})}));
  EXPECT_TRUE(MatchesCpu({Transpose{}}, {AnyBits(kUInt8, {400'000, 3})}));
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

TEST_P(GpuExecutorTest, EveryFloat16ScalesToTheRightByte) {
  for (const float scale : {255.0F, 1.0F, 4096.0F, 1e-3F, 1e5F}) {
    EXPECT_TRUE(MatchesCpu({Cast{kUInt8, {scale}}}, {HardValues(kFloat16)})) << scale;
  }
}

TEST_P(GpuExecutorTest, LargePicturesOfNarrowElementsAtOddPlaces) {
  for (const ElementType type : {kUInt8, kFloat16}) {
    const Tensor picture = AnyBits(type, {1103, 331, 3});
    EXPECT_TRUE(MatchesCpu({Transpose{{1, 0, 2}}}, {picture}));
    EXPECT_TRUE(MatchesCpu({Pad{.pads = {1, 1, 0, 1, 2, 0}, .value = 99}}, {picture}));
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
