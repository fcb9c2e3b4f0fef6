// Turns a model's scores, one for each pixel and class, into a picture for each class.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_PROBABILITY_H_
#define WEFT_CALCULATORS_IMAGE_OPS_PROBABILITY_H_

#include <vector>

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

enum class Activation { kNone, kSigmoid, kSoftmax };

class ProbabilityFinder {
 public:
  ProbabilityFinder();

  // `scores` is float32 [height, width, classes]. Gives one channel of float32 for each of `count`
  // classes, starting at `first`.
  absl::StatusOr<std::vector<Image>> Run(const Tensor& scores, Activation activation, int first,
                                         int count);

  // The sigmoid of the only channel, or that channel of the softmax of two.
  absl::StatusOr<Image> Run(const Image& logits, int channel);

 private:
  ElementRunner own_runner_;
  ElementRunner softmax_runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_PROBABILITY_H_
