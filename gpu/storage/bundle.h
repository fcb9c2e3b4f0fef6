// Several tensors in one buffer, so that one transfer brings them all to the host.

#ifndef WEFT_GPU_STORAGE_BUNDLE_H_
#define WEFT_GPU_STORAGE_BUNDLE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weft/framework/mutex.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal {

struct BundledTensor {
  static constexpr int64_t kAlignment = 256;  // Of `offset`, as Launch::Binding demands.

  ElementType type;
  Shape shape;
  int64_t offset;  // In bytes.
};

// Tensors whose dense elements lie in `written`, which must not be written again. Their home is the
// device. The first of them that the host reads brings the others with it. One that the device
// reads is first copied to a buffer of its own, unless it is the only one.
absl::StatusOr<std::vector<Tensor>> AdoptBundle(Storages& storages, const Surface& written,
                                                std::span<const BundledTensor> tensors);

// One tensor's share of a bundle. Thread-safe.
class BundlePart {
 public:
  struct Whole;

  BundlePart(std::shared_ptr<Whole> whole, int64_t offset, int64_t bytes)
      : whole_(std::move(whole)), offset_(offset), bytes_(bytes) {}

  const Buffer& whole_buffer() const;

  // `count` gets the size of the transfer, if this call starts one.
  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(absl::FunctionRef<void(int64_t)> count);
  // Calls after the first that succeeds do nothing.
  absl::Status CopyOnce(const Buffer& to);

 private:
  const std::shared_ptr<Whole> whole_;
  const int64_t offset_;
  const int64_t bytes_;
  Mutex mutex_;
  bool is_copied_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_STORAGE_BUNDLE_H_
