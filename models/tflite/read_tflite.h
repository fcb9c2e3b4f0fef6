// Turns a .tflite file into networks.

#ifndef WEFT_MODELS_TFLITE_READ_TFLITE_H_
#define WEFT_MODELS_TFLITE_READ_TFLITE_H_

#include <memory>

#include "weft/models/model_source.h"

namespace weft::internal {

// Fails at once on an operator or a type of tensor that it does not know. What depends on shapes or
// options is left to ToNetwork.
absl::StatusOr<std::unique_ptr<ModelSource>> ReadTflite(ModelFile file);

}  // namespace weft::internal

#endif  // WEFT_MODELS_TFLITE_READ_TFLITE_H_
