// Launches that are recorded once and run many times.

#ifndef WEFT_GPU_DEVICE_COMMAND_LIST_H_
#define WEFT_GPU_DEVICE_COMMAND_LIST_H_

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "weft/framework/mutex.h"
#include "weft/gpu/device/device.h"

namespace weft::internal {

// A launch names its buffers by slot, and each run says which buffer is in each slot. A run has one
// fence and allocates nothing. Once it is recorded, the list is thread-safe.
class CommandList {
 public:
  struct Operand {
    int slot;
    Access access;
  };

  struct Command {
    std::string name;  // For traces.
    std::shared_ptr<const Program> program;
    int entry = 0;
    uint32_t groups = 1;
    std::vector<Operand> operands;  // One for each of the kernel's objects.
    std::vector<uint32_t> parameters;
    bool waits = true;  // For the commands before it.
  };

  explicit CommandList(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  void Record(Command command);
  std::span<const Command> commands() const { return commands_; }

  // Does not wait for the device. In a traced run each command has a fence and a span of its own.
  absl::Status Run(std::span<const Surface> slots);

  // The device's time for each command, found by repeating it. What the commands write is spoilt.
  absl::StatusOr<std::vector<std::chrono::nanoseconds>> Time(std::span<const Surface> slots);

 private:
  // Queues commands `first` to `last`, with the latter left out, `repeats` times over.
  absl::Status Submit(std::span<const Surface> slots, size_t first, size_t last, int repeats,
                      const char* name) ABSL_EXCLUSIVE_LOCKS_REQUIRED(running_);

  const std::shared_ptr<Device> device_;
  std::vector<Command> commands_;
  std::vector<Operand> slots_in_use_;
  Mutex running_;  // Held for a whole run, since runs share the buffers between their commands.
  std::vector<Launch> launches_ ABSL_GUARDED_BY(running_);  // One for each command.
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DEVICE_COMMAND_LIST_H_
