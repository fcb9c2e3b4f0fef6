// Steadies a mask: its values near 0.5 move towards those of the previous frame's mask.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_STEADY_H_
#define WEFT_CALCULATORS_IMAGE_OPS_STEADY_H_

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

class MaskSteadier {
 public:
  MaskSteadier();

  // The masks are of one size. `ratio` is the share of `previous` where `mask` is 0.5.
  absl::StatusOr<Image> Run(const Image& mask, const Image& previous, float ratio);

 private:
  ElementRunner runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_STEADY_H_
