// A tensor's memory on a device.

#ifndef WEFT_GPU_STORAGE_DEVICE_ALLOCATION_H_
#define WEFT_GPU_STORAGE_DEVICE_ALLOCATION_H_

#include <cstdint>
#include <memory>

#include "absl/container/inlined_vector.h"
#include "weft/formats/lease.h"
#include "weft/formats/memory/packing.h"
#include "weft/gpu/device/device.h"

namespace weft::internal {

class BundlePart;

// One tensor in a buffer, or else in textures.
struct DeviceAllocation : Allocation {
  bool IsWritable() const override { return writable; }
  absl::InlinedVector<Use, 2> Uses(Access access) const;
  // Call this before any command uses `buffer`.
  absl::Status Unbundle() const;
  // For a buffer that the application offers.
  absl::Status CheckBufferSize(int64_t bytes) const;

  Arrangement arrangement;
  std::shared_ptr<Buffer> buffer;
  absl::InlinedVector<std::shared_ptr<Texture>, 1> textures;
  bool writable = true;
  std::shared_ptr<BundlePart> part;  // If set, the elements are there until Unbundle.
};

// Of a lease on a GPU.
inline const DeviceAllocation& MemoryOf(const Lease& lease) {
  return static_cast<const DeviceAllocation&>(lease.allocation());
}

// Of each texture that holds such memory.
TextureFormat TextureFormatOf(const Arrangement& arrangement);

}  // namespace weft::internal

#endif  // WEFT_GPU_STORAGE_DEVICE_ALLOCATION_H_
