// Pinned host memory, through which every transfer to or from a device passes.

#ifndef WEFT_GPU_STAGING_H_
#define WEFT_GPU_STAGING_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "weft/formats/pool.h"
#include "weft/formats/storage.h"
#include "weft/gpu/driver.h"

namespace weft::internal {

// Thread-safe. Neither transfer waits for the device.
class Staging {
 public:
  // Pinned memory is scarce. This much may lie idle, and as much again may be lent to tensors.
  static constexpr int64_t kDefaultBudget = int64_t{256} << 20;

  explicit Staging(Driver& driver, int64_t budget = kDefaultBudget);

  absl::Status Upload(const HostAllocation& from, const Buffer& to, int64_t bytes);

  // While the budget lasts, the result is the pinned memory itself. After that its first reader
  // moves the elements to ordinary memory.
  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const Buffer& from,
                                                           const TensorSpec& spec);

 private:
  struct Block {
    std::unique_ptr<PinnedMemory> memory;
    std::unique_ptr<Fence> fence;  // After the last transfer that used the memory.
  };
  class Downloaded;

  absl::StatusOr<std::shared_ptr<Block>> Take(int64_t bytes);

  Driver& driver_;
  Pool<Block> pool_;
  const std::shared_ptr<std::atomic<int64_t>> left_to_lend_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_STAGING_H_
