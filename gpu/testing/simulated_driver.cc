#include "weft/gpu/testing/simulated_driver.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <list>
#include <mutex>
#include <random>
#include <vector>

#include "weft/framework/mutex.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

using Bytes = std::shared_ptr<std::byte[]>;
using Signal = std::shared_ptr<bool>;

struct Command {
  std::function<void()> run;
  Signal awaited;
};
using Commands = std::deque<Command>;

class Machine {
 public:
  explicit Machine(const Simulation& simulation) : options(simulation), random_(simulation.seed) {}

  Commands& AddQueue() {
    const MutexLock lock(mutex_);
    return queues_.emplace_back();
  }

  void Push(Commands& queue, Command command) {
    const MutexLock lock(mutex_);
    queue.push_back(std::move(command));
    if (random_() % 4 == 0) Step();
  }

  bool Reached(const Signal& signal, bool wait) {
    const MutexLock lock(mutex_);
    while (wait && !*signal) Step();
    return *signal;
  }

  absl::Status MayFail() {
    if (options.fail_every == 0 || ++calls_ % options.fail_every != 0) return absl::OkStatus();
    return ResourceExhausted() << "on cue";
  }

  const Simulation options;

 private:
  void Step() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    Commands& queue = *std::next(queues_.begin(), random_() % queues_.size());
    if (queue.empty() || (queue.front().awaited != nullptr && !*queue.front().awaited)) return;
    if (queue.front().run) queue.front().run();
    queue.pop_front();
  }

  Mutex mutex_;
  std::minstd_rand random_ ABSL_GUARDED_BY(mutex_);
  std::list<Commands> queues_ ABSL_GUARDED_BY(mutex_);
  std::atomic<int> calls_ = 0;
};

struct SimulatedFence final : Fence {
  SimulatedFence(QueueId queue, std::shared_ptr<Machine> machine)
      : Fence(queue), machine(std::move(machine)) {}

  bool Passed() const override { return machine->Reached(signal, /*wait=*/false); }
  absl::Status Wait() const override {
    machine->Reached(signal, /*wait=*/!machine->options.skips_host_waits);
    return absl::OkStatus();
  }

  const std::shared_ptr<Machine> machine;
  const Signal signal = std::make_shared<bool>();
};

// Queued commands keep the bytes, as a real driver's do.
struct Memory {
  explicit Memory(int64_t size) : bytes(new std::byte[size]) {
    std::fill_n(bytes.get(), size, std::byte{0xee});
  }
  explicit Memory(Bytes imported) : bytes(std::move(imported)) {}

  const Bytes bytes;
};

struct SimulatedBuffer final : Buffer, Memory {
  using Memory::Memory;
};

struct SimulatedTexture final : Texture, Memory {
  explicit SimulatedTexture(const TextureFormat& format)
      : Texture(format), Memory(format.bytes()) {}
};

struct SimulatedPinned final : PinnedMemory, Memory {
  using Memory::Memory;

  std::byte* data() const override { return bytes.get() + offset(); }
  int64_t offset() const { return Misalignment(bytes.get()); }
};

Bytes BytesOf(const Fenced& memory) { return dynamic_cast<const Memory&>(memory).bytes; }

std::function<void()> Move(const Fenced& from, int64_t from_offset, const Fenced& to,
                           int64_t to_offset, int64_t size) {
  return [source = BytesOf(from), target = BytesOf(to), from_offset, to_offset, size] {
    std::memcpy(target.get() + to_offset, source.get() + from_offset, size);
  };
}

class SimulatedQueue final : public Queue {
 public:
  explicit SimulatedQueue(std::shared_ptr<Machine> machine)
      : machine_(std::move(machine)), commands_(machine_->AddQueue()) {}

  absl::Status Run(absl::FunctionRef<absl::Status()> task) override {
    const std::lock_guard lock(running_);
    return task();
  }

  absl::Status Upload(const PinnedMemory& from, const Buffer& to, int64_t offset,
                      int64_t bytes) override {
    return Push(Move(from, static_cast<const SimulatedPinned&>(from).offset(), to, offset, bytes));
  }
  absl::Status Download(const Buffer& from, int64_t offset, const PinnedMemory& to,
                        int64_t bytes) override {
    return Push(Move(from, offset, to, static_cast<const SimulatedPinned&>(to).offset(), bytes));
  }
  absl::Status Exchange(const Transfer& up, const Transfer& down) override {
    if (machine_->options.on_exchange) machine_->options.on_exchange();
    return Queue::Exchange(up, down);
  }
  absl::Status Copy(const Buffer& from, const Buffer& to, int64_t bytes) override {
    return Push(Move(from, 0, to, 0, bytes));
  }
  absl::Status CopyToTexture(const Buffer& from, int64_t offset, const Texture& to) override {
    AddKernel(Move(from, offset, to, 0, to.format.bytes()));
    return machine_->MayFail();
  }
  absl::Status CopyFromTexture(const Texture& from, const Buffer& to, int64_t offset) override {
    AddKernel(Move(from, 0, to, offset, from.format.bytes()));
    return machine_->MayFail();
  }
  absl::Status Dispatch(std::span<const Launch> /*launches*/) override { return Unimplemented(); }

  void Barrier() override {
    if (machine_->options.skips_barriers) return;
    for (auto& kernel : std::exchange(kernels_, {})) machine_->Push(commands_, {std::move(kernel)});
  }

  void AddKernel(std::function<void()> kernel) { kernels_.push_back(std::move(kernel)); }

 private:
  absl::Status Await(const Fence& fence) override {
    if (machine_->options.skips_waits) return absl::OkStatus();
    machine_->Push(commands_, {.awaited = static_cast<const SimulatedFence&>(fence).signal});
    return absl::OkStatus();
  }

  absl::StatusOr<FencePtr> InsertFence() override {
    auto fence = std::make_shared<SimulatedFence>(id(), machine_);
    machine_->Push(commands_, {[signal = fence->signal] { *signal = true; }});
    return fence;
  }

  absl::Status Push(std::function<void()> move) {
    WEFT_RETURN_IF_ERROR(machine_->MayFail());
    machine_->Push(commands_, {std::move(move)});
    return absl::OkStatus();
  }

  const std::shared_ptr<Machine> machine_;
  Commands& commands_;
  std::recursive_mutex running_;  // Serialises the tasks of Run, which may nest.
  std::vector<std::function<void()>> kernels_;
};

class SimulatedDriver final : public Driver {
 public:
  SimulatedDriver(const Simulation& simulation, DeviceInfo info)
      : machine_(std::make_shared<Machine>(simulation)) {
    info_ = std::move(info);
    limits_ = {1 << 30, 1 << 30, 4096, 256};
    limits_.queues_overlap = simulation.queues_overlap;
  }

  absl::StatusOr<std::shared_ptr<Queue>> NewQueue() override {
    return std::make_shared<SimulatedQueue>(machine_);
  }
  absl::StatusOr<std::unique_ptr<Buffer>> NewBuffer(int64_t bytes,
                                                    const void* /*initial*/) override {
    WEFT_RETURN_IF_ERROR(machine_->MayFail());
    return std::make_unique<SimulatedBuffer>(bytes);
  }
  absl::StatusOr<std::unique_ptr<Texture>> NewTexture(const TextureFormat& format) override {
    WEFT_RETURN_IF_ERROR(machine_->MayFail());
    return std::make_unique<SimulatedTexture>(format);
  }
  absl::StatusOr<std::unique_ptr<PinnedMemory>> NewPinned(int64_t bytes) override {
    WEFT_RETURN_IF_ERROR(machine_->MayFail());
    return std::make_unique<SimulatedPinned>(bytes + HostAllocation::kAlignment);
  }
  absl::StatusOr<std::unique_ptr<Buffer>> ImportBuffer(const ExternalMemory& memory) override {
    const auto& map = machine_->options.map_hardware_buffer;
    if (map == nullptr) return Driver::ImportBuffer(memory);
    WEFT_RETURN_IF_ERROR(machine_->MayFail());
    return std::make_unique<SimulatedBuffer>(Bytes(memory.owner, map(memory.hardware_buffer)));
  }
  absl::StatusOr<std::unique_ptr<Program>> Compile(const std::string& /*source*/,
                                                   int /*group_size*/, Queue& /*queue*/) override {
    return Unimplemented() << "a simulated driver compiles nothing";
  }

 private:
  const std::shared_ptr<Machine> machine_;
};

}  // namespace

std::unique_ptr<Driver> NewSimulatedDriver(const Simulation& simulation, DeviceInfo info) {
  return std::make_unique<SimulatedDriver>(simulation, std::move(info));
}

void QueueKernel(Queue& queue, const Fenced& memory, std::function<void(std::byte*)> kernel) {
  static_cast<SimulatedQueue&>(queue).AddKernel(
      [bytes = BytesOf(memory), kernel = std::move(kernel)] { kernel(bytes.get()); });
}

}  // namespace weft::internal
