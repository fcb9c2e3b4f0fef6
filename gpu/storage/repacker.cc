#include "weft/gpu/storage/repacker.h"

#include <algorithm>

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

constexpr size_t kMaxPlans = 64;

}  // namespace

std::optional<TextureFormat> Repacker::BindableTexture(GpuMemory memory,
                                                       const Arrangement& arrangement) const {
  using enum ElementType;
  const auto& [layout, footprint] = arrangement;
  // As floats, -128 is -127, and a NaN need not keep its payload.
  const bool is_lossy =
      (layout.normalized && (footprint.type == kInt8 || footprint.type == kInt16)) ||
      (footprint.type == kFloat16 && !layout.half_precision);
  if (memory != GpuMemory::kTexture || footprint.textures != 1 || ElementSize(footprint.type) > 4 ||
      footprint.bytes > device_->window_bytes() ||
      (is_lossy && device_->limits().converts_texels)) {
    return std::nullopt;
  }
  return TextureFormatOf(arrangement);
}

std::optional<TextureFormat> Repacker::BindableTexture(const DeviceAllocation& allocation) const {
  if (allocation.textures.empty() || !allocation.textures[0]->suits_kernels) return std::nullopt;
  return BindableTexture(GpuMemory::kTexture, allocation.arrangement);
}

absl::StatusOr<Surface> Repacker::SurfaceOf(const DeviceAllocation& allocation) const {
  if (!BindableTexture(allocation)) return BufferOf(allocation);
  return Surface{.texture = allocation.textures[0],
                 .bytes = allocation.arrangement.footprint.bytes};
}

absl::StatusOr<Surface> Repacker::BufferOf(const DeviceAllocation& allocation) const {
  WEFT_RETURN_IF_ERROR(allocation.Unbundle());
  Surface surface = {.buffer = allocation.buffer, .bytes = allocation.arrangement.footprint.bytes};
  if (allocation.textures.empty()) return surface;
  WEFT_ASSIGN_OR_RETURN(surface.buffer, device_->TakeBuffer(surface.bytes));
  WEFT_RETURN_IF_ERROR(device_->CopyFromTextures(allocation.textures, *surface.buffer));
  return surface;
}

absl::StatusOr<Surface> Repacker::Repack(const DeviceAllocation& source, const Shape& shape,
                                         GpuMemory memory, const Arrangement& to) {
  if (source.arrangement == to) return BufferOf(source);
  WEFT_ASSIGN_OR_RETURN(const auto plan,
                        PlanFor({shape,
                                 source.arrangement,
                                 to,
                                 {{BindableTexture(source)}, BindableTexture(memory, to)}}));
  if (plan->empty()) return BufferOf(source);
  WEFT_ASSIGN_OR_RETURN(const Surface input, SurfaceOf(source));
  return plan->Run({&input, 1});
}

absl::StatusOr<std::shared_ptr<const raster::DevicePlan>> Repacker::PlanFor(
    const Repacking& repacking) {
  {
    const MutexLock lock(mutex_);
    const auto known = std::ranges::find(plans_, repacking, &Entry::repacking);
    if (known != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, known);
      return known->plan;
    }
  }
  WEFT_ASSIGN_OR_RETURN(const raster::Plan plan,
                        PlanRepacking(repacking.shape, repacking.from, repacking.to));
  WEFT_ASSIGN_OR_RETURN(auto ready, raster::DevicePlan::Create(plan, repacking.textures, device_));
  const MutexLock lock(mutex_);
  plans_.push_front({repacking, ready});
  if (plans_.size() > kMaxPlans) plans_.pop_back();
  return ready;
}

}  // namespace weft::internal
