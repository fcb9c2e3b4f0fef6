// Compiles networks, runs them on each API, and compares them with the plain loops.
// $WEFT_NETWORK_ROUNDS tries more seeds.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>

#include "weft/framework/support/value_or_throw.h"
#include "weft/gpu/gpu.h"
#include "weft/models/gpu/compiled_network.h"
#include "weft/models/gpu/fuse.h"
#include "weft/models/gpu/generate.h"
#include "weft/models/gpu/random_network.h"
#include "weft/models/gpu/schedule.h"
#include "weft/models/gpu/tiling.h"
#include "weft/models/network/evaluate.h"

namespace weft::internal::network {
namespace {

using enum Function;
using testing::ElementsAre;
using testing::HasSubstr;
using Step = ValueId (RandomNetwork::*)(ValueId);

constexpr Step kPictureSteps[] = {&RandomNetwork::FullConv, &RandomNetwork::DepthwiseConv,
                                  &RandomNetwork::GroupedConv, &RandomNetwork::AnyPool,
                                  &RandomNetwork::AnyResize};
constexpr Step kOtherSteps[] = {&RandomNetwork::AnyReduce,    &RandomNetwork::AnyReshape,
                                &RandomNetwork::AnyTranspose, &RandomNetwork::AnyGather,
                                &RandomNetwork::AnyPad,       &RandomNetwork::AnyConcat,
                                &RandomNetwork::AnyMap};
constexpr Window kSame3x3 = {Sweep{.size = 3, .before = 1, .after = 1},
                             Sweep{.size = 3, .before = 1, .after = 1}};
constexpr Window kHalving = {Sweep{.size = 2, .stride = 2}, Sweep{.size = 2, .stride = 2}};

int Rounds() {
  const char* const rounds = std::getenv("WEFT_NETWORK_ROUNDS");
  return rounds != nullptr ? std::stoi(rounds) : 1;
}

std::vector<std::string> DispatchNames(const KernelPlan& plan) {
  std::vector<std::string> names;
  for (const Dispatch& dispatch : ValueOrThrow(Generate(plan)).dispatches) {
    names.push_back(dispatch.name);
  }
  return names;
}

class Compiler : public testing::TestWithParam<GpuApi> {
 protected:
  // Software compilers are slow, and quicker on loops that are not unrolled.
  Target SmallTarget(RandomNetwork& random) const {
    Target target = TargetOf(*storages_->device());
    target.group_size = 32 << random.Between(0, 2);
    target.group_vectors = 1024;
    target.unrolled_reads = random.Between(0, 2) == 0 ? 16 : 4;
    return target;
  }

  // Every plan must give the same result, not only the quickest. So this stores a value with a
  // chance of `stored_percent`, else fuses it if it can, and takes any tiling.
  KernelPlan AnyPlan(RandomNetwork& random, int stored_percent) const {
    Target target = SmallTarget(random);
    target.dispatch_microseconds = 1e9;
    KernelPlan plan = Fuse(random.network, target);
    for (KernelPlan::Use& use : plan.uses) {
      use.is_stored |= use.reads.slice > 40 || random.Between(0, 99) < stored_percent;
    }
    EXPECT_EQ(Schedule(plan), absl::OkStatus());
    for (Stage& stage : plan.stages) {
      int seen = 0;
      ForEachTiling(plan, stage.value, [&](const Choice& choice) {
        const Tiling& tiling = choice.tiling;
        if (tiling.pixels.each < 8 && random.Between(0, seen++) == 0) stage.tiling = tiling;
      });
    }
    return plan;
  }

  std::vector<Tensor> ExpectPlainResults(RandomNetwork& random, const KernelPlan& plan) {
    std::vector<std::vector<float>> elements;
    std::vector<Tensor> inputs;
    for (const ValueId input : random.network.inputs) {
      const Extents& extents = random.network[input].extents;
      std::ranges::copy(
          elements.emplace_back(random.Floats(Product(extents), -2, 2)),
          inputs.emplace_back(ElementType::kFloat32, extents).GetCpuWriteView().buffer<float>());
    }
    const auto compiled = ValueOrThrow(CompiledNetwork::CreateIfGroupsFit(plan, storages_));
    std::vector<Tensor> outputs = ValueOrThrow(compiled->Run(inputs));
    const std::vector<std::vector<float>> expected = Evaluate(random.network, elements);
    EXPECT_EQ(outputs.size(), expected.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      EXPECT_EQ(outputs[i].shape(), Shape(random.network.outputs[i].shape));
      const auto view = outputs[i].GetCpuReadView();
      float scale = 1;
      for (const float element : expected[i]) scale = std::max(scale, std::abs(element));
      const auto is_close = [&](float a, float b) { return std::abs(a - b) <= 5e-5f * scale; };
      const auto [got, wanted] =
          std::ranges::mismatch(view.elements<float>(), expected[i], is_close);
      EXPECT_EQ(wanted, expected[i].end())
          << "output " << i << " has " << *got << ", not " << *wanted << ", at "
          << wanted - expected[i].begin() << ", from "
          << testing::PrintToString(DispatchNames(plan));
    }
    return outputs;
  }

  // With the plan that a large GPU would get. Returns its dispatches.
  std::vector<std::string> ExpectPlainResults(RandomNetwork& random) {
    Target target = TargetOf(*storages_->device());
    target.compute_units = 128;
    const KernelPlan plan = ValueOrThrow(MakePlan(random.network, target));
    ExpectPlainResults(random, plan);
    return DispatchNames(plan);
  }

  // Five at a time, which share dispatches.
  void TestAlone(Step step, bool takes_picture, uint32_t first_seed) {
    for (uint32_t seed = first_seed; seed < first_seed + Rounds(); ++seed) {
      SCOPED_TRACE(seed);
      RandomNetwork random(seed);
      for (int i = 0; i < 5; ++i) {
        const ValueId x = random.Input(takes_picture ? random.Picture() : random.AnyExtents());
        random.Output((random.*step)(random.Poisoned(x)));
      }
      ExpectPlainResults(random, AnyPlan(random, 0));
    }
  }

  const std::shared_ptr<Gpu> gpu_ =
      ValueOrThrow(Gpu::Create({.api = GetParam(), .program_cache = ""}));
  const std::shared_ptr<Storages> storages_ = Storages::Of(ValueOrThrow(gpu_->GetPlacement()));
};

TEST_P(Compiler, RunsEveryFunction) {
  RandomNetwork random(1);
  const ValueId x = random.Input({3, 41});
  const ValueId positive = random.Apply(kExp, {x});
  const ValueId whole = random.Apply(kRound, {x});
  const ValueId other = random.Constant({3, 41}, 0.5, 2);
  std::vector<ValueId> results;
  for (const FunctionDefinition& definition : FunctionDefinitions()) {
    const Function function = definition.function;
    const bool needs_positive =
        function == kLog || function == kSqrt || function == kRsqrt || function == kPower;
    std::vector<ValueId> inputs = {needs_positive ? positive : x, other, positive};
    if (function == kEqual) inputs = {whole, random.Apply(kFloor, {x})};
    inputs.resize(definition.inputs);
    results.push_back(random.Apply(function, inputs));
  }
  results.push_back(random.Apply(kPower, {x, random.Apply(kCeil, {other})}));
  for (const float power : {0.0f, 0.05f}) {
    const ValueId exponent = random.Constant({1, 1}, power, power);
    results.push_back(random.Apply(kPower, {random.Apply(kRelu, {x}), exponent}));
  }
  const ValueId huge = random.Apply(kMultiply, {x, random.Constant({1, 1}, 300, 300)});
  for (const Function function : {kSigmoid, kTanh, kErf}) {
    results.push_back(random.Apply(function, {huge}));
  }
  for (const ValueId result : results) random.Output(result);
  ExpectPlainResults(random);
}

TEST_P(Compiler, RunsEachOperationOnPictures) {
  for (uint32_t seed = 1000; const Step step : kPictureSteps) TestAlone(step, true, seed += 1000);
}

TEST_P(Compiler, RunsEachOperationOnAnyRank) {
  for (uint32_t seed = 10'000; const Step step : kOtherSteps) TestAlone(step, false, seed += 1000);
}

TEST_P(Compiler, RunsConvolutionsInAnyTiling) {
  for (int seed = 0; seed < 2 * Rounds(); ++seed) {
    SCOPED_TRACE(seed);
    RandomNetwork random(seed);
    Extents picture = random.Picture();
    picture.back() += 4 * random.Between(4, 20);
    const ValueId x = random.Poisoned(random.Input(picture));
    for (int i = 0; i < 5; ++i) random.Output(random.AnyMap(random.FullConv(x)));
    ExpectPlainResults(random, AnyPlan(random, 0));
  }
}

TEST_P(Compiler, RunsRandomNetworksHoweverTheyAreFused) {
  for (int seed = 0; seed < 4 * Rounds(); ++seed) {
    SCOPED_TRACE(seed);
    RandomNetwork random(seed);
    std::vector<ValueId> values = {random.Poisoned(random.Input(random.Picture()))};
    for (int i = 0; i < 8; ++i) {
      const ValueId x = values[std::max(0, i - random.Between(0, 4) / 3)];
      const Extents extents = random.network[x].extents;
      Step step = kOtherSteps[random.Between(0, std::size(kOtherSteps) - 1)];
      if (extents.size() == 4 && random.Between(0, 2) > 0)
        step = kPictureSteps[random.Between(0, std::size(kPictureSteps) - 1)];
      if (Product(extents) > 20'000) step = &RandomNetwork::AnyReduce;
      const ValueId y = (random.*step)(x);
      values.push_back(random.Between(0, 1) ? random.AnyMap(y) : y);
    }
    for (const int i : {8, 7, random.Between(0, 8)}) random.Output(values[i]);
    ExpectPlainResults(random, AnyPlan(random, seed % 2 * 40));
  }
}

TEST_P(Compiler, BreaksTiesBetweenTheLargestElementsOfAWindow) {
  RandomNetwork random(1);
  const ValueId ties = random.Apply(kRound, {random.Input({1, 7, 9, 6})});
  for (const Window& window : {kHalving, kSame3x3, random.WindowFor(ties)}) {
    random.Output(random.Add(Pool{Pool::Kind::kArgMax, window}, {ties}));
  }
  ExpectPlainResults(random);
}

TEST_P(Compiler, KeepsAnInfinityWithinItsGroup) {
  RandomNetwork random(1);
  for (const auto& [inputs, outputs] : {std::pair(1, 2), {3, 3}, {5, 2}, {4, 4}, {6, 8}}) {
    const int64_t channels = 3 * inputs;
    std::vector<float> offsets(channels);
    offsets[inputs] = INFINITY;  // In the second of three groups.
    const ValueId x = random.Apply(
        kAdd, {random.Input({1, 2, 3, channels}),
               ValueOrThrow(random.network.AddConstant({1, 1, 1, channels}, offsets))});
    const ValueId y = random.Convolve(x, 3 * outputs, {}, 3);
    std::vector<int32_t> others;
    for (int channel = 0; channel < 3 * outputs; ++channel) {
      if (channel / outputs != 1) others.push_back(channel);
    }
    random.Output(random.Add(Gather{3, others}, {y}));
  }
  ExpectPlainResults(random, AnyPlan(random, 100));
}

TEST_P(Compiler, RunsTheOperationsOfAttention) {
  for (int seed = 0; seed < Rounds(); ++seed) {
    RandomNetwork random(seed);
    const ValueId features = random.Input({1, 12, 14, random.Between(1, 9)});
    const ValueId points =
        random.Apply(kAdd, {random.Input({1, 9, 3}), random.Constant({1, 9, 3}, 1, 11)});
    const ValueId matrix =
        random.Add(RegionMatrix{2, 7, 0.3f, {0, 2, 3, 7, 8}, {1.5f, 1.2f}, {6, 5}}, {points});
    random.Output(matrix);
    random.Output(random.Add(SampleRegion{6, 5}, {features, matrix}));
    for (const int64_t axes : {2, 3, 6}) {
      random.Output(random.Add(MapPoints(), {random.Input({1, 5, axes}), matrix}));
    }
    ExpectPlainResults(random);
  }
}

TEST_P(Compiler, FusesAWholeSeparableBlock) {
  RandomNetwork random(1);
  const ValueId x = random.Input({1, 16, 16, 24});
  const Sweep halving = {.size = 3, .stride = 2, .after = 1};
  const ValueId main = random.Convolve(random.Convolve(x, 24, {halving, halving}, 24), 30);
  const ValueId side =
      random.Add(Pad{3, 0, 6}, {random.Add(Pool{Pool::Kind::kMax, kHalving}, {x})});
  random.Output(
      random.Apply(kPrelu, {random.Apply(kAdd, {side, main}), random.Constant({1, 1, 1, 30})}));
  EXPECT_THAT(ExpectPlainResults(random),
              ElementsAre("depthwise3x3+conv1x1+pool+pad+add+prelu [1, 8, 8, 30]"));
}

TEST_P(Compiler, GivesRepeatedLayersOneKernel) {
  RandomNetwork random(1);
  const ValueId slopes = random.Constant({1, 1, 1, 10});  // Some layers share these.
  ValueId x = random.Input({1, 9, 9, 10});
  for (int layer = 0; layer < 5; ++layer) {
    const ValueId sum = random.Apply(kAdd, {x, random.Convolve(x, 10, kSame3x3)});
    x = random.Apply(kPrelu, {sum, layer % 2 == 0 ? slopes : random.Constant({1, 1, 1, 10})});
  }
  random.Output(x);
  const KernelPlan plan = ValueOrThrow(MakePlan(random.network, TargetOf(*storages_->device())));
  ExpectPlainResults(random, plan);
  std::vector<int> kernels;
  for (const Dispatch& dispatch : ValueOrThrow(Generate(plan)).dispatches) {
    kernels.push_back(dispatch.kernel);
  }
  ASSERT_EQ(kernels.size(), 5);
  // The first reads the input, and the last writes the result.
  EXPECT_EQ(std::ranges::count(kernels, kernels[1]), 3);
}

TEST_P(Compiler, KeepsOneCopyOfALargeConstantThatManyLayersRead) {
  RandomNetwork random(1);
  const Extents picture = {1, 40, 40, 4};
  const ValueId shared = random.Constant(picture);
  ValueId x = random.Input(picture);
  for (int layer = 0; layer < 4; ++layer) {
    x = random.Apply(kAdd, {random.Convolve(x, 4, kSame3x3), shared});
  }
  random.Output(x);
  const KernelPlan plan = ValueOrThrow(MakePlan(random.network, TargetOf(*storages_->device())));
  ExpectPlainResults(random, plan);
  EXPECT_LT(ValueOrThrow(Generate(plan)).weights.size(), 2 * Product(picture));
}

TEST_P(Compiler, FusesSqueezeAndExcite) {
  RandomNetwork random(1);
  const ValueId x = random.Input({1, 24, 24, 16});
  const ValueId mean = random.Add(Reduce{Reduce::Kind::kMean, 1, 2}, {x});
  const ValueId squeezed = random.Apply(kRelu, {random.Convolve(mean, 8)});
  const ValueId gate = random.Apply(kSigmoid, {random.Convolve(squeezed, 16)});
  random.Output(random.Convolve(random.Apply(kMultiply, {x, gate}), 12));
  EXPECT_LE(ExpectPlainResults(random).size(), 3);
}

TEST_P(Compiler, WritesHeadsStraightIntoTheirOutputInOneDispatch) {
  RandomNetwork random(1);
  const ValueId x = random.Input({1, 5, 5, 8});
  const ValueId few = random.Add(Reshape{{1, 50, 3}}, {random.Convolve(x, 6)});
  const ValueId many = random.Add(Reshape{{1, 125, 3}}, {random.Convolve(x, 15)});
  random.Output(random.Add(Concat{1}, {few, many}));
  EXPECT_THAT(ExpectPlainResults(random),
              ElementsAre("conv1x1 [1, 5, 5, 6] and conv1x1 [1, 5, 5, 15]"));
}

TEST_P(Compiler, GivesOutputsThatAreInputsConstantsOrEachOther) {
  RandomNetwork random(1);
  const ValueId x = random.Input({2, 7});
  random.Input({3});
  const ValueId y = random.Apply(kRelu, {x});
  for (const ValueId output : {x, random.Constant({5}), y, y}) random.Output(output);
  random.network.outputs.push_back({random.Add(Reduce{Reduce::Kind::kSum, 0, 1}, {y}), {}});
  ExpectPlainResults(random);
}

TEST_P(Compiler, BringsAllOutputsBackInOneTransferAndAlsoKeepsThemOnTheDevice) {
  RandomNetwork random(1);
  const ValueId x = random.Input({1, 101});
  for (const Function function : {kRelu, kNegate, kAbs}) random.Output(random.Apply(function, {x}));
  const std::vector<Tensor> outputs =
      ExpectPlainResults(random, ValueOrThrow(MakePlan(random.network, {})));
  const std::vector<GpuStats::Transfer> transfers = gpu_->Stats().transfers;
  ASSERT_EQ(transfers.size(), 2);
  EXPECT_EQ(transfers[1].to, "HOST");
  EXPECT_EQ(transfers[1].count, 1);

  RandomNetwork next(2);
  next.Output(next.Apply(kNegate, {next.Input({1, 101})}));
  const auto negate = ValueOrThrow(CompiledNetwork::Create(next.network, storages_));
  const Tensor negated = ValueOrThrow(negate->Run({&outputs[2], 1}))[0];
  EXPECT_EQ(gpu_->Stats().transfers[0].count, 1);
  EXPECT_TRUE(std::ranges::equal(negated.GetCpuReadView().elements<float>(),
                                 outputs[2].GetCpuReadView().elements<float>(), {}, std::negate()));
}

INSTANTIATE_TEST_SUITE_P(Models, Compiler, testing::Values(GpuApi::kGl, GpuApi::kCl),
                         [](const auto& api) { return api.param == GpuApi::kGl ? "Gl" : "Cl"; });

TEST(KernelPlan, KeepsWithinWhatPhonesPromise) {
  RandomNetwork random(1);
  ValueId x = random.Input({1, 56, 56, 3});
  for (const int64_t channels : {64, 2048, 7, 512}) {
    x = random.Convolve(x, channels, channels == 7 ? kSame3x3 : Window());
    random.Output(random.Add(Reduce{Reduce::Kind::kMax, 1, 2}, {x}));
  }
  const KernelPlan plan = ValueOrThrow(MakePlan(random.network, {}));
  for (const Stage& stage : plan.stages) EXPECT_LE(stage.tiling.items(), 128);
  for (const KernelText& kernel : ValueOrThrow(Generate(plan)).kernels) {
    EXPECT_LE(kernel.objects.size(), 4);
    EXPECT_LE(kernel.group_vectors * 16, 16 << 10);
  }
}

TEST(KernelPlan, KeepsTheKernelsOfAWideConcatSmall) {
  RandomNetwork random(1);
  const ValueId x = random.Input({5, 3});
  std::vector<ValueId> parts(150);
  for (ValueId& part : parts) part = random.Apply(kMultiply, {x, random.Constant({1, 3})});
  const ValueId joined = random.Add(Concat{1}, parts);
  random.Output(joined);
  const KernelPlan plan = ValueOrThrow(MakePlan(random.network, {}));
  for (const Stage& stage : plan.stages) EXPECT_LE(BestTiling(plan, stage.value).item_reads, 210);

  const std::vector<float> elements = random.Floats(15);
  const std::vector<float> result = Evaluate(random.network, {&elements, 1})[0];
  for (int i = 0; i < 5 * 450; ++i) {
    const Value& factors = random.network[random.network[parts[i % 450 / 3]].inputs[1]];
    ASSERT_EQ(result[i], elements[i / 450 * 3 + i % 3] * (*factors.elements)[i % 3]) << i;
  }
}

TEST(KernelPlan, ReusesTheArena) {
  RandomNetwork random(1);
  ValueId x = random.Input({1, 32, 32, 64});
  for (int i = 0; i < 20; ++i) x = random.Convolve(x, 64, kSame3x3);
  random.Output(x);
  EXPECT_EQ(ValueOrThrow(MakePlan(random.network, {})).arena_vectors, 2 * 32 * 32 * 16);
}

TEST(KernelPlan, RefusesWhatTheTargetCannotHold) {
  RandomNetwork random(1);
  random.Output(random.Convolve(random.Input({1, 1, 1, 256}), 256));
  EXPECT_THAT(MakePlan(random.network, {.buffer_bytes = 512}).status().ToString(),
              HasSubstr("a buffer of 1024 bytes"));
  EXPECT_THAT(MakePlan(random.network, {.loop_turns = 2}).status().ToString(),
              HasSubstr("a longer loop"));
  const KernelPlan plan = ValueOrThrow(MakePlan(random.network, {.buffer_bytes = 4096}));
  EXPECT_THAT(Generate(plan).status().ToString(), HasSubstr("its weights are over"));
}

}  // namespace
}  // namespace weft::internal::network
