#include "weft/gpu/device/command_list.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "weft/framework/status.h"
#include "weft/framework/tracing/tracer.h"

namespace weft::internal {

void CommandList::Record(Command command) {
  const MutexLock lock(running_);
  for (const Operand& operand : command.operands) {
    const auto known = std::ranges::find(slots_in_use_, operand.slot, &Operand::slot);
    if (known == slots_in_use_.end()) {
      slots_in_use_.push_back(operand);
    } else if (operand.access == Access::kWrite) {
      known->access = Access::kWrite;
    }
  }
  Launch& launch = launches_.emplace_back();
  launch.program = command.program.get();
  launch.bindings.resize(command.operands.size());
  launch.parameters.assign(command.parameters.begin(), command.parameters.end());
  launch.groups = command.groups;
  launch.entry = command.entry;
  launch.waits = command.waits;
  commands_.push_back(std::move(command));
}

absl::Status CommandList::Run(std::span<const Surface> slots) {
  const MutexLock lock(running_);
  if (!Tracer::Current()) return Submit(slots, 0, commands_.size(), 1, nullptr);
  for (size_t i = 0; i < commands_.size(); ++i) {
    WEFT_RETURN_IF_ERROR(Submit(slots, i, i + 1, 1, commands_[i].name.c_str()));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::chrono::nanoseconds>> CommandList::Time(
    std::span<const Surface> slots) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kLongEnough(500);  // To hide the wait for the fence.
  const MutexLock lock(running_);
  WEFT_RETURN_IF_ERROR(device_->WaitUntilIdle());
  std::vector<std::chrono::nanoseconds> times(commands_.size());
  for (size_t i = 0; i < commands_.size(); ++i) {
    Launch& launch = launches_[i];
    launch.waits = true;  // For its own earlier runs.
    const absl::Cleanup restore = [&] { launch.waits = commands_[i].waits; };
    for (const int repeats : {1, 4, 16, 64, 256}) {
      const Clock::time_point start = Clock::now();
      WEFT_RETURN_IF_ERROR(Submit(slots, i, i + 1, repeats, nullptr));
      WEFT_RETURN_IF_ERROR(device_->WaitUntilIdle());
      times[i] = (Clock::now() - start) / repeats;
      if (times[i] * repeats >= kLongEnough) break;
    }
  }
  return times;
}

absl::Status CommandList::Submit(std::span<const Surface> slots, size_t first, size_t last,
                                 int repeats, const char* name) {
  absl::InlinedVector<Use, 8> uses;
  for (const auto& [slot, access] : slots_in_use_) {
    uses.push_back({slots[slot].buffer.get(), access});
  }
  for (size_t i = first; i < last; ++i) {
    std::ranges::transform(
        commands_[i].operands, launches_[i].bindings.begin(),
        [&](const Operand& operand) { return slots[operand.slot].binding(operand.access); });
  }
  const std::span launches = std::span(launches_).subspan(first, last - first);
  return device_->Submit(uses, std::ssize(launches) * repeats, {.name = name}, [&] {
    absl::Status status;
    for (int i = 0; i < repeats && status.ok(); ++i) status = device_->queue().Dispatch(launches);
    return status;
  });
}

}  // namespace weft::internal
