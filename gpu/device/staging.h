// Pinned host memory, through which every transfer to or from a device passes.

#ifndef WEFT_GPU_DEVICE_STAGING_H_
#define WEFT_GPU_DEVICE_STAGING_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "weft/formats/memory/pool.h"
#include "weft/formats/storage.h"
#include "weft/gpu/device/bus.h"

namespace weft::internal {

// Tensors borrow pinned memory while the budget lasts, and then move by DMA alone. Any others move
// a chunk at a time, with a copy on the host. Thread-safe.
class Staging : public std::enable_shared_from_this<Staging> {
 public:
  static absl::StatusOr<std::shared_ptr<Staging>> Create(std::shared_ptr<Driver> driver,
                                                         const std::shared_ptr<Queue>& kernels,
                                                         const GpuBudget& budget);

  // Null if the budget is spent, or the driver can pin no more.
  std::shared_ptr<HostAllocation> Lend(int64_t bytes);

  // For both, the size is positive. Only an upload in chunks waits, and only for the first few.
  absl::Status Upload(const HostAllocation& from, const Buffer& to, int64_t bytes);
  // `from` is not written until the result has been dropped or has begun an access.
  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(std::shared_ptr<Buffer> from,
                                                           const TensorSpec& spec);

  QueueId upload_queue() const { return bus_->upload_queue(); }
  int64_t blocks_made() const { return blocks_made_; }

 private:
  class Loan;
  class LateDownload;

  Staging(std::shared_ptr<Driver> driver, const GpuBudget& budget);

  absl::StatusOr<std::shared_ptr<PinnedMemory>> Take(int64_t bytes);
  absl::Status UploadInChunks(const std::byte* from, const Buffer& to, int64_t bytes);
  absl::Status DownloadInChunks(const Buffer& from, std::byte* to, int64_t bytes);

  const std::shared_ptr<Driver> driver_;
  std::unique_ptr<Bus> bus_;
  Pool<PinnedMemory> pool_;
  // Shared with the loans, which should not keep the queues and the pool alive.
  const std::shared_ptr<std::atomic<int64_t>> left_to_lend_;
  std::atomic<int64_t> blocks_made_ = 0;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DEVICE_STAGING_H_
