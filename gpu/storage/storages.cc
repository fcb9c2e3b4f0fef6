#include "weft/gpu/storage/storages.h"

#include <algorithm>
#include <utility>

#include "weft/formats/memory/yuv_storage.h"
#include "weft/framework/status.h"
#include "weft/gpu/storage/bundle.h"
#include "weft/gpu/storage/yuv_kernel.h"

namespace weft::internal {
namespace {

const DeviceAllocation& OnDevice(const Replica& replica) {
  return static_cast<const DeviceAllocation&>(*replica.allocation);
}

}  // namespace

class Storages::Place final : public Storage {
 public:
  using Made = absl::StatusOr<std::shared_ptr<Allocation>>;

  Place(Storages& owner, GpuMemory memory)
      : owner_(owner), device_(*owner.device_), memory_(memory) {}

  Storages& owner() const { return owner_; }

  std::string_view name() const override {
    const bool is_gl = device_.info().api == GpuApi::kGl;
    if (memory_ == GpuMemory::kBuffer) return is_gl ? "GL_BUFFER" : "CL_BUFFER";
    return is_gl ? "GL_TEXTURE" : "CL_IMAGE";
  }

  Made Allocate(const TensorSpec& spec, const Layout& layout) override {
    WEFT_ASSIGN_OR_RETURN(const Arrangement arrangement, owner_.Arrange(memory_, spec, layout));
    return Make(arrangement);
  }

  Made Upload(const TensorSpec& spec, const HostAllocation& source, const Layout& layout) override {
    WEFT_ASSIGN_OR_RETURN(const Arrangement to, owner_.Arrange(memory_, spec, layout));
    if (spec.bytes == 0) return Make(to);
    DeviceAllocation dense;
    WEFT_ASSIGN_OR_RETURN(dense.arrangement, Arrangement::Of(spec, Layout()));
    WEFT_ASSIGN_OR_RETURN(dense.buffer,
                          device_.TakeBuffer(spec.bytes, device_.staging().upload_queue()));
    WEFT_RETURN_IF_ERROR(device_.staging().Upload(source, *dense.buffer, spec.bytes));
    owner_.Count(*Placement::Host().storage, *this, spec.bytes);
    return KeepRepacked(dense, spec.shape, to);
  }

  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                           const Replica& source) override {
    if (spec.bytes == 0) {
      WEFT_ASSIGN_OR_RETURN(const auto empty, Placement::Host().storage->Allocate(spec, Layout()));
      return std::static_pointer_cast<HostAllocation>(empty);
    }
    if (const std::shared_ptr<BundlePart>& part = OnDevice(source).part) {
      return part->Download(
          [&](int64_t bytes) { owner_.Count(*this, *Placement::Host().storage, bytes); });
    }
    WEFT_ASSIGN_OR_RETURN(const Arrangement dense, Arrangement::Of(spec, Layout()));
    WEFT_ASSIGN_OR_RETURN(Surface unpacked, owner_.repacker_.Repack(OnDevice(source), spec.shape,
                                                                    GpuMemory::kBuffer, dense));
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<HostAllocation> made,
                          device_.staging().Download(std::move(unpacked.buffer), spec));
    owner_.Count(*this, *Placement::Host().storage, spec.bytes);
    return made;
  }

  Made Copy(const TensorSpec& spec, const Replica& source, const Layout& layout) override {
    WEFT_ASSIGN_OR_RETURN(const Arrangement to, owner_.Arrange(memory_, spec, layout));
    if (spec.bytes == 0) return Make(to);
    if (source.placement == YuvPlacement()) return FromYuv(spec, source, to);
    WEFT_ASSIGN_OR_RETURN(Surface copy,
                          owner_.repacker_.Repack(OnDevice(source), spec.shape, memory_, to));
    if (memory_ == GpuMemory::kBuffer && copy.buffer == OnDevice(source).buffer) {
      WEFT_ASSIGN_OR_RETURN(copy.buffer, device_.TakeBuffer(to.footprint.bytes));
      WEFT_RETURN_IF_ERROR(
          device_.Copy(*OnDevice(source).buffer, *copy.buffer, to.footprint.bytes));
    }
    owner_.Count(*source.placement.storage, *this, spec.bytes);
    return Keep(std::move(copy), to);
  }

  Made Keep(Surface surface, const Arrangement& arrangement) {
    const std::shared_ptr<Buffer> buffer = surface.buffer;
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<DeviceAllocation> made,
                          Make(arrangement, std::move(surface)));
    if (buffer != nullptr && !made->textures.empty()) {
      WEFT_RETURN_IF_ERROR(device_.CopyToTextures(*buffer, made->textures));
    }
    return made;
  }

  bool CanCopyFrom(const Storage& source) const override {
    return &source == owner_.buffers_.get() || &source == owner_.textures_.get() ||
           &source == YuvPlacement().storage.get();
  }

  std::shared_ptr<HostAllocation> AllocateForUpload(const TensorSpec& spec) override {
    return device_.staging().Lend(spec.bytes);
  }

 private:
  Made KeepRepacked(const DeviceAllocation& dense, const Shape& shape, const Arrangement& to) {
    WEFT_ASSIGN_OR_RETURN(Surface packed, owner_.repacker_.Repack(dense, shape, memory_, to));
    return Keep(std::move(packed), to);
  }

  Made FromYuv(const TensorSpec& spec, const Replica& source, const Arrangement& to) {
    Storage& yuv = *source.placement.storage;
    if (spec.bytes > device_.window_bytes()) {  // No kernel can bind the result.
      WEFT_ASSIGN_OR_RETURN(const auto on_host, yuv.Download(spec, source));
      return Upload(spec, *on_host, to.layout);
    }
    DeviceAllocation dense;
    WEFT_ASSIGN_OR_RETURN(dense.arrangement, Arrangement::Of(spec, Layout()));
    WEFT_ASSIGN_OR_RETURN(dense.buffer,
                          ConvertYuv(static_cast<YuvAllocation&>(*source.allocation), owner_));
    owner_.Count(yuv, *this, spec.bytes);
    return KeepRepacked(dense, spec.shape, to);
  }

  // Of `given`, if that is of this kind.
  absl::StatusOr<std::shared_ptr<DeviceAllocation>> Make(const Arrangement& arrangement,
                                                         Surface given = {}) {
    auto made = std::make_shared<DeviceAllocation>();
    made->arrangement = arrangement;
    if (memory_ == GpuMemory::kBuffer) {
      made->buffer = std::move(given.buffer);
      if (made->buffer != nullptr) return made;
      WEFT_ASSIGN_OR_RETURN(made->buffer, device_.TakeBuffer(arrangement.footprint.bytes));
      return made;
    }
    if (given.texture != nullptr) made->textures = {std::move(given.texture)};
    while (std::ssize(made->textures) < arrangement.footprint.textures) {
      WEFT_ASSIGN_OR_RETURN(made->textures.emplace_back(),
                            device_.TakeTexture(TextureFormatOf(arrangement)));
    }
    if (arrangement.footprint.linearized && arrangement.layout.kind == Layout::Kind::kAligned) {
      const MutexLock lock(owner_.mutex_);
      ++owner_.counts_.linearized_textures;
    }
    return made;
  }

  Storages& owner_;
  Device& device_;
  const GpuMemory memory_;
};

Storages::Storages(std::shared_ptr<Device> device, StandIn stand_in, bool is_last_resort)
    : device_(std::move(device)),
      stand_in_(std::move(stand_in)),
      is_last_resort_(is_last_resort),
      buffers_(std::make_unique<Place>(*this, GpuMemory::kBuffer)),
      textures_(std::make_unique<Place>(*this, GpuMemory::kTexture)),
      repacker_(device_) {}

Storages::~Storages() = default;

std::shared_ptr<Storages> Storages::Of(const Placement& placement) {
  const auto* place = dynamic_cast<const Place*>(placement.storage.get());
  return place != nullptr ? place->owner().shared_from_this() : nullptr;
}

Placement Storages::At(GpuMemory memory, const std::optional<Layout>& layout) {
  const bool is_buffer = memory == GpuMemory::kBuffer;
  Layout chosen = layout.value_or(is_buffer ? Layout() : Layout{.kind = Layout::Kind::kAligned});
  if (is_buffer) chosen.normalized = false;
  return {{shared_from_this(), is_buffer ? buffers_.get() : textures_.get()}, chosen};
}

absl::StatusOr<Arrangement> Storages::Arrange(GpuMemory memory, const TensorSpec& spec,
                                              const Layout& layout) const {
  if (memory == GpuMemory::kBuffer) return Arrangement::Of(spec, layout);
  const int64_t side = device_->limits().texture_side;
  if (side == 0) return Unimplemented() << device_->info() << " has no textures";
  return Arrangement::Of(spec, layout, side);
}

GpuMemory Storages::KindOf(const Placement& placement) const {
  return placement.storage.get() == buffers_.get() ? GpuMemory::kBuffer : GpuMemory::kTexture;
}

absl::StatusOr<Lease> Storages::ReadInPlace(const Tensor& tensor) {
  const Placement& home = tensor.home();
  const bool is_here = buffers_->CanCopyFrom(*home.storage) && tensor.IsCurrent(home);
  return tensor.Read<PlacementView>(is_here ? home : At(GpuMemory::kBuffer));
}

absl::StatusOr<std::shared_ptr<Allocation>> Storages::Keep(Surface written, GpuMemory memory,
                                                           const Arrangement& arrangement) {
  return (memory == GpuMemory::kBuffer ? buffers_ : textures_)
      ->Keep(std::move(written), arrangement);
}

absl::Status Storages::CopyInto(const DeviceAllocation& target, const Storage& place,
                                const TensorSpec& spec, const Replica& source) {
  WEFT_ASSIGN_OR_RETURN(
      const Surface packed,
      repacker_.Repack(OnDevice(source), spec.shape, GpuMemory::kBuffer, target.arrangement));
  WEFT_RETURN_IF_ERROR(
      target.buffer != nullptr
          ? device_->Copy(*packed.buffer, *target.buffer, target.arrangement.footprint.bytes)
          : device_->CopyToTextures(*packed.buffer, target.textures));
  Count(*source.placement.storage, place, spec.bytes);
  return absl::OkStatus();
}

void Storages::Count(const Storage& from, const Storage& to, int64_t bytes) {
  const MutexLock lock(mutex_);
  auto& routes = to.CanCopyFrom(from) ? counts_.conversions : counts_.transfers;
  auto route = std::ranges::find_if(routes, [&](const GpuStats::Transfer& known) {
    return known.from == from.name() && known.to == to.name();
  });
  if (route == routes.end()) {
    route = routes.insert(route, {std::string(from.name()), std::string(to.name())});
  }
  ++route->count;
  route->bytes += bytes;
}

void Storages::AddStatsTo(GpuStats& stats) const {
  device_->AddStatsTo(stats);
  const MutexLock lock(mutex_);
  std::ranges::copy(counts_.transfers, std::back_inserter(stats.transfers));
  std::ranges::copy(counts_.conversions, std::back_inserter(stats.conversions));
  stats.linearized_textures += counts_.linearized_textures;
}

Placement PlacedLike(const Placement& home, ElementType input_type, const TensorSpec& result) {
  const std::shared_ptr<Storages> storages = home.on_host() ? nullptr : Storages::Of(home);
  if (storages == nullptr) return Placement::Host();
  Layout layout = home.layout;
  layout.half_precision = false;
  layout.row_stride = 0;
  layout.normalized &= result.type == input_type;
  if (result.shape.rank() < 3) layout.kind = Layout::Kind::kDense;
  const bool fits = storages->Arrange(storages->KindOf(home), result, layout).ok();
  return fits ? home.With(layout.For(result.type)) : storages->At(GpuMemory::kBuffer);
}

}  // namespace weft::internal
