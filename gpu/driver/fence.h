// What orders work on one piece of memory between queues, and between a queue and the host.

#ifndef WEFT_GPU_DRIVER_FENCE_H_
#define WEFT_GPU_DRIVER_FENCE_H_

#include <cstdint>
#include <memory>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "weft/formats/storage.h"
#include "weft/framework/mutex.h"
#include "weft/gpu/driver/descriptor.h"

namespace weft::internal {

// Never reused within a process.
enum class QueueId : uint64_t { kNone };
QueueId NewQueueId();

// A point in a queue. Thread-safe, and needs no context.
class Fence {
 public:
  explicit Fence(QueueId queue) : queue_(queue) {}
  virtual ~Fence() = default;

  QueueId queue() const { return queue_; }
  // Never waits, and so may learn of it late.
  virtual bool Passed() const = 0;
  // Passed, but up to date. Only within a Queue::Run of the same driver.
  virtual bool Poll() const { return Passed(); }
  // Fails if the work did, or else if the wait did: then the fence has not been passed.
  virtual absl::Status Wait() const = 0;
  // Null unless it comes from outside the driver.
  virtual const Descriptor* sync_file() const { return nullptr; }

 private:
  const QueueId queue_;
};
using FencePtr = std::shared_ptr<const Fence>;

// A fence from another driver or process, whose descriptor becomes readable when it is passed.
FencePtr FenceOfSyncFile(Descriptor file);

// Memory that queues use. It has a fence for its last write, and one for each queue that has read
// it since. They stay with it in a pool, so its next user is ordered too. Thread-safe.
class Fenced {
 public:
  using Fences = absl::InlinedVector<FencePtr, 3>;

  virtual ~Fenced() = default;

  // What an access must come after. Fails for a read if the last write went wrong.
  absl::StatusOr<Fences> FencesBefore(Access access) const;
  // For an access that has come after those. An error stands for a fence that could not be made.
  void Record(Access access, const absl::StatusOr<FencePtr>& fence) const;
  // The same for an access from outside the driver. With no file, it is over.
  void RecordSyncFile(Access access, Descriptor file) const;

  // For an access by the CPU, or before the memory is given up.
  absl::Status WaitOnHost(Access access) const;
  // Whether a write from `queue` would have to wait for another queue.
  bool IsBusy(QueueId queue = QueueId::kNone) const;

 private:
  mutable Mutex mutex_;
  mutable absl::StatusOr<FencePtr> write_ ABSL_GUARDED_BY(mutex_) = FencePtr();
  mutable Fences reads_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_FENCE_H_
