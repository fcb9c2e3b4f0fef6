#include <atomic>

#include "weft/framework/status.h"
#include "weft/gpu/driver.h"

namespace weft::internal {
namespace {

std::atomic<uint64_t> queues_made = 0;

}  // namespace

Queue::Queue() : id_(QueueId{++queues_made}) {}

absl::Status Queue::Order(std::span<const Use> uses) {
  return Run([&] { return AwaitConflicts(uses); });
}

absl::StatusOr<FencePtr> Queue::Submit(std::span<const Use> uses,
                                       absl::FunctionRef<absl::Status()> commands) {
  absl::StatusOr<FencePtr> fence;
  WEFT_RETURN_IF_ERROR(Run([&]() -> absl::Status {
    WEFT_RETURN_IF_ERROR(AwaitConflicts(uses));
    absl::Status status = commands();
    // Even after a failure, since some of the commands may be under way.
    fence = InsertFence();
    for (const Use& use : uses) use.memory->Record(use.access, fence);
    status.Update(fence.status());
    return status;
  }));
  return fence;
}

absl::Status Queue::FenceOuterCommands(std::span<const Use> uses) {
  const auto barrier = [this] {
    Barrier();
    return absl::OkStatus();
  };
  return Submit(uses, barrier).status();
}

absl::Status Queue::AwaitConflicts(std::span<const Use> uses) {
  for (const Use& use : uses) {
    WEFT_ASSIGN_OR_RETURN(const Fenced::Fences fences, use.memory->FencesBefore(use.access));
    for (const FencePtr& fence : fences) {
      if (fence->queue() != id_) WEFT_RETURN_IF_ERROR(Await(*fence));
    }
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
