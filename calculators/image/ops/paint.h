// Paints runs of pixels over an 8-bit RGB or RGBA picture.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_PAINT_H_
#define WEFT_CALCULATORS_IMAGE_OPS_PAINT_H_

#include <span>

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

// The pixels [begin, end) of a row, all within the picture.
struct Stroke {
  int y;
  int begin;
  int end;
  Rgb color;
};

// A GPU is sent only the strokes, so a drawing costs no upload of a picture's size.
class Painter {
 public:
  Painter();

  // A later stroke covers an earlier one, and what is painted is opaque.
  absl::StatusOr<Image> Run(Image picture, std::span<const Stroke> strokes);

 private:
  ElementRunner runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_PAINT_H_
