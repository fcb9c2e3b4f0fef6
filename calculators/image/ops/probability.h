// Turns a picture of float logits into one channel of probabilities.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_PROBABILITY_H_
#define WEFT_CALCULATORS_IMAGE_OPS_PROBABILITY_H_

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

class ProbabilityFinder {
 public:
  ProbabilityFinder();

  // The sigmoid of the only channel, or that channel of the softmax of two.
  absl::StatusOr<Image> Run(const Image& logits, int channel);

 private:
  ElementRunner runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_PROBABILITY_H_
