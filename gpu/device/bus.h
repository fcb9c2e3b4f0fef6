// Keeps both directions of the bus between pinned memory and a device busy at once.

#ifndef WEFT_GPU_DEVICE_BUS_H_
#define WEFT_GPU_DEVICE_BUS_H_

#include <cstdint>
#include <deque>
#include <memory>

#include "absl/status/statusor.h"
#include "weft/framework/mutex.h"
#include "weft/gpu/driver/driver.h"

namespace weft::internal {

// A download that may not have been queued yet. Dropping it cancels it. Thread-safe.
class HeldDownload {
 public:
  HeldDownload(std::shared_ptr<Queue> queue, std::shared_ptr<Buffer> from,
               std::shared_ptr<PinnedMemory> to, int64_t bytes);

  // Afterwards the pinned memory's fence covers it.
  absl::Status Start();

 private:
  friend class Bus;

  // Null once it has started: a tensor that is left on the host keeps no context alive.
  std::shared_ptr<Queue> AwaitedQueue();
  void NoteStarted();

  const std::shared_ptr<PinnedMemory> to_;
  const int64_t bytes_;
  std::shared_ptr<Buffer> from_;  // Only within the queue's Run. Null once it has started.
  Mutex mutex_;
  std::shared_ptr<Queue> queue_ ABSL_GUARDED_BY(mutex_);
};

// Where a device's queues overlap, each direction has its own. Elsewhere the directions overlap
// only within one command, so while frames stream through, a download is held back to share one
// with the next upload. Sizes are positive. Thread-safe, and never waits for the device.
class Bus {
 public:
  static absl::StatusOr<std::unique_ptr<Bus>> Create(Driver& driver,
                                                     const std::shared_ptr<Queue>& kernels);

  absl::Status Upload(const PinnedMemory& from, const Buffer& to, int64_t offset, int64_t bytes);
  absl::Status Download(const Buffer& from, int64_t offset, const PinnedMemory& to, int64_t bytes);
  // Null if it has been queued. Otherwise `from` must not be written until it is, or is dropped.
  absl::StatusOr<std::shared_ptr<HeldDownload>> DownloadSoon(std::shared_ptr<Buffer> from,
                                                             std::shared_ptr<PinnedMemory> to,
                                                             int64_t bytes);

  QueueId upload_queue() const { return uploads_->id(); }

 private:
  bool Pairs() const { return uploads_ == downloads_; }
  std::shared_ptr<HeldDownload> TakeHeld();

  std::shared_ptr<Queue> uploads_;
  std::shared_ptr<Queue> downloads_;

  // The rest only where it pairs, and within the queue's Run.
  std::deque<std::weak_ptr<HeldDownload>> held_;  // Oldest first.
  FencePtr::weak_type last_download_;  // Its pinned memory keeps it for as long as it matters.
  int unanswered_uploads_ = 0;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DEVICE_BUS_H_
