#include "weft/gpu/driver/fence.h"

#include <algorithm>
#include <atomic>

#include "weft/framework/status.h"

namespace weft::internal {

QueueId NewQueueId() {
  static std::atomic<uint64_t> made = 0;
  return QueueId{++made};
}

absl::StatusOr<Fenced::Fences> Fenced::FencesBefore(Access access) const {
  const MutexLock lock(mutex_);
  if (access == Access::kRead) WEFT_RETURN_IF_ERROR(write_.status()) << "the last write failed";
  Fences fences = access == Access::kWrite ? reads_ : Fences();
  if (write_.ok() && *write_ != nullptr) fences.push_back(*write_);
  return fences;
}

void Fenced::Record(Access access, const absl::StatusOr<FencePtr>& fence) const {
  const MutexLock lock(mutex_);
  if (access == Access::kWrite) {
    if (fence.ok()) reads_.clear();
    // The next writer must still come after the work that went wrong.
    if (!fence.ok() && write_.ok() && *write_ != nullptr) reads_.push_back(*write_);
    write_ = fence;
  } else if (fence.ok()) {
    // Queues may come and go without end while a tensor is only read.
    const bool is_crowded = reads_.size() > 8;
    const bool may_poll = (*fence)->sync_file() == nullptr;  // Only a queue records the others.
    const auto is_redundant = [&](const FencePtr& earlier) {
      return earlier->queue() == (*fence)->queue() ||
             (is_crowded && (may_poll ? earlier->Poll() : earlier->Passed()));
    };
    reads_.erase(std::remove_if(reads_.begin(), reads_.end(), is_redundant), reads_.end());
    reads_.push_back(*fence);
  }
}

void Fenced::RecordSyncFile(Access access, Descriptor file) const {
  if (file) Record(access, FenceOfSyncFile(std::move(file)));
}

absl::Status Fenced::WaitOnHost(Access access) const {
  WEFT_ASSIGN_OR_RETURN(const Fences fences, FencesBefore(access));
  absl::Status status;
  for (const FencePtr& fence : fences) status.Update(fence->Wait());
  if (access == Access::kRead) return status;
  if (!std::ranges::all_of(fences, &Fence::Passed)) WEFT_RETURN_IF_ERROR(status);
  Record(access, FencePtr());  // Earlier work is over, and its failure no longer matters.
  return absl::OkStatus();
}

bool Fenced::IsBusy(QueueId queue) const {
  return std::ranges::any_of(*FencesBefore(Access::kWrite), [queue](const FencePtr& fence) {
    return fence->queue() != queue && !fence->Passed();
  });
}

}  // namespace weft::internal
