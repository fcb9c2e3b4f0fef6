// A random test of fences, pools and failures, on simulated devices.

#ifndef WEFT_GPU_TESTING_ORDERING_MODEL_H_
#define WEFT_GPU_TESTING_ORDERING_MODEL_H_

#include <array>
#include <atomic>
#include <functional>
#include <memory>

#include "weft/formats/testing/tensors.h"
#include "weft/gpu/gpu_view.h"
#include "weft/gpu/storage/storages.h"
#include "weft/gpu/testing/simulated_driver.h"

namespace weft::internal {

std::shared_ptr<Storages> Simulate(const Simulation& simulation, int64_t pinned_bytes = 1 << 20);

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
class OrderingModel {
 public:
  static constexpr int kBytes = 256;  // Exactly fills a dense texture.

  enum class Action { kRead, kUpdate, kWrite, kMove, kReplace };
  // Opens a tensor for the action at one more place, and calls `use` on its bytes, then or later.
  using Outsider =
      std::function<absl::Status(Action, Tensor&, std::function<void(const std::byte*)> use)>;

  explicit OrderingModel(const Simulation& simulation)
      : devices{Simulate(simulation), Simulate(simulation, 3 * kBytes)}, seed_(simulation.seed) {}

  void Run(int threads, int steps);

  const std::array<std::shared_ptr<Storages>, 2> devices;
  Outsider outsider;  // If set, it takes a third of the turns.
  std::atomic<int> checks = 0;
  std::atomic<int> stale = 0;
  std::atomic<int> failures = 0;

 private:
  struct Handle {
    Tensor tensor = TensorOf(std::vector<uint8_t>(kBytes, 0));
    uint8_t value = 0;
  };
  enum class Side { kHost, kDevice, kOutside };

  void Work(uint64_t seed, int steps);
  // After a failure, `own` still holds its value.
  absl::Status Act(Action action, Handle& own, const Context& context, Side side, uint8_t next);

  const uint64_t seed_;
  Mutex mutex_;
  Handle shared_[3] ABSL_GUARDED_BY(mutex_);
};

}  // namespace weft::internal

#endif  // WEFT_GPU_TESTING_ORDERING_MODEL_H_
