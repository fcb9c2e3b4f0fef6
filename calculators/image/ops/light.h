// Converts between sRGB's bytes and floats from 0 to 1 that are proportional to light.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_LIGHT_H_
#define WEFT_CALCULATORS_IMAGE_OPS_LIGHT_H_

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

// For 1, 3 or 4 channels. The fourth is alpha, and is only scaled.
class LightConverter {
 public:
  LightConverter();

  absl::StatusOr<Image> ToLinear(const Image& bytes);
  absl::StatusOr<Image> ToSrgb(const Image& floats);

 private:
  ElementRunner to_linear_;
  ElementRunner to_srgb_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_LIGHT_H_
