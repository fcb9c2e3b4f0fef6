// How a tensor's elements are arranged in memory. docs/tensors.md has the formulas.

#ifndef WEFT_FORMATS_LAYOUT_H_
#define WEFT_FORMATS_LAYOUT_H_

#include <cstdint>
#include <iosfwd>

#include "absl/status/statusor.h"
#include "weft/formats/element_type.h"
#include "weft/formats/shape.h"

namespace weft {

// The logical form of a tensor, already checked.
struct TensorSpec {
  ElementType type = ElementType::kNone;
  Shape shape;
  int64_t bytes = 0;  // Of the dense elements.
};

// All but kDense group the channels into *slices* of four lanes, and see a tensor as N images of
// H x W x C: rank 3 is one image, and axes before the last three fold into N. As in MediaPipe, rank
// 2 is [N, C] and rank 1 is [N]. Spare lanes, tiles and texels are zero.
struct Layout {
  enum class Kind {
    kDense,       // Row-major. In a texture, four elements to a texel, in rows as for kLinearized.
    kPhwc4,       // [N, S, H, W, 4]
    kNc4hw4,      // [S, N, H, W, 4]
    kAligned,     // [N, H, W, S, 4]. A texture is W * S wide or, if that cannot be, linearized.
    kLinearized,  // The same texels, in rows whose length is a power of two.
    kTiled,       // Caffe2's: each texture has tile_x by tile_y slices of one image.
  };
  enum class Axes { kNhwc, kNchw };

  // Whether two shapes with as many elements would be arranged differently.
  bool DependsOnShape() const { return kind != Kind::kDense || row_stride != 0; }
  // With the fields that mean nothing for this kind and `type` at their defaults.
  Layout For(ElementType type) const;

  friend bool operator==(const Layout&, const Layout&) = default;

  Kind kind = Kind::kDense;
  Axes axes = Axes::kNhwc;  // What the tensor's own axes are.
  int64_t tile_x = 1;
  int64_t tile_y = 1;
  // For kDense outside textures: the bytes from one index of axis 0 to the next. 0 is no padding.
  int64_t row_stride = 0;
  // Stores float32 as float16. Other types are unaffected. See Tensor::WithHome.
  bool half_precision = false;
  // Shaders read a texture of 8 or 16-bit integers as fractions of the largest value.
  bool normalized = false;
};

// "DENSE", "PHWC4" and so on, as graphs spell them.
std::ostream& operator<<(std::ostream& out, Layout::Kind kind);

// The memory that a tensor takes in some layout.
struct Footprint {
  friend bool operator==(const Footprint&, const Footprint&) = default;

  ElementType type = ElementType::kNone;  // As stored.
  int64_t bytes = 0;

  // That memory as textures, one after the other. A texel has four elements: with 64-bit ones, it
  // is two of the GPU's, side by side. All are 0 for an empty tensor, or a dense one in no texture.
  int64_t textures = 0;
  int64_t width = 0;
  int64_t height = 0;
  bool linearized = false;
};

// `max_texture_side` is 0 for memory that is no texture. Fails on fields that do not suit the
// tensor, and on a size past the limit.
absl::StatusOr<Footprint> FootprintOf(const TensorSpec& spec, const Layout& requested,
                                      int64_t max_texture_side = 0);

namespace internal {

struct ImageExtents {
  int64_t slices() const { return (c + 3) / 4; }

  int64_t n = 1, h = 1, w = 1, c = 1;
};
ImageExtents ExtentsOf(const Shape& shape, Layout::Axes axes);

}  // namespace internal
}  // namespace weft

#endif  // WEFT_FORMATS_LAYOUT_H_
