// Makes LiteRT round a model's 1x1 depthwise convolutions as MediaPipe does.

#ifndef WEFT_MODELS_LITERT_SPLIT_SCALINGS_H_
#define WEFT_MODELS_LITERT_SPLIT_SCALINGS_H_

#include "weft/models/model.h"

namespace weft::internal {

// Such a convolution scales each channel and adds a bias. On x86, MediaPipe's engine rounds after
// each step and LiteRT only once, and a tracker amplifies that difference. So in a copy of the
// model, each becomes a MUL and an ADD. A model without any is not copied. `file` has passed
// CheckTflite.
absl::StatusOr<ModelFile> SplitScalings(ModelFile file);

}  // namespace weft::internal

#endif  // WEFT_MODELS_LITERT_SPLIT_SCALINGS_H_
