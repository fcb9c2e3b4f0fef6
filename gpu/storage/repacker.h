// Changes the layout of a tensor on its device.

#ifndef WEFT_GPU_STORAGE_REPACKER_H_
#define WEFT_GPU_STORAGE_REPACKER_H_

#include <list>
#include <memory>
#include <optional>
#include <utility>

#include "weft/framework/mutex.h"
#include "weft/gpu/raster/device_plan.h"
#include "weft/gpu/storage/device_allocation.h"

namespace weft::internal {

// Brings a tensor into memory that a kernel can bind, and from one layout to another by a Raster
// plan. Either step may be idle. It keeps the plans that were used most recently. Thread-safe.
class Repacker {
 public:
  explicit Repacker(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  // Nothing unless such memory is one texture, whose every bit kernels can read and write.
  std::optional<TextureFormat> BindableTexture(GpuMemory memory,
                                               const Arrangement& arrangement) const;
  std::optional<TextureFormat> BindableTexture(const DeviceAllocation& allocation) const;
  // That texture, its buffer, or else a copy of its textures in a buffer.
  absl::StatusOr<Surface> SurfaceOf(const DeviceAllocation& allocation) const;

  // The elements arranged as `to`. They are in a texture only if `memory` asks for one and a kernel
  // writes it. The result is the source's own buffer, if that is arranged as wanted.
  absl::StatusOr<Surface> Repack(const DeviceAllocation& source, const Shape& shape,
                                 GpuMemory memory, const Arrangement& to);

 private:
  struct Repacking {
    friend bool operator==(const Repacking&, const Repacking&) = default;

    Shape shape;
    Arrangement from;
    Arrangement to;
    raster::Textures textures;
  };
  struct Entry {
    Repacking repacking;
    std::shared_ptr<const raster::DevicePlan> plan;
  };

  absl::StatusOr<Surface> BufferOf(const DeviceAllocation& allocation) const;
  absl::StatusOr<std::shared_ptr<const raster::DevicePlan>> PlanFor(const Repacking& repacking);

  const std::shared_ptr<Device> device_;
  Mutex mutex_;
  std::list<Entry> plans_ ABSL_GUARDED_BY(mutex_);  // Most recently used first.
};

}  // namespace weft::internal

#endif  // WEFT_GPU_STORAGE_REPACKER_H_
