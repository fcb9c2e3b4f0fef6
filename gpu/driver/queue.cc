#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "weft/framework/status.h"
#include "weft/gpu/driver/driver.h"
#include "weft/gpu/driver/stopwatch.h"

namespace weft::internal {

Queue::Queue() : id_(NewQueueId()) {}

Queue::~Queue() = default;

absl::Status Queue::Order(std::span<const Use> uses) {
  return Run([&] { return AwaitConflicts(uses).status(); });
}

absl::StatusOr<FencePtr> Queue::Submit(std::span<const Use> uses,
                                       absl::FunctionRef<absl::Status()> commands,
                                       const Activity& activity, Fencing fencing) {
  const Tracer& tracer = Tracer::Current();  // The caller's, since Run may change threads.
  absl::StatusOr<FencePtr> fence;
  WEFT_RETURN_IF_ERROR(Run([&]() -> absl::Status {
    WEFT_ASSIGN_OR_RETURN(Fenced::Fences awaited, AwaitConflicts(uses));
    std::function<void(FencePtr)> stop;
    if (tracer && activity.name != nullptr) {
      if (stopwatch_ == nullptr) stopwatch_ = std::make_unique<Stopwatch>();
      std::string detail = activity.name;
      if (activity.bytes > 0) absl::StrAppend(&detail, " of ", activity.bytes, " bytes");
      stop = stopwatch_->Start(tracer, activity.kind, std::move(detail), std::move(awaited));
    }
    const absl::Cleanup stopper = [&] {
      if (stop) stop(fence.value_or(nullptr));
    };
    absl::Status status = commands();
    // Even after a failure, since some of the commands may be under way.
    fence = fencing == Fencing::kShared && !stop ? PromiseFence() : InsertFence();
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

absl::StatusOr<Descriptor> Queue::HandOver(const Use& use) {
  WEFT_ASSIGN_OR_RETURN(const Fenced::Fences fences, use.memory->FencesBefore(use.access));
  Descriptor file;
  if (!std::ranges::all_of(fences, &Fence::Passed)) {
    WEFT_RETURN_IF_ERROR(Run([&]() -> absl::Status {
      WEFT_RETURN_IF_ERROR(AwaitConflicts({&use, 1}).status());
      file = InsertSyncFile();
      return absl::OkStatus();
    }));
  }
  if (!file) WEFT_RETURN_IF_ERROR(use.memory->WaitOnHost(use.access));
  return file;
}

absl::Status Queue::Exchange(const Transfer& up, const Transfer& down) {
  WEFT_RETURN_IF_ERROR(Download(down.device, 0, down.host, down.bytes));
  return Upload(up.host, up.device, 0, up.bytes);
}

absl::StatusOr<Fenced::Fences> Queue::AwaitConflicts(std::span<const Use> uses) {
  Fenced::Fences awaited;
  for (const Use& use : uses) {
    WEFT_ASSIGN_OR_RETURN(const Fenced::Fences fences, use.memory->FencesBefore(use.access));
    for (const FencePtr& fence : fences) {
      if (fence->queue() == id_) continue;
      awaited.push_back(fence);
      if (fence->sync_file() == nullptr) {
        WEFT_RETURN_IF_ERROR(Await(*fence));
      } else if (fence->Passed() || !AwaitSyncFile(*fence->sync_file())) {
        WEFT_RETURN_IF_ERROR(fence->Wait());
      }
    }
  }
  return awaited;
}

}  // namespace weft::internal
