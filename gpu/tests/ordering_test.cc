// Fences, pools and failures, on simulated devices.

#include <atomic>
#include <future>

#include "weft/formats/testing/tensors.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/driver/device_choice.h"
#include "weft/gpu/testing/ordering_model.h"

namespace weft::internal {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr int kBytes = OrderingModel::kBytes;

TEST(OrderingTest, EveryReadSeesTheLastWrite) {
  std::atomic<int> exchanges = 0;
  for (uint64_t seed = 1; seed <= 24; ++seed) {
    const int fail_every = seed % 3 == 0 ? 0 : static_cast<int>(seed) + 2;
    OrderingModel model({.seed = seed,
                         .fail_every = fail_every,
                         .queues_overlap = seed % 4 < 2,
                         .on_exchange = [&] { ++exchanges; }});
    model.Run(/*threads=*/seed % 2 == 0 ? 1 : 4, /*steps=*/1500);
    EXPECT_EQ(model.stale, 0) << "seed " << seed;
    EXPECT_GT(model.checks, 200) << "seed " << seed;
    EXPECT_EQ(model.failures > 0, fail_every > 0) << "seed " << seed;
  }
  EXPECT_GT(exchanges, 0);
}

TEST(OrderingTest, TheModelNoticesAMissingWaitOrBarrier) {
  for (const Simulation& faulty :
       {Simulation{.skips_waits = true}, Simulation{.skips_barriers = true},
        Simulation{.skips_host_waits = true}}) {
    OrderingModel model(faulty);
    model.Run(/*threads=*/1, /*steps=*/1500);
    EXPECT_GT(model.stale, 0);
  }
}

TEST(OrderingTest, MovesDoNotWaitForTheDevice) {
  const auto storages = Simulate({});
  const Placement place = storages->At(GpuMemory::kBuffer);
  Tensor tensor = ValueOrThrow(Tensor::CreateFor(place, ElementType::kUInt8, {kBytes}));
  tensor.GetCpuWriteView();
  const Context context(storages, GpuMemory::kBuffer);
  std::atomic<bool> has_run = false;
  ValueOrThrow(tensor.Update<KernelView>(context)).Launch(context, [&](std::byte*) {
    has_run = true;
  });
  const Tensor on_its_way = ValueOrThrow(tensor.WithHome(Placement::Host()));
  EXPECT_FALSE(has_run);
  on_its_way.GetCpuReadView();
  EXPECT_TRUE(has_run);
}

TEST(OrderingTest, WithOneQueueStreamingFramesShareCommandsAndLoneOnesDoNotWait) {
  int exchanges = 0;
  const Placement place = Simulate({.queues_overlap = false, .on_exchange = [&] { ++exchanges; }})
                              ->At(GpuMemory::kBuffer);
  const auto start_round_trip = [&](int seed) {
    return ValueOrThrow(
        OnlyAt(place, TensorOf(RandomBytes(kBytes, seed))).WithHome(Placement::Host()));
  };
  for (int i = 0; i < 10; ++i) EXPECT_EQ(ReadBytes(start_round_trip(i)), RandomBytes(kBytes, i));
  EXPECT_EQ(exchanges, 0);

  std::vector<Tensor> frames(10);
  for (int i = 0; i < 10; ++i) frames[i] = start_round_trip(i);
  for (int i = 0; i < 10; ++i) EXPECT_EQ(ReadBytes(frames[i]), RandomBytes(kBytes, i));
  EXPECT_GT(exchanges, 3);
}

TEST(OrderingTest, TheHostCannotRunAheadWithoutBound) {
  const auto storages = Simulate({});
  const Tensor tensor = TensorOf(RandomBytes(kBytes, 1));
  for (int i = 0; i < 1000; ++i) OnlyAt(storages->At(GpuMemory::kBuffer), tensor);
  GpuStats stats;
  storages->AddStatsTo(stats);
  EXPECT_LE(stats.allocations, 2 * Pool<Buffer>::kMaxBusy);
}

TEST(OrderingTest, WrappedMemoryIsReleasedAfterItsLastReader) {
  const auto storages = Simulate({});
  const Context producer(storages, GpuMemory::kBuffer);
  const Context consumer(storages, GpuMemory::kBuffer);
  const auto fill = [&](DeviceAllocation& allocation) {
    allocation.buffer = ValueOrThrow(storages->device()->driver().NewBuffer(kBytes, nullptr));
    QueueKernel(*producer.queue.queue, *allocation.buffer,
                [](std::byte* to) { *to = std::byte{7}; });
    return absl::OkStatus();
  };
  std::atomic<std::byte> seen{};
  std::promise<std::byte> seen_at_release;
  ValueOrThrow(
      ValueOrThrow(producer.queue.Wrap(GpuMemory::kBuffer, ElementType::kUInt8, {kBytes},
                                       {.release = [&] { seen_at_release.set_value(seen); }}, fill))
          .Read<KernelView>(consumer))
      .Launch(consumer, [&](const std::byte* from) { seen = *from; });
  EXPECT_EQ(seen_at_release.get_future().get(), std::byte{7});
}

TEST(DeviceChoiceTest, ChoosesByIndexOrPrefersHardware) {
  const auto candidate = [](int index, const char* name, bool software) {
    return DriverCandidate{name, [=]() -> absl::StatusOr<std::unique_ptr<Driver>> {
                             return NewSimulatedDriver({},
                                                       {GpuApi::kGl, index, name, "", software});
                           }};
  };
  const DriverCandidate candidates[] = {candidate(0, "soft", true), candidate(1, "hard", false)};
  EXPECT_EQ(ValueOrThrow(OpenOne(GpuApi::kGl, candidates, {}))->info().name, "hard");
  EXPECT_EQ(ValueOrThrow(OpenOne(GpuApi::kGl, candidates, 0))->info().name, "soft");
  EXPECT_EQ(ValueOrThrow(OpenOne(GpuApi::kGl, candidates, 1))->info().name, "hard");
  EXPECT_THAT(OpenOne(GpuApi::kGl, candidates, 7),
              StatusIs(absl::StatusCode::kNotFound,
                       AllOf(HasSubstr("0: soft (software)"), HasSubstr("1: hard"))));
}

}  // namespace
}  // namespace weft::internal
