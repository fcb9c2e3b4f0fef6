// Runs .tflite models on the CPU.

#ifndef WEFT_MODELS_LITERT_LITERT_MODEL_H_
#define WEFT_MODELS_LITERT_LITERT_MODEL_H_

#include <memory>

#include "weft/models/model.h"

namespace weft::internal {

// The first call loads LiteRT. `threads` is for one run.
absl::StatusOr<std::unique_ptr<Model>> LoadOnLiteRt(ModelFile file, int threads);

}  // namespace weft::internal

#endif  // WEFT_MODELS_LITERT_LITERT_MODEL_H_
