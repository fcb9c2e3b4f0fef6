// The inputs and outputs that a .tflite file declares.

#ifndef WEFT_MODELS_TFLITE_SIGNATURE_H_
#define WEFT_MODELS_TFLITE_SIGNATURE_H_

#include <string_view>

#include "weft/models/model.h"

namespace weft::internal::tflite {

// Of the subgraph that is run, in that subgraph's order, and under the names that the file's first
// signature gives them. The file has passed CheckTflite.
absl::StatusOr<Model::Signature> ReadSignature(std::string_view file);

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_SIGNATURE_H_
