#include "weft/gpu/storage/device_allocation.h"

#include "weft/framework/status.h"
#include "weft/gpu/storage/bundle.h"

namespace weft::internal {

absl::InlinedVector<Use, 2> DeviceAllocation::Uses(Access access) const {
  absl::InlinedVector<Use, 2> uses;
  if (buffer != nullptr) uses.push_back({buffer.get(), access});
  for (const auto& texture : textures) uses.push_back({texture.get(), access});
  return uses;
}

absl::Status DeviceAllocation::Unbundle() const {
  return part != nullptr ? part->CopyOnce(*buffer) : absl::OkStatus();
}

absl::Status DeviceAllocation::CheckBufferSize(int64_t bytes) const {
  const int64_t needed = PaddedSize(arrangement.footprint.bytes);
  if (bytes >= needed) return absl::OkStatus();
  return InvalidArgument() << "the buffer has " << bytes << " bytes, but the tensor needs "
                           << needed << ": its own, rounded up to a multiple of " << kBufferPadding;
}

TextureFormat TextureFormatOf(const Arrangement& arrangement) {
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

}  // namespace weft::internal
