// For tests and benchmarks that dispatch kernels by hand.

#ifndef WEFT_GPU_TESTING_BUFFER_VIEW_H_
#define WEFT_GPU_TESTING_BUFFER_VIEW_H_

#include <utility>

#include "weft/gpu/storage/storages.h"

namespace weft::internal {

// A tensor in a dense buffer, for kernels: `tensor.Read<BufferView>(storages)`. The device fences
// each dispatch, so the view leaves none.
template <Access kAccess>
class BasicBufferView {
 public:
  explicit BasicBufferView(Lease lease) : lease_(std::move(lease)) {}

  const Buffer& buffer() const { return *MemoryOf(lease_).buffer; }
  Launch::Binding binding() const { return {&buffer(), kAccess, PaddedSize(lease_.bytes())}; }

 private:
  Lease lease_;
};

struct BufferView {
  using Reader = BasicBufferView<Access::kRead>;
  using Writer = BasicBufferView<Access::kWrite>;
  static Placement Locate(Storages& storages) { return storages.At(GpuMemory::kBuffer); }
};

}  // namespace weft::internal

#endif  // WEFT_GPU_TESTING_BUFFER_VIEW_H_
