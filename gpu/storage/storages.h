// A device's buffers and textures as places for tensors.

#ifndef WEFT_GPU_STORAGE_STORAGES_H_
#define WEFT_GPU_STORAGE_STORAGES_H_

#include <functional>
#include <memory>
#include <optional>

#include "weft/formats/memory/packing.h"
#include "weft/formats/tensor.h"
#include "weft/framework/mutex.h"
#include "weft/gpu/device/device.h"
#include "weft/gpu/storage/device_allocation.h"
#include "weft/gpu/storage/repacker.h"

namespace weft::internal {

// One device's two storages: its buffers and its textures. They allocate, upload, download and
// copy tensors, and count each move. A Repacker makes any change of layout on the way. Thread-safe.
// Each placement keeps it open.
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
  GpuMemory KindOf(const Placement& placement) const;

  // The rest is for kernels that work on tensors as they lie.

  // At its home if that is this device, and otherwise in a dense buffer.
  absl::StatusOr<Lease> ReadInPlace(const Tensor& tensor);
  // These three are as in Repacker.
  std::optional<TextureFormat> BindableTexture(GpuMemory memory,
                                               const Arrangement& arrangement) const {
    return repacker_.BindableTexture(memory, arrangement);
  }
  std::optional<TextureFormat> BindableTexture(const DeviceAllocation& allocation) const {
    return repacker_.BindableTexture(allocation);
  }
  absl::StatusOr<Surface> SurfaceOf(const DeviceAllocation& allocation) const {
    return repacker_.SurfaceOf(allocation);
  }
  // Keeps what a kernel wrote, or copies it to textures.
  absl::StatusOr<std::shared_ptr<Allocation>> Keep(Surface written, GpuMemory memory,
                                                   const Arrangement& arrangement);

  // Queues a copy into memory that exists already, and counts it under the name of `place`.
  absl::Status CopyInto(const DeviceAllocation& target, const Storage& place,
                        const TensorSpec& spec, const Replica& source);

  void AddStatsTo(GpuStats& stats) const;

 private:
  class Place;

  void Count(const Storage& from, const Storage& to, int64_t bytes);

  const std::shared_ptr<Device> device_;
  const StandIn stand_in_;
  const bool is_last_resort_;
  const std::unique_ptr<Place> buffers_;
  const std::unique_ptr<Place> textures_;
  Repacker repacker_;

  mutable Mutex mutex_;
  GpuStats counts_ ABSL_GUARDED_BY(mutex_);
};

// Where a result goes when nobody has said: at `home`, less what would narrow it or suits only the
// input's type or shape. It is dense if it is no image, or if the layout cannot hold it.
Placement PlacedLike(const Placement& home, ElementType input_type, const TensorSpec& result);

}  // namespace weft::internal

#endif  // WEFT_GPU_STORAGE_STORAGES_H_
