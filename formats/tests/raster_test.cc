#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <thread>

#include "hwy/targets.h"
#include "weft/formats/memory/cpu_executor.h"
#include "weft/formats/raster/cpu_pass.h"
#include "weft/formats/raster/planner.h"
#include "weft/formats/raster/region.h"
#include "weft/formats/raster/testing/naive.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/formats/raster/testing/workloads.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/framework/threads/workers.h"

namespace weft::internal::raster {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using enum ElementType;
using Ops = std::vector<Op>;

constexpr int64_t kEnd = std::numeric_limits<int64_t>::max();
constexpr auto kReflect = Pad::Mode::kReflect;

Plan PlanFor(const Ops& ops, const Shape& shape, ElementType type = kUInt8) {
  return MakePlan(ops, std::vector<Operand>{{type, shape}}).value();
}

// What plan.h promises executors, given the number of elements in each input.
void ExpectSound(const Pass& pass, const std::vector<Operand>& inputs) {
  std::vector<int> writes(pass.shape.num_elements());
  const int64_t entries = pass.conversion ? std::ssize(pass.conversion->scale) : 0;
  const auto within = [](Range range, int64_t size) { return range.min >= 0 && range.max < size; };
  for (const Region& region : pass.regions) {
    ASSERT_TRUE(within(RangeOf(region, &Index::dst), writes.size()));
    ASSERT_TRUE(within(RangeOf(region, &Index::table), std::max<int64_t>(entries, 1)));
    ASSERT_TRUE(region.is_fill() ||
                within(RangeOf(region, &Index::src), inputs[region.input].shape.num_elements()));

    Region merged = region;
    MergeLoops(merged);
    ASSERT_TRUE(merged.loops == region.loops);
    int64_t last = -1;
    bool nested = true;
    ForEachStep(region.offset, region.loops, [&](Index at) {
      nested &= std::exchange(last, at.dst) < at.dst;
      ++writes[at.dst];
    });
    ASSERT_TRUE(nested);
  }
  ASSERT_EQ(std::ranges::count(writes, 1), std::ssize(writes));
}

void ExpectRight(const RandomCase& test, Fusion fusion = Fusion::kOn) {
  SCOPED_TRACE(test.ToString());
  std::vector<Operand> operands = test.operands();
  WEFT_ASSERT_OK_AND_ASSIGN(const Plan plan, MakePlan(test.ops, operands, fusion));
  for (const Pass& pass : plan.passes) {
    ASSERT_NO_FATAL_FAILURE(ExpectSound(pass, operands));
    operands = {{pass.type, pass.shape}};
  }
  for (const int shares : {0, 2, 3}) {
    WEFT_ASSERT_OK_AND_ASSIGN(const Tensor result, RunOnCpu(plan, test.inputs, shares));
    ASSERT_EQ(Difference(result, test.expected), "") << shares << " shares";
  }
}

void ExpectRight(const Ops& ops, const Tensor& input) {
  ExpectRight({ops, {input}, RunNaively(ops, {input})});
}

template <typename T>
Tensor TensorOf(ElementType type, const Shape& shape, const std::vector<T>& values) {
  Tensor tensor(type, shape);
  std::ranges::copy(values, tensor.GetCpuWriteView().buffer<T>());
  return tensor;
}

template <typename T>
std::vector<T> Result(const Ops& ops, const Tensor& input) {
  const Plan plan = PlanFor(ops, input.shape(), input.element_type());
  const auto view = RunOnCpu(plan, {&input, 1}).value().GetCpuReadView();
  return {view.elements<T>().begin(), view.elements<T>().end()};
}

// Runs with each instruction set that the machine has.
class ExecutorTest : public ::testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::DisableTargets(GetParam()); }
  void TearDown() override { hwy::DisableTargets(0); }
};

INSTANTIATE_TEST_SUITE_P(Without, ExecutorTest,
                         ::testing::Values(0, HWY_AVX3_DL, HWY_AVX3_DL | HWY_AVX2));

TEST_P(ExecutorTest, RandomChainsMatchTheNaiveLoopFusedOrNot) {
  for (int i = 0; i < 2000 && !HasFailure(); ++i) {
    const uint64_t seed = GetParam() * 1'000'000 + i;
    SCOPED_TRACE(seed);
    const RandomCase test = MakeRandomCase(seed, i % 40 == 0 ? 50'000 : i % 2 == 0 ? 2000 : 100);
    ExpectRight(test);
    ExpectRight(test, Fusion::kOff);
  }
}

TEST_P(ExecutorTest, RandomWorkloadsMatchTheNaiveLoop) {
  for (int i = 0; i < 450 && !HasFailure(); ++i) {
    const Workload work =
        RandomWorkload(GetParam() * 1000 + i, i % 7 == 0 ? 150'000 : 3000 << i % 4);
    SCOPED_TRACE(work.name);
    const std::vector<Tensor> inputs = RandomInputs(work);
    ExpectRight({work.ops, inputs, RunNaively(work.ops, inputs)});
  }
}

TEST_P(ExecutorTest, TransposesOfEveryWidthOfItemAndSmallExtent) {
  for (const int64_t item : {1, 2, 3, 4, 5, 7, 8, 12, 20, 33, 100, 128}) {
    for (const int64_t side : {2, 4, 5, 9, 16, 17, 70}) {
      const int64_t length = 40'000 / (item * side) + 1;
      ExpectRight({Transpose{{1, 0, 2}}, Flip{{side % 2}}},
                  RandomTensor(kUInt8, {side, length, item}, side));
      ExpectRight({Transpose{{1, 0, 2}}, Flip{{item % 2}}},
                  RandomTensor(kUInt8, {length, side, item}, side));
    }
  }
}

TEST_P(ExecutorTest, PicturesOfEveryWidthOfElementAndPixel) {
  const std::vector<Ops> chains = {
      {Transpose{{2, 0, 1}}},
      {Reshape{{-1, 11, 67}}, Transpose{{1, 2, 0}}},
      {Transpose{{1, 0, 2}}, Flip{{0}}},
      {Flip{{1}}},
      {Flip{{2}}},
      {Slice{{1}, {kEnd}, {2}}, Transpose{{2, 0, 1}}},
      {Slice{{0, 0}, {kEnd, kEnd}, {}, {2, 2}}},
      {Pad{{0, 90, 0, 0, 2, 1}, Pad::Mode::kConstant, 7}},
      {Cast{kFloat32, {0.3F}, {1}}, Transpose{{2, 0, 1}}},
  };
  for (ElementType type : {kUInt8, kFloat16, kFloat32, kInt64}) {
    for (int channels = 1; channels <= 5; ++channels) {
      const Tensor input = RandomTensor(type, {11, 67, channels}, channels);
      for (const Ops& ops : chains) ExpectRight(ops, input);
    }
  }
}

TEST_P(ExecutorTest, ConcatsOfPlanesAndOfShortRows) {
  const std::vector<int64_t> widths[] = {{1, 1}, {1, 1, 1}, {1, 1, 1, 1}, {3, 1}, {16, 5, 40}};
  for (const ElementType type : {kUInt8, kFloat32}) {
    for (const auto& channels : widths) {
      RandomCase test = {{Concat{1}}};
      for (const int64_t width : channels)
        test.inputs.push_back(RandomTensor(type, {2503, width}, test.inputs.size()));
      test.expected = RunNaively(test.ops, test.inputs);
      ExpectRight(test);
    }
  }
}

TEST_P(ExecutorTest, InterleavedRegionsOfUnequalLength) {
  const Regions op = {{83}, 0, {{0, {42}, {}, {0, {2}}}, {0, {41}, {50}, {1, {2}}}}};
  ExpectRight({op}, RandomTensor(kFloat32, {99}, 1));
}

TEST_P(ExecutorTest, TransposesOfManyTiles) {
  for (ElementType type : {kUInt8, kFloat16, kFloat32, kInt64}) {
    ExpectRight({Transpose{}}, RandomTensor(type, {515, 259}, 1, Values::kAnyBits));
    ExpectRight({Transpose{}, Flip{}}, RandomTensor(type, {19, 2051}, 2, Values::kAnyBits));
  }
  // Large enough to bypass the cache, with rows that begin anywhere in a cache line.
  ExpectRight({Transpose{}}, RandomTensor(kInt64, {1027, 1024}, 3, Values::kAnyBits));
}

TEST_P(ExecutorTest, LargePermutationsWithShortAxesAtBothEnds) {
  for (ElementType type : {kUInt8, kFloat16, kFloat32}) {
    const auto check = [&](const Transpose& op, const Shape& shape) {
      ExpectRight({op}, RandomTensor(type, shape, 1, Values::kAnyBits));
    };
    check({{2, 1, 0}}, {11, 131, 97});
    check({{3, 1, 2, 0}}, {4, 18, 53, 41});
    check({{2, 1, 0, 3}}, {5, 119, 24, 7});
    check({{1, 3, 2, 4, 0}}, {3, 13, 14, 17, 14});
  }
}

TEST_P(ExecutorTest, CastsOfPicturesThatAreTurned) {
  const Cast cast = {kFloat16, {0.5F, 2, 3}, {1, 0, -1}};
  const Slice first_three = {{0}, {3}, {2}}, last_three = {{-3}, {kEnd}, {2}};
  const Transpose turn = {{1, 0, 2}}, turn_to_planes = {{2, 1, 0}};
  for (const ElementType type : {kUInt8, kInt16, kFloat32, kFloat64}) {
    for (const int64_t channels : {3, 4, 8}) {
      const Tensor input = RandomTensor(type, {173, 45, channels}, channels, Values::kFinite);
      ExpectRight({first_three, cast, turn, Flip{{1}}}, input);
      ExpectRight({last_three, Flip{{2}}, cast, turn, Flip{{0}}}, input);
      ExpectRight({last_three, cast, turn_to_planes, Flip{{1}}}, input);
    }
    ExpectRight({Transpose{}, Cast{kInt8, {2}}}, RandomTensor(type, {100, 90}, 1, Values::kFinite));
  }
}

// A page that cannot be read lies on either side of the input.
TEST_P(ExecutorTest, ReadsNothingOutsideItsInputs) {
  const int64_t page = sysconf(_SC_PAGESIZE), room = 256 * page;
  auto* const pages = static_cast<std::byte*>(
      mmap(nullptr, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, room, PROT_READ | PROT_WRITE), 0);
  for (int seed = 0; seed < 600; ++seed) {
    const Workload work = RandomWorkload(seed, 3000 << seed % 6);
    const Plan plan = MakePlan(work.ops, work.inputs).value();
    if (plan.passes.empty()) continue;
    const Pass& pass = plan.passes.front();
    std::vector<std::byte> output(pass.shape.num_elements() * ElementSize(pass.type));
    std::vector<const std::byte*> at_end;
    for (const auto& [type, shape] : work.inputs) {
      ASSERT_LE(shape.num_elements() * ElementSize(type), room);
      at_end.push_back(pages + page + room - shape.num_elements() * ElementSize(type));
    }
    RunOnCpu(pass, at_end, output.data());
    RunOnCpu(pass, std::vector<const std::byte*>(at_end.size(), pages + page), output.data());
  }
  munmap(pages, room + 2 * page);
}

TEST_P(ExecutorTest, CastsEveryTypeToEveryOtherAtTheExtremes) {
  std::vector<long double> values = {0,         -0.0L,           0.5,   1.5,
                                     2.5,       65519.99,        65520, 0x1p-25,
                                     0x1.8p-24, 0x1.002000001p0, 1e30,  INFINITY};
  for (int bits : {7, 8, 15, 16, 24, 31, 32, 53, 63, 64}) {
    for (long double off : {-1.0, -0.5, 0.0, 1.0}) values.push_back(std::ldexp(1.0L, bits) + off);
  }
  for (int from = 1; from <= static_cast<int>(kUInt64); ++from) {
    Tensor input(static_cast<ElementType>(from), {2 * std::ssize(values)});
    for (size_t i = 0; i < 2 * values.size(); ++i) {
      StoreNaively(i % 2 == 0 ? values[i / 2] : -values[i / 2], input.element_type(),
                   &input.GetCpuWriteView().bytes()[i * input.element_size()]);
    }
    for (int to = 1; to <= static_cast<int>(kUInt64); ++to) {
      ExpectRight({Cast{static_cast<ElementType>(to)}}, input);
      ExpectRight({Cast{static_cast<ElementType>(to), {1}}}, input);
    }
  }
}

TEST_P(ExecutorTest, CastRoundsToEvenSaturatesAndZeroesNan) {
  const Tensor input =
      TensorOf<float>(kFloat32, {9}, {0.5, 1.5, 2.5, -3, 300, NAN, 254.5, 1e20, NAN});
  EXPECT_THAT(Result<uint8_t>({Cast{kUInt8}}, input), ElementsAre(0, 2, 2, 0, 255, 0, 254, 255, 0));
}

TEST_P(ExecutorTest, CastRoundsTheProductBeforeAdding) {
  constexpr float kNearOne = 1 + 0x1p-12F;  // Its square is 1 + 2^-11, and 2^-24 that is lost.
  const Tensor input = TensorOf(kFloat32, {19}, std::vector(19, kNearOne));
  EXPECT_EQ(Result<float>({Cast{kFloat32, {kNearOne}, {-1}}}, input), std::vector(19, 0x1p-11F));
}

TEST(OpsTest, MeanWhatTheyDoInOnnx) {
  const Tensor row = TensorOf<uint8_t>(kUInt8, {3}, {1, 2, 3});
  const auto result = [&](const Op& op) { return Result<uint8_t>({op}, row); };
  EXPECT_THAT(result(Pad{{5, 1}, kReflect}), ElementsAre(2, 1, 2, 3, 2, 1, 2, 3, 2));
  EXPECT_THAT(result(Pad{{2, -1}, Pad::Mode::kEdge}), ElementsAre(1, 1, 1, 2));
  EXPECT_THAT(result(Pad{{-1, 1}, Pad::Mode::kConstant, 9}), ElementsAre(2, 3, 9));
  EXPECT_THAT(result(Slice{{-1}, {-kEnd - 1}, {}, {-1}}), ElementsAre(3, 2, 1));
  EXPECT_THAT(result(Slice{{kEnd}, {0}, {}, {-kEnd - 1}}), ElementsAre(3));
  EXPECT_THAT(result(Slice{{-9}, {9}, {}, {2}}), ElementsAre(1, 3));
  EXPECT_THAT(result(Slice{{2}, {1}}), IsEmpty());
  EXPECT_THAT(result(Regions{{5}, 7, {{0, {3}}, {0, {2}, {2, {0}}, {1, {2}}}}}),
              ElementsAre(1, 3, 3, 3, 7));
}

TEST(OpsTest, RearrangeReadsEinopsNotation) {
  const Tensor input = RandomTensor(kUInt8, {2, 1, 6, 4}, 1);
  const std::pair<Rearrange, Ops> cases[] = {
      {{"... rows cols->cols ... rows"}, {Transpose{{3, 0, 1, 2}}}},
      {{"n … -> (…) n"}, {Reshape{{2, 24}}, Transpose{}}},
      {{"n 1 h w ... -> n () (w 1 h) ... 1"}, {Transpose{{0, 1, 3, 2}}, Reshape{{2, 1, 24, 1}}}},
      {{"n c (h p_1) (w q) -> n (p_1 q c) h w", {{"p_1", 2}, {"w", 2}, {"n", 2}}},
       {SpaceToDepth{2}}},
  };
  for (const auto& [op, same] : cases) ExpectRight({{op}, {input}, RunNaively(same, {input})});
  EXPECT_EQ(PlanFor({Rearrange{"(a b) c -> a (c b)", {{"b", 3}}}}, {0, 5}).shape, Shape({0, 15}));
}

TEST(OpsTest, TakeMoreLoopsThanATensorHasAxes) {
  const Ops ops = {Rearrange{"(a b c d)(e f g h)(i j k l) -> (l a k b j c)(i d h e g f)",
                             {{"a", 2},
                              {"b", 2},
                              {"c", 2},
                              {"e", 2},
                              {"f", 2},
                              {"g", 2},
                              {"i", 2},
                              {"j", 2},
                              {"k", 2}}},
                   Cast{kFloat32}};
  EXPECT_THAT(PlanFor(ops, {16, 16, 16}).passes, SizeIs(1));
  ExpectRight(ops, RandomTensor(kUInt8, {16, 16, 16}, 1));
  ExpectRight({Tile{std::vector<int64_t>(8, 2)}},
              RandomTensor(kUInt8, {2, 2, 2, 2, 2, 2, 2, 2}, 1));
}

// Stands in for a graph's pool, and runs the shares last first.
struct BackwardWorkers final : Workers {
  std::chrono::nanoseconds WakeTime() const override { return {}; }
  int Size() const override { return 5; }
  void Share(int64_t count, Part part) override {
    shares += count;
    while (count > 0) part(--count);
  }

  int64_t shares = 0;
};

TEST(OpsTest, LargeCopiesAreSharedAmongWorkers) {
  Regions scattered{{1 << 19}, 3};
  for (int64_t i = 0; i < 500; ++i) scattered.regions.push_back({0, {i}, {i}, {i * 1000}});
  const Ops chains[] = {{Transpose{{2, 0, 1}}},
                        {Transpose{{1, 0, 2}}},
                        {Cast{kFloat32, {1, 2, 3}}},
                        {Pad{{1, 2, 0, 3, 4, 1}, kReflect}},
                        {scattered}};
  const Tensor input = RandomTensor(kInt64, {301, 499, 3}, 1);
  BackwardWorkers workers;
  std::jthread([&] {
    workers.Enlist();
    for (const Ops& ops : chains) ExpectRight(ops, input);
  }).join();
  EXPECT_GE(workers.shares, 3 * std::ssize(chains));
}

TEST(PlannerTest, RunsAChainAsOnePass) {
  const Ops ops = {
      Slice{{10, 20}, {-10, -20}}, Pad{{8, 8, 0, 8, 8, 0}, kReflect}, Flip{{1}},
      Pad{{4, 0, 0, 4, 0, 0}},     Cast{kFloat32, {1, 2, 3}, {-0.5}}, Reshape{{62, 2, 88, 2, 3}},
      Transpose{{4, 1, 3, 0, 2}}};
  EXPECT_THAT(PlanFor(ops, {120, 200, 3}).passes, SizeIs(1));
  ExpectRight(ops, RandomTensor(kUInt8, {120, 200, 3}, 1));
}

TEST(PlannerTest, TakesTwoPassesWhereTheMapsDoNotCompose) {
  EXPECT_THAT(PlanFor({Transpose{}, Reshape{{2003, 3001}}, Transpose{}}, {2003, 3001}).passes,
              SizeIs(2));
  EXPECT_THAT(PlanFor({Cast{kFloat16}, Cast{kInt32}}, {4}).passes, SizeIs(2));
  EXPECT_THAT(PlanFor({Cast{kFloat32}, Cast{kFloat32, {2}}, Cast{kFloat16}}, {4}).passes,
              SizeIs(1));
}

TEST(PlannerTest, IdentitiesShareTheirInput) {
  const Tensor input = RandomTensor(kFloat32, {4, 6}, 1);
  for (const Ops& ops : std::vector<Ops>{{},
                                         {Reshape{{-1, 2, 2}}},
                                         {Cast{kFloat32}},
                                         {Transpose{}, Transpose{}},
                                         {Pad{{1, 2, 3, 4}}, Slice{{1, 2}, {5, 8}}}}) {
    EXPECT_TRUE(RunOnCpu(PlanFor(ops, {4, 6}, kFloat32), {&input, 1})->SharesContentsWith(input));
  }
  EXPECT_THAT(PlanFor({Slice{{0}, {2}}}, {4, 6}).passes, SizeIs(1));
}

TEST(PlannerTest, ClassifiesAccessPatterns) {
  const auto pattern = [](const Op& op, const Shape& shape) {
    return PlanFor({op}, shape).passes.at(0).regions.at(0).pattern;
  };
  EXPECT_EQ(pattern(Slice{{1}, {5}}, {9, 9}), Pattern::kCopy);
  EXPECT_EQ(pattern(Flip{{0}}, {9, 9}), Pattern::kRows);
  EXPECT_EQ(pattern(Flip{{1}}, {9, 9, 3}), Pattern::kShuffle);
  EXPECT_EQ(pattern(Transpose{{2, 0, 1}}, {9, 9, 3}), Pattern::kShuffle);
  EXPECT_EQ(pattern(Transpose{}, {9, 9}), Pattern::kTranspose);
  EXPECT_EQ(pattern(Slice{{0}, {9}, {}, {2}}, {9}), Pattern::kGather);
  EXPECT_EQ(pattern(Pad{{1, 0}}, {9}), Pattern::kFill);
}

TEST(PlannerTest, KnowsWhetherChannelsSurvive) {
  const auto keeps = [](const Op& op) { return PlanFor({op}, {3, 3, 3}).keeps_channels; };
  EXPECT_TRUE(keeps(Transpose{{1, 0, 2}}));
  EXPECT_TRUE(keeps(Pad{{1, 1, 0, 1, 1, 0}}));
  EXPECT_TRUE(keeps(Cast{kFloat32}));
  EXPECT_TRUE(keeps(Rearrange{"h w c -> (w h) c"}));
  EXPECT_FALSE(keeps(Rearrange{"h w c -> h c w"}));
  EXPECT_FALSE(keeps(Tile{{1, 1, 2}}));
  EXPECT_FALSE(keeps(Transpose{}));
  EXPECT_FALSE(keeps(Flip{{-1}}));
  EXPECT_FALSE(keeps(Pad{{0, 0, -1, 0, 0, 1}}));
}

TEST(PlannerTest, SizeDoesNotAddRegions) {
  EXPECT_LE(PlanFor({Pad{{1 << 30, 1 << 30}, kReflect}}, {3}).passes.at(0).regions.size(), 9);
  const Regions sparse{{int64_t{1} << 40}, 0, {{0, {int64_t{1} << 38}, {0, {0}}, {1, {4}}}}};
  EXPECT_LE(PlanFor({sparse}, {1}).passes.at(0).regions.size(), 4);
}

TEST(PlannerTest, PaddingEveryAxisTakesMorePassesRatherThanEverMoreRegions) {
  const Ops ops = {Pad{std::vector<int64_t>(16, 8), kReflect}};
  const Plan plan = PlanFor(ops, {8, 8, 8, 8, 8, 8, 8, 8});
  for (const Pass& pass : plan.passes) EXPECT_LT(pass.regions.size(), 10'000);
}

TEST(PlannerTest, TakesAMillionOverlappingRegionsAndNoMore) {
  Regions op{{3 * kMaxRegions / 2 + 9}, 5};
  op.regions.reserve(kMaxRegions + 1);
  for (int64_t i = 0; i < kMaxRegions; ++i) op.regions.push_back({0, {2}, {i % 7}, {i * 3 / 2}});
  Ops ops(2, Flip{});
  ops[0] = std::move(op);
  ExpectRight(ops, RandomTensor(kUInt8, {8}, 1));
  std::get<Regions>(ops[0]).regions.emplace_back();
  EXPECT_THAT(CheckOps(ops), StatusIs(absl::StatusCode::kResourceExhausted, HasSubstr("1000000")));
}

TEST(PlannerTest, RefusesBadOpsWithoutAnyInput) {
  const auto region = [](Regions::Item item) { return Regions{{4, 8}, 0, {{}, std::move(item)}}; };
  const std::pair<Op, std::string> cases[] = {
      {Transpose{{0, 0}}, "(transpose): perm [0, 0] names axis 0 twice"},
      {Transpose{{0, 2}}, "perm [0, 2] is not an order of 2 axes"},
      {Reshape{{-1, -1}}, "(reshape): shape [-1, -1] may have one -1"},
      {Slice{{0}, {1, 2}}, "(slice): starts [0], ends [1, 2]"},
      {Slice{{0}, {1}, {}, {0}}, "a step of 0"},
      {Flip{{8}}, "(flip): axis 8"},
      {Pad{{1, 2, 3}}, "(pad): pads [1, 2, 3]"},
      {Pad{{kEnd, 0}}, "over the limit"},
      {Tile{{-1}}, "(tile): repeats"},
      {SpaceToDepth{}, "(space_to_depth): block is 0"},
      {DepthToSpace{kEnd}, "over the limit"},
      {Rearrange{"a b"}, "(rearrange): pattern \"a b\": it must have one ->"},
      {Rearrange{"a b -> a"}, "only one side has b"},
      {Rearrange{"a a -> a"}, "has a twice"},
      {Rearrange{"((a)) -> a"}, "not nest"},
      {Rearrange{"a -> (a"}, "left open"},
      {Rearrange{"a 2 -> a"}, "\"2\" is no name"},
      {Rearrange{"(a ...) -> a ..."}, "cannot be in parentheses"},
      {Rearrange{"(a b) -> a b"}, "all but one of (a b) need"},
      {Rearrange{"a -> a", {{"b", 2}}}, "no axis \"b\""},
      {Rearrange{"a -> a", {{"a", 0}}}, "cannot have size 0"},
      {Cast{}, "(cast): there is no type"},
      {Cast{kInt8, {1, 2}, {1, 2, 3}}, "scale has 2 values, but bias has 3"},
      {Regions{{kEnd, 2}}, "(regions): "},
      {region({0, {33}}),
       "region 1: size [33] with dst offset 0 and stride [1] reaches element 32"},
      {region({0, {2}, {}, {0, {-1}}}), "reaches element -1"},
      {region({0, {3}, {}, {0, {kEnd}}}), "overflows"},
      {region({0, {2}, {}, {0, {0}}}), "stride [0]: writes an element twice"},
      {region({0, {3, 4}, {}, {0, {6, 4}}}), "stride [6, 4]: writes an element twice"},
      {region({0, {2, 2}, {0, {1}}}), "size [2, 2] and stride [1] differ"},
      {region({0, {-2}}), "region 1: size"},
      {region({-1}), "no input -1"},
  };
  for (const auto& [op, message] : cases) {
    EXPECT_THAT(std::string(CheckOps(Ops{Flip{}, op}).message()),
                AllOf(HasSubstr("op 1 "), HasSubstr(message)));
  }
}

TEST(PlannerTest, RefusesInputsThatDoNotFit) {
  const Operand input{kUInt8, {2, 3}};
  const std::tuple<Op, std::vector<Operand>, std::string> cases[] = {
      {Transpose{{0}}, {input}, "perm [0] does not fit shape [2, 3]"},
      {Reshape{{4, -1}}, {input}, "[4, -1] cannot hold the 6 elements of [2, 3]"},
      {Slice{{0}, {1}, {2}}, {input}, "shape [2, 3] has no axis 2"},
      {Flip{{1, -1}}, {input}, "names axis 1 of [2, 3] twice"},
      {Flip{}, {input, input}, "takes one input, but there are 2"},
      {Concat{0}, {input, {kUInt8, {2, 4}}}, "input 0 is [2, 3] and input 1 is [2, 4]"},
      {Concat{0}, {input, {kUInt8, {2}}}, "input 1 is [2]"},
      {Concat{0}, {input, {kInt8, {2, 3}}}, "input 0 is uint8, but input 1 is int8"},
      {Tile{{2}}, {input}, "repeats [2] does not fit shape [2, 3]"},
      {SpaceToDepth{2}, {input}, "[2, 3] is not [N, C, H, W]"},
      {SpaceToDepth{2},
       {{kUInt8, {1, 4, 2, 3}}},
       "2x2 do not divide the height and width of NCHW [1, 4, 2, 3]"},
      {DepthToSpace{2}, {{kUInt8, {1, 6, 2, 2}}}, "do not divide the channels"},
      {Rearrange{"a -> a"}, {input}, "takes 1 axes, but the shape is [2, 3]"},
      {Rearrange{"a (b c) -> a b c", {{"b", 2}}},
       {input},
       "has extent 3, but (b c) takes a multiple of 2"},
      {Rearrange{"1 a -> a"}, {input}, "has extent 2, but () takes 1"},
      {Pad{{1, 1}}, {input}, "takes 4 values"},
      {Pad{{-2, 0, -1, 0}}, {input}, "crops more than all of axis 0"},
      {Pad{{1, 0}, kReflect}, {{kUInt8, {0}}}, "axis 0 of [0] is empty"},
      {Pad{{1 << 30, 1 << 30, 0, 0}}, {input}, "over the limit"},
      {Cast{kFloat32, {1, 2}}, {input}, "2 values, but axis -1 of [2, 3] has 3"},
      {Regions{{9}, 0, {{0, {7}}}}, {input}, "src offset 0 and stride [1] reaches element 6"},
      {Regions{{9}, 0, {{1, {1}}}}, {input}, "reads input 1, but the last input is 0"},
  };
  for (const auto& [op, inputs, message] : cases) {
    EXPECT_THAT(std::string(MakePlan({&op, 1}, inputs).status().message()),
                AllOf(HasSubstr("op 0 "), HasSubstr(message)));
  }
}

TEST(PlanCacheTest, KeepsThePlansUsedMostRecently) {
  PlanCache cache({Transpose{}});
  const auto get = [&](int64_t rows, ElementType type = kUInt8) {
    return cache.Get(std::vector<Operand>{{type, {rows, 2}}}).value();
  };
  const auto kept = get(100);
  const auto dropped = get(100, kInt32);
  EXPECT_EQ(dropped->type, kInt32);
  for (int rows = 0; rows < PlanCache::kCapacity; ++rows) {
    EXPECT_EQ(get(rows)->shape, Shape({2, rows}));
    EXPECT_EQ(get(100), kept);
  }
  EXPECT_NE(get(100, kInt32), dropped);
}

}  // namespace
}  // namespace weft::internal::raster
