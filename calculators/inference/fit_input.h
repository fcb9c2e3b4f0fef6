// Whether a tensor is what a model takes.

#ifndef WEFT_CALCULATORS_INFERENCE_FIT_INPUT_H_
#define WEFT_CALCULATORS_INFERENCE_FIT_INPUT_H_

#include "weft/models/model.h"

namespace weft::internal {

// Adds or removes leading axes of 1, and repeats a gray picture's channel for a model that takes
// three. Any other difference is an error that gives both forms.
absl::StatusOr<Tensor> FitInput(const Tensor& tensor, const Slot& slot);

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_INFERENCE_FIT_INPUT_H_
