// Checks a .tflite file's structure. LiteRT follows some of a model's indices and sizes unchecked,
// and crashes if they are damaged.

#ifndef WEFT_MODELS_TFLITE_CHECK_TFLITE_H_
#define WEFT_MODELS_TFLITE_CHECK_TFLITE_H_

#include <string_view>

#include "absl/status/status.h"

namespace weft::internal {

// Checks how the model's operators, tensors and buffers refer to each other. It does not look into
// an operator's options, so it is no defence against a file that was made to do harm.
absl::Status CheckTflite(std::string_view bytes);

}  // namespace weft::internal

#endif  // WEFT_MODELS_TFLITE_CHECK_TFLITE_H_
