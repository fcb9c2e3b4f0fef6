#include "weft/calculators/tensor/copy/placement.h"

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

using Options = CopyToGPUCalculatorOptions;

GpuApi ApiOf(const Options& options) {
  if (options.storage() == Options::AUTO) return GpuApi::kAuto;
  const bool is_gl =
      options.storage() == Options::GL_BUFFER || options.storage() == Options::GL_TEXTURE;
  return is_gl ? GpuApi::kGl : GpuApi::kCl;
}

bool IsTexture(const Options& options) {
  if (options.storage() != Options::AUTO) {
    return options.storage() == Options::GL_TEXTURE || options.storage() == Options::CL_IMAGE;
  }
  return options.layout() == Options::ALIGNED || options.layout() == Options::LINEARIZED ||
         options.layout() == Options::TILED;
}

Layout::Kind KindOf(const Options& options) {
  using enum Layout::Kind;
  // clang-format off
  switch (options.layout()) {
    case Options::DENSE:      return kDense;
    case Options::PHWC4:      return kPhwc4;
    case Options::NC4HW4:     return kNc4hw4;
    case Options::ALIGNED:    return kAligned;
    case Options::LINEARIZED: return kLinearized;
    case Options::TILED:      return kTiled;
    case Options::DEFAULT:    break;
  }
  // clang-format on
  return IsTexture(options) ? kAligned : kDense;
}

Layout LayoutOf(const Options& options) {
  return {.kind = KindOf(options),
          .axes = options.axes() == Options::NCHW ? Layout::Axes::kNchw : Layout::Axes::kNhwc,
          .tile_x = options.tile_x(),
          .tile_y = options.tile_y(),
          .half_precision = options.half_precision(),
          .normalized = options.normalized()};
}

}  // namespace

absl::Status CheckPlacement(const Options& options) {
  if (options.layout() != Options::TILED && (options.tile_x() != 1 || options.tile_y() != 1)) {
    return InvalidArgument() << "tile_x and tile_y need `layout: TILED`";
  }
  if (options.normalized() && !IsTexture(options)) {
    return InvalidArgument() << "only a texture or an image can be normalized";
  }
  return FootprintOf({ElementType::kFloat32, {0}}, LayoutOf(options)).status();
}

absl::StatusOr<Placement> PlacementOf(const Options& options, Gpu& gpu) {
  WEFT_ASSIGN_OR_RETURN(const Placement place,
                        gpu.GetPlacement(ApiOf(options), IsTexture(options) ? GpuMemory::kTexture
                                                                            : GpuMemory::kBuffer));
  return place.With(place.on_host() ? Layout{.half_precision = options.half_precision()}
                                    : LayoutOf(options));
}

}  // namespace weft::internal
