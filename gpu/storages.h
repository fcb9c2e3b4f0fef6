// A device's buffers and textures as places for tensors.

#ifndef WEFT_GPU_STORAGES_H_
#define WEFT_GPU_STORAGES_H_

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "weft/formats/lease.h"
#include "weft/formats/packing.h"
#include "weft/formats/storage.h"
#include "weft/gpu/device.h"

namespace weft::internal {
namespace raster {
class BufferPlan;
}

// One tensor in a buffer, or else in textures.
struct DeviceAllocation final : Allocation {
  bool IsWritable() const override { return writable; }
  absl::InlinedVector<Use, 2> Uses(Access access) const;
  // For a buffer that the application offers.
  absl::Status CheckBufferSize(int64_t bytes) const;

  Arrangement arrangement;
  std::shared_ptr<Buffer> buffer;
  absl::InlinedVector<std::shared_ptr<Texture>, 1> textures;
  bool writable = true;
};

// Every move has the same three steps, any of which may be idle: into a buffer, from one layout to
// the other by a Raster plan, and out of a buffer. Thread-safe. Each placement keeps it open.
class Storages : public std::enable_shared_from_this<Storages> {
 public:
  explicit Storages(std::shared_ptr<Device> device);
  ~Storages();

  // Null unless `placement` is on a GPU.
  static std::shared_ptr<Storages> Of(const Placement& placement);

  const std::shared_ptr<Device>& device() const { return device_; }
  // Dense buffers or aligned textures, unless a layout is given.
  Placement At(GpuMemory memory, const std::optional<Layout>& layout = {});

  absl::StatusOr<Arrangement> Arrange(GpuMemory memory, const TensorSpec& spec,
                                      const Layout& layout) const;
  static TextureFormat FormatOf(const Arrangement& arrangement);

  void AddStatsTo(GpuStats& stats) const;

 private:
  class Place;
  struct Repacker;

  // `source`, or a buffer that was made from it.
  absl::StatusOr<std::shared_ptr<Buffer>> Repack(std::shared_ptr<Buffer> source, const Shape& shape,
                                                 const Arrangement& from, const Arrangement& to);
  absl::StatusOr<std::shared_ptr<const raster::BufferPlan>> PlanFor(const Shape& shape,
                                                                    const Arrangement& from,
                                                                    const Arrangement& to);
  void Count(const Storage& from, const Storage& to, int64_t bytes);

  const std::shared_ptr<Device> device_;
  const std::unique_ptr<Place> buffers_;
  const std::unique_ptr<Place> textures_;

  mutable std::mutex mutex_;
  std::list<Repacker> repackers_;  // Most recently used first.
  GpuStats counts_;
};

// A tensor in a dense buffer, for kernels: `tensor.Read<BufferView>(storages)`. The device fences
// each dispatch, so the view leaves none.
template <Access kAccess>
class BasicBufferView {
 public:
  explicit BasicBufferView(Lease lease) : lease_(std::move(lease)) {}

  const Buffer& buffer() const {
    return *static_cast<const DeviceAllocation&>(lease_.allocation()).buffer;
  }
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

#endif  // WEFT_GPU_STORAGES_H_
