// Scales a picture of any element type, with pixel centres at halves as in OpenCV's resize.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_RESIZE_H_
#define WEFT_CALCULATORS_IMAGE_OPS_RESIZE_H_

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

// Each is the mean of the picture over a window, which may take parts of pixels.
enum class Filter {
  kNearest,
  kLinear,  // The window is one source pixel wide.
  kArea,    // It is one pixel of the result wide. For shrinking.
  kBlur,    // It is three of those wide. Not for enlarging.
};

class Resizer {
 public:
  Resizer();

  absl::StatusOr<Image> Run(const Image& picture, Size size, Filter filter);

 private:
  ElementRunner runner_;
  ElementRunner down_runner_;
  ElementRunner across_runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_RESIZE_H_
