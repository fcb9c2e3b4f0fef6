// The three allocations that one hardware buffer is to a tensor: its own, the host's and a GPU's.

#ifndef WEFT_GPU_HARDWARE_BUFFER_ALIASES_H_
#define WEFT_GPU_HARDWARE_BUFFER_ALIASES_H_

#include <memory>
#include <optional>
#include <vector>

#include "weft/gpu/hardware_buffer/shared_buffer.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal {

// A tensor's elements in a hardware buffer. A blob is dense. A picture has 4 bytes per pixel.
struct HardwareMemory {
  Replica Own() const;
  // These two give nothing if the host, or the GPU, cannot use the memory without a copy.
  std::optional<Replica> OnHost() const;
  std::optional<Replica> OnGpu() const;
  void AddAliases(std::vector<Replica>& aliases) const;

  int64_t row_stride() const { return int64_t{4} * buffer->description().stride; }

  std::shared_ptr<SharedBuffer> buffer;
  TensorSpec spec;
  Placement placement;
  std::shared_ptr<Storages> gpu;  // May be null.
  bool is_writable = true;
};

// The buffer in its own storage. It needs no BeginAccess, because HardwareBufferView and the
// storage's transfers order their own accesses.
struct HardwareAllocation final : Allocation {
  explicit HardwareAllocation(HardwareMemory memory) : memory(std::move(memory)) {}

  bool IsWritable() const override { return memory.is_writable; }
  void AddAliases(std::vector<Replica>& aliases) const override { memory.AddAliases(aliases); }

  const HardwareMemory memory;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_HARDWARE_BUFFER_ALIASES_H_
