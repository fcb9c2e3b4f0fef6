// A device's buffers and textures as places for tensors.

#ifndef WEFT_GPU_STORAGE_STORAGES_H_
#define WEFT_GPU_STORAGE_STORAGES_H_

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "weft/formats/memory/packing.h"
#include "weft/formats/tensor.h"
#include "weft/gpu/device/device.h"
#include "weft/gpu/raster/device_plan.h"

namespace weft::internal {

class BundlePart;

// One tensor in a buffer, or else in textures.
struct DeviceAllocation final : Allocation {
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

// Every move has the same three steps, any of which may be idle: into memory that a kernel can
// bind, from one layout to the other by a Raster plan, and out of such memory. Thread-safe. Each
// placement keeps it open.
class Storages : public std::enable_shared_from_this<Storages> {
 public:
  // Opens the device that runs the kernels which this one cannot.
  using StandIn = std::function<absl::StatusOr<Placement>()>;

  explicit Storages(std::shared_ptr<Device> device, StandIn stand_in = nullptr,
                    bool is_last_resort = false);
  ~Storages();

  // Null unless `placement` is on a GPU.
  static std::shared_ptr<Storages> Of(const Placement& placement);

  const std::shared_ptr<Device>& device() const { return device_; }
  // Null if kernels must stay on this device.
  const StandIn& stand_in() const { return stand_in_; }
  // Whether this is a software driver that nobody asked for by its API. The CPU's own code is then
  // the faster choice for whatever it can do.
  bool is_last_resort() const { return is_last_resort_; }
  // Dense buffers or aligned textures, unless a layout is given.
  Placement At(GpuMemory memory, const std::optional<Layout>& layout = {});

  absl::StatusOr<Arrangement> Arrange(GpuMemory memory, const TensorSpec& spec,
                                      const Layout& layout) const;
  static TextureFormat FormatOf(const Arrangement& arrangement);

  GpuMemory KindOf(const Placement& placement) const;

  // The rest is for kernels that work on tensors as they lie.

  // At its home if that is this device, and otherwise in a dense buffer.
  absl::StatusOr<Lease> ReadInPlace(const Tensor& tensor);
  // Nothing unless such memory is one texture, whose every bit kernels can read and write.
  std::optional<TextureFormat> BindableTexture(GpuMemory memory,
                                               const Arrangement& arrangement) const;
  std::optional<TextureFormat> BindableTexture(const DeviceAllocation& allocation) const;
  // That texture, its buffer, or else a copy of its textures in a buffer.
  absl::StatusOr<Surface> SurfaceOf(const DeviceAllocation& allocation);
  // Keeps what a kernel wrote, or copies it to textures.
  absl::StatusOr<std::shared_ptr<Allocation>> Keep(Surface written, GpuMemory memory,
                                                   const Arrangement& arrangement);

  void AddStatsTo(GpuStats& stats) const;

 private:
  class Place;
  struct Repacking {
    friend bool operator==(const Repacking&, const Repacking&) = default;

    Shape shape;
    Arrangement from;
    Arrangement to;
    raster::Textures textures;
  };
  struct Repacker {
    Repacking repacking;
    std::shared_ptr<const raster::DevicePlan> plan;
  };

  absl::StatusOr<Surface> BufferOf(const DeviceAllocation& allocation);
  // The source's own buffer, if that is arranged as wanted.
  absl::StatusOr<Surface> Repack(const DeviceAllocation& source, const Shape& shape,
                                 GpuMemory memory, const Arrangement& to);
  absl::StatusOr<std::shared_ptr<const raster::DevicePlan>> PlanFor(const Repacking& repacking);
  void Count(const Storage& from, const Storage& to, int64_t bytes);

  const std::shared_ptr<Device> device_;
  const StandIn stand_in_;
  const bool is_last_resort_;
  const std::unique_ptr<Place> buffers_;
  const std::unique_ptr<Place> textures_;

  mutable std::mutex mutex_;
  std::list<Repacker> repackers_;  // Most recently used first.
  GpuStats counts_;
};

// Where a result goes when nobody has said: at `home`, less what would narrow it or suits only the
// input's type or shape. It is dense if it is no image, or if the layout cannot hold it.
Placement PlacedLike(const Placement& home, ElementType input_type, const TensorSpec& result);

}  // namespace weft::internal

#endif  // WEFT_GPU_STORAGE_STORAGES_H_
