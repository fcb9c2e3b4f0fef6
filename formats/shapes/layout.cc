#include "weft/formats/layout.h"

#include <bit>
#include <cmath>
#include <ostream>

#include "weft/formats/shapes/sizes.h"
#include "weft/framework/status.h"

namespace weft {
namespace {

using Kind = Layout::Kind;

constexpr int64_t kMaxTiles = 256;  // Along each side.
constexpr int64_t kMaxTextures = 4096;

absl::Status CheckFields(const TensorSpec& spec, const Layout& layout, bool is_texture) {
  if (std::min(layout.tile_x, layout.tile_y) < 1 ||
      std::max(layout.tile_x, layout.tile_y) > kMaxTiles) {
    return InvalidArgument() << "tile_x and tile_y are " << layout.tile_x << " and "
                             << layout.tile_y << ", but each must be from 1 to " << kMaxTiles;
  }
  if (is_texture && layout.normalized && ElementSize(spec.type) > 2) {
    return InvalidArgument() << "only 8 and 16-bit integers can be normalized, not " << spec.type;
  }
  if (is_texture && layout.row_stride != 0) {
    return InvalidArgument() << "a texture has no row stride";
  }
  return absl::OkStatus();
}

// The last row need not be padded.
absl::StatusOr<int64_t> StridedBytes(const Shape& shape, ElementType type, int64_t stride) {
  const int64_t rows = shape.rank() > 0 ? shape.dims[0] : 1;
  const int64_t row_bytes = shape.num_elements() / rows * ElementSize(type);
  if (stride < row_bytes || stride % ElementSize(type) != 0) {
    return InvalidArgument() << "a row stride of " << stride << " bytes does not suit " << type
                             << " " << shape << ", whose rows have " << row_bytes
                             << " bytes in elements of " << ElementSize(type);
  }
  int64_t before_last = 0;
  if (__builtin_mul_overflow(rows - 1, stride, &before_last) || before_last > INT64_MAX / 4) {
    return InvalidArgument() << rows << " rows of stride " << stride << " overflow 64 bits";
  }
  return before_last + row_bytes;
}

// About square, but as wide as it takes to stay within the tallest texture.
void Linearize(int64_t texels, int64_t max_width, int64_t max_height, Footprint& footprint) {
  int64_t width = std::bit_floor(static_cast<uint64_t>(std::sqrt(texels)));
  while (width < max_width && internal::DivideUp(texels, width) > max_height) width *= 2;
  footprint.width = std::min(width, max_width);
  footprint.height = internal::DivideUp(texels, footprint.width);
  footprint.linearized = true;
}

}  // namespace

Layout Layout::For(ElementType type) const {
  using enum ElementType;
  Layout layout = *this;
  if (kind == Kind::kDense) layout.axes = Axes::kNhwc;
  if (kind != Kind::kDense) layout.row_stride = 0;
  if (kind != Kind::kTiled) layout.tile_x = layout.tile_y = 1;
  layout.half_precision &= type == kFloat32;
  layout.normalized &= type != kFloat16 && type != kFloat32 && type != kFloat64;
  return layout;
}

std::ostream& operator<<(std::ostream& out, Layout::Kind kind) {
  constexpr const char* kNames[] = {"DENSE", "PHWC4", "NC4HW4", "ALIGNED", "LINEARIZED", "TILED"};
  return out << kNames[static_cast<int>(kind)];
}

absl::StatusOr<Footprint> FootprintOf(const TensorSpec& spec, const Layout& requested,
                                      int64_t max_texture_side) {
  const Layout layout = requested.For(spec.type);
  const bool is_texture = max_texture_side > 0;
  WEFT_RETURN_IF_ERROR(CheckFields(spec, layout, is_texture));
  Footprint footprint{.type = layout.half_precision ? ElementType::kFloat16 : spec.type};
  const int size = ElementSize(footprint.type);
  const int64_t elements = spec.bytes / ElementSize(spec.type);
  if (elements == 0) return footprint;
  if (layout.kind == Kind::kDense && !is_texture) {
    footprint.bytes = elements * size;
    if (layout.row_stride == 0) return footprint;
    WEFT_ASSIGN_OR_RETURN(footprint.bytes,
                          StridedBytes(spec.shape, footprint.type, layout.row_stride));
    return footprint;
  }

  const int64_t max_height = is_texture ? max_texture_side : INT64_MAX;
  const int64_t max_width = std::max<int64_t>(size == 8 ? max_height / 2 : max_height, 1);
  const internal::ImageExtents image = internal::ExtentsOf(spec.shape, layout.axes);
  const int64_t texels = image.n * image.h * image.w * image.slices();
  footprint.textures = 1;
  switch (layout.kind) {
    case Kind::kDense:
      Linearize(internal::DivideUp(elements, 4), max_width, max_height, footprint);
      break;
    case Kind::kPhwc4:
    case Kind::kNc4hw4:
      footprint.width = image.w;
      footprint.height = texels / image.w;
      break;
    case Kind::kAligned:
      footprint.width = image.w * image.slices();
      footprint.height = image.n * image.h;
      if (footprint.width <= max_width && footprint.height <= max_height) break;
      [[fallthrough]];
    case Kind::kLinearized:
      Linearize(texels, max_width, max_height, footprint);
      break;
    case Kind::kTiled:
      footprint.textures =
          image.n * internal::DivideUp(image.slices(), layout.tile_x * layout.tile_y);
      footprint.width = image.w * layout.tile_x;
      footprint.height = image.h * layout.tile_y;
      break;
  }

  if (is_texture && (footprint.width > max_width || footprint.height > max_height)) {
    return ResourceExhausted() << spec.type << " " << spec.shape << " in layout " << layout.kind
                               << " takes a texture of " << footprint.width << "x"
                               << footprint.height << " texels, but the limit is " << max_width
                               << "x" << max_height;
  }
  if (is_texture && footprint.textures > kMaxTextures) {
    return ResourceExhausted() << spec.type << " " << spec.shape << " in layout " << layout.kind
                               << " takes " << footprint.textures << " textures, but the limit is "
                               << kMaxTextures;
  }
  WEFT_ASSIGN_OR_RETURN(const Shape stored, Shape::Create(Dims{footprint.textures, footprint.height,
                                                               footprint.width, 4 * size}));
  footprint.bytes = stored.num_elements();
  return footprint;
}

internal::ImageExtents internal::ExtentsOf(const Shape& shape, Layout::Axes axes) {
  const Dims& dims = shape.dims;
  if (shape.rank() < 3) {
    return {.n = shape.rank() > 0 ? dims[0] : 1, .c = shape.rank() > 1 ? dims[1] : 1};
  }
  const int64_t* const last = dims.end() - 3;
  int64_t n = 1;
  for (const int64_t* axis = dims.begin(); axis != last; ++axis) n *= *axis;
  if (axes == Layout::Axes::kNhwc) return {n, last[0], last[1], last[2]};
  return {n, last[1], last[2], last[0]};
}

}  // namespace weft
