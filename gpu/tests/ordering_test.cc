// Fences, pools and failures, on simulated devices.

#include <atomic>
#include <future>
#include <mutex>
#include <random>
#include <thread>

#include "weft/formats/testing/tensors.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/driver/device_choice.h"
#include "weft/gpu/gpu_view.h"
#include "weft/gpu/storage/storages.h"
#include "weft/gpu/testing/simulated_driver.h"

namespace weft::internal {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr int kBytes = 256;  // Exactly fills a dense texture.

std::shared_ptr<Storages> Simulate(const Simulation& simulation, int64_t pinned_bytes = 1 << 20) {
  return std::make_shared<Storages>(
      ValueOrThrow(Device::Open(NewSimulatedDriver(simulation), {.pinned_bytes = pinned_bytes})));
}

// One of the application's contexts, and the kind of memory that it wants.
struct Context {
  Context(const std::shared_ptr<Storages>& storages, GpuMemory memory)
      : queue{storages, ValueOrThrow(storages->device()->driver().NewQueue())}, memory(memory) {}

  const OuterQueue& outer() const { return queue; }
  Placement place() const { return queue.storages->At(memory, Layout()); }

  OuterQueue queue;
  GpuMemory memory;
};

struct KernelView : GpuView {
  using Reader = Opened<KernelView, Access::kRead>;
  using Writer = Opened<KernelView, Access::kWrite>;
  static Placement Locate(const Context& context) { return context.place(); }

  void Launch(const Context& context, std::function<void(std::byte*)> kernel) const {
    QueueKernel(*context.queue.queue, *allocation().Uses(Access::kRead)[0].memory,
                std::move(kernel));
  }
};

// Threads pass tensors to one another, and read and write them on the host and in contexts of two
// devices. Every byte of a tensor is one value, which each use checks when it really runs.
class Model {
 public:
  explicit Model(const Simulation& simulation)
      : seed_(simulation.seed), devices_{Simulate(simulation), Simulate(simulation, 3 * kBytes)} {}

  void Run(int threads, int steps) {
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (int i = 0; i < threads; ++i)
      running.emplace_back([=, this] { Work(seed_ * 100 + i, steps); });
  }

  std::atomic<int> checks = 0;
  std::atomic<int> stale = 0;
  std::atomic<int> failures = 0;

 private:
  struct Handle {
    Tensor tensor = TensorOf(std::vector<uint8_t>(kBytes, 0));
    uint8_t value = 0;
  };
  enum class Action { kRead, kUpdate, kWrite, kMove, kReplace };

  void Work(uint64_t seed, int steps) {
    std::minstd_rand random(seed + 1);
    std::vector<Context> contexts;
    for (const auto& device : devices_) {
      for (const GpuMemory memory : {GpuMemory::kBuffer, GpuMemory::kBuffer, GpuMemory::kTexture}) {
        contexts.emplace_back(device, memory);
      }
    }
    Handle own;
    while (steps-- > 0) {
      if (random() % 4 == 0) {
        const std::lock_guard lock(mutex_);
        Handle& other = shared_[random() % std::size(shared_)];
        random() % 3 == 0 ? void(own = other) : std::swap(own, other);
      }
      const Context& context = contexts[random() % contexts.size()];
      const auto action = static_cast<Action>(random() % 5);
      const absl::Status status = Act(action, own, context, random() % 3 == 0, random() % 200);
      EXPECT_TRUE(status.ok() || absl::IsResourceExhausted(status)) << status;
      failures += !status.ok();
    }
    for (const Context& context : contexts) {
      WEFT_EXPECT_OK(ValueOrThrow(context.queue.queue->Submit({}, absl::OkStatus))->Wait());
    }
  }

  // After a failure, `own` still holds its value.
  absl::Status Act(Action action, Handle& own, const Context& context, bool on_host, uint8_t next) {
    if (action == Action::kMove) {
      return own.tensor.WithHome(on_host ? Placement::Host() : context.place()).status();
    }
    Tensor fresh = ValueOrThrow(Tensor::CreateFor(context.place(), ElementType::kUInt8, {kBytes}));
    Tensor& tensor = action == Action::kReplace ? fresh : own.tensor;
    const auto use = [=, this, expected = std::byte{own.value}](const std::byte* bytes) {
      if (action == Action::kRead || action == Action::kUpdate) {
        ++checks;
        stale += std::count(bytes, bytes + kBytes, expected) != kBytes;
      }
      if (action != Action::kRead)
        std::fill_n(const_cast<std::byte*>(bytes), kBytes, std::byte{next});
    };
    const auto with = [&](auto view) -> absl::Status {
      WEFT_RETURN_IF_ERROR(view.status());
      if constexpr (requires { view->bytes(); }) {
        use(view->bytes().data());
      } else {
        view->Launch(context, use);
      }
      return absl::OkStatus();
    };
    if (action == Action::kRead) {
      return on_host ? with(tensor.Read<HostView>()) : with(tensor.Read<KernelView>(context));
    }
    if (action == Action::kUpdate) {
      WEFT_RETURN_IF_ERROR(on_host ? with(tensor.Update<HostView>())
                                   : with(tensor.Update<KernelView>(context)));
    } else {
      WEFT_RETURN_IF_ERROR(on_host ? with(tensor.Write<HostView>())
                                   : with(tensor.Write<KernelView>(context)));
    }
    own = {tensor, next};
    return absl::OkStatus();
  }

  const uint64_t seed_;
  const std::shared_ptr<Storages> devices_[2];
  std::mutex mutex_;
  Handle shared_[3];
};

TEST(OrderingTest, EveryReadSeesTheLastWrite) {
  std::atomic<int> exchanges = 0;
  for (uint64_t seed = 1; seed <= 24; ++seed) {
    const int fail_every = seed % 3 == 0 ? 0 : static_cast<int>(seed) + 2;
    Model model({.seed = seed,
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
    Model model(faulty);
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
