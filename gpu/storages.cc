#include "weft/gpu/storages.h"

#include <algorithm>

#include "weft/framework/status.h"
#include "weft/gpu/raster/buffer_plan.h"

namespace weft::internal {
namespace {

constexpr size_t kMaxRepackers = 64;

const DeviceAllocation& OnDevice(const Replica& replica) {
  return static_cast<const DeviceAllocation&>(*replica.allocation);
}

}  // namespace

absl::InlinedVector<Use, 2> DeviceAllocation::Uses(Access access) const {
  absl::InlinedVector<Use, 2> uses;
  if (buffer != nullptr) uses.push_back({buffer.get(), access});
  for (const auto& texture : textures) uses.push_back({texture.get(), access});
  return uses;
}

absl::Status DeviceAllocation::CheckBufferSize(int64_t bytes) const {
  const int64_t needed = PaddedSize(arrangement.footprint.bytes);
  if (bytes >= needed) return absl::OkStatus();
  return InvalidArgument() << "the buffer has " << bytes << " bytes, but the tensor needs "
                           << needed << ": its own, rounded up to a multiple of " << kBufferPadding;
}

struct Storages::Repacker {
  Shape shape;
  Arrangement from;
  Arrangement to;
  std::shared_ptr<const raster::BufferPlan> plan;
};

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
    WEFT_ASSIGN_OR_RETURN(const Arrangement dense, Arrangement::Of(spec, Layout()));
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> buffer,
                          device_.TakeBuffer(spec.bytes, device_.staging().upload_queue()));
    WEFT_RETURN_IF_ERROR(device_.staging().Upload(source, *buffer, spec.bytes));
    owner_.Count(*Placement::Host().storage, *this, spec.bytes);
    WEFT_ASSIGN_OR_RETURN(buffer, owner_.Repack(buffer, spec.shape, dense, to));
    return FromBuffer(buffer, to);
  }

  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                           const Replica& source) override {
    if (spec.bytes == 0) {
      WEFT_ASSIGN_OR_RETURN(const auto empty, Placement::Host().storage->Allocate(spec, Layout()));
      return std::static_pointer_cast<HostAllocation>(empty);
    }
    WEFT_ASSIGN_OR_RETURN(const Arrangement dense, Arrangement::Of(spec, Layout()));
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> buffer, ToBuffer(OnDevice(source), spec, dense));
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<HostAllocation> made,
                          device_.staging().Download(std::move(buffer), spec));
    owner_.Count(*this, *Placement::Host().storage, spec.bytes);
    return made;
  }

  Made Copy(const TensorSpec& spec, const Replica& source, const Layout& layout) override {
    WEFT_ASSIGN_OR_RETURN(const Arrangement to, owner_.Arrange(memory_, spec, layout));
    if (spec.bytes == 0) return Make(to);
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> buffer, ToBuffer(OnDevice(source), spec, to));
    if (memory_ == GpuMemory::kBuffer && buffer == OnDevice(source).buffer) {
      WEFT_ASSIGN_OR_RETURN(buffer, device_.TakeBuffer(to.footprint.bytes));
      WEFT_RETURN_IF_ERROR(device_.Copy(*OnDevice(source).buffer, *buffer, to.footprint.bytes));
    }
    owner_.Count(*source.placement.storage, *this, spec.bytes);
    return FromBuffer(buffer, to);
  }

  bool CanCopyFrom(const Storage& source) const override {
    return &source == owner_.buffers_.get() || &source == owner_.textures_.get();
  }

  std::shared_ptr<HostAllocation> AllocateForUpload(const TensorSpec& spec) override {
    return device_.staging().Lend(spec.bytes);
  }

 private:
  absl::StatusOr<std::shared_ptr<DeviceAllocation>> Make(const Arrangement& arrangement,
                                                         std::shared_ptr<Buffer> buffer = nullptr) {
    auto made = std::make_shared<DeviceAllocation>();
    made->arrangement = arrangement;
    if (memory_ == GpuMemory::kBuffer) {
      if (buffer == nullptr) {
        WEFT_ASSIGN_OR_RETURN(buffer, device_.TakeBuffer(arrangement.footprint.bytes));
      }
      made->buffer = std::move(buffer);
      return made;
    }
    for (int64_t i = 0; i < arrangement.footprint.textures; ++i) {
      WEFT_ASSIGN_OR_RETURN(made->textures.emplace_back(),
                            device_.TakeTexture(FormatOf(arrangement)));
    }
    if (arrangement.footprint.linearized && arrangement.layout.kind == Layout::Kind::kAligned) {
      const std::lock_guard lock(owner_.mutex_);
      ++owner_.counts_.linearized_textures;
    }
    return made;
  }

  // Keeps `buffer`, or copies it to textures.
  Made FromBuffer(const std::shared_ptr<Buffer>& buffer, const Arrangement& arrangement) {
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<DeviceAllocation> made, Make(arrangement, buffer));
    if (memory_ == GpuMemory::kTexture) {
      WEFT_RETURN_IF_ERROR(device_.CopyToTextures(*buffer, made->textures));
    }
    return made;
  }

  // The source's own buffer, if that is arranged as wanted.
  absl::StatusOr<std::shared_ptr<Buffer>> ToBuffer(const DeviceAllocation& source,
                                                   const TensorSpec& spec, const Arrangement& to) {
    std::shared_ptr<Buffer> buffer = source.buffer;
    if (buffer == nullptr) {
      WEFT_ASSIGN_OR_RETURN(buffer, device_.TakeBuffer(source.arrangement.footprint.bytes));
      WEFT_RETURN_IF_ERROR(device_.CopyFromTextures(source.textures, *buffer));
    }
    return owner_.Repack(std::move(buffer), spec.shape, source.arrangement, to);
  }

  Storages& owner_;
  Device& device_;
  const GpuMemory memory_;
};

Storages::Storages(std::shared_ptr<Device> device)
    : device_(std::move(device)),
      buffers_(std::make_unique<Place>(*this, GpuMemory::kBuffer)),
      textures_(std::make_unique<Place>(*this, GpuMemory::kTexture)) {}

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

TextureFormat Storages::FormatOf(const Arrangement& arrangement) {
  const Footprint& footprint = arrangement.footprint;
  TextureFormat format = {footprint.type, arrangement.layout.normalized, footprint.width,
                          footprint.height};
  if (format.lane == ElementType::kBool || format.lane == ElementType::kChar) {
    format.lane = ElementType::kUInt8;
  } else if (ElementSize(format.lane) == 8) {
    format.lane = ElementType::kUInt32;
    format.width *= 2;
  }
  return format;
}

absl::StatusOr<std::shared_ptr<Buffer>> Storages::Repack(std::shared_ptr<Buffer> source,
                                                         const Shape& shape,
                                                         const Arrangement& from,
                                                         const Arrangement& to) {
  if (from == to) return source;
  WEFT_ASSIGN_OR_RETURN(const auto plan, PlanFor(shape, from, to));
  if (plan->empty()) return source;
  const raster::BufferPlan::Input input = {source.get(), from.footprint.bytes};
  return plan->Run({&input, 1});
}

absl::StatusOr<std::shared_ptr<const raster::BufferPlan>> Storages::PlanFor(const Shape& shape,
                                                                            const Arrangement& from,
                                                                            const Arrangement& to) {
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find_if(repackers_, [&](const Repacker& repacker) {
    return repacker.shape == shape && repacker.from == from && repacker.to == to;
  });
  if (known != repackers_.end()) {
    repackers_.splice(repackers_.begin(), repackers_, known);
    return known->plan;
  }
  lock.unlock();
  WEFT_ASSIGN_OR_RETURN(const raster::Plan plan, PlanRepacking(shape, from, to));
  WEFT_ASSIGN_OR_RETURN(auto ready, raster::BufferPlan::Create(plan, device_));
  lock.lock();
  repackers_.push_front({shape, from, to, ready});
  if (repackers_.size() > kMaxRepackers) repackers_.pop_back();
  return ready;
}

void Storages::Count(const Storage& from, const Storage& to, int64_t bytes) {
  const std::lock_guard lock(mutex_);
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
  const std::lock_guard lock(mutex_);
  std::ranges::copy(counts_.transfers, std::back_inserter(stats.transfers));
  std::ranges::copy(counts_.conversions, std::back_inserter(stats.conversions));
  stats.linearized_textures += counts_.linearized_textures;
}

}  // namespace weft::internal
