// The magnitude of the Sobel gradient of an 8-bit picture's first channel.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_EDGES_H_
#define WEFT_CALCULATORS_IMAGE_OPS_EDGES_H_

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

class EdgeFinder {
 public:
  EdgeFinder();

  // The result is an opaque gray, in the picture's format.
  absl::StatusOr<Image> Run(const Image& picture);

 private:
  ElementRunner runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_EDGES_H_
