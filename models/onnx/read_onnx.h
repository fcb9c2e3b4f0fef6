// Turns a .onnx file into networks.

#ifndef WEFT_MODELS_ONNX_READ_ONNX_H_
#define WEFT_MODELS_ONNX_READ_ONNX_H_

#include <memory>

#include "weft/models/model_source.h"

namespace weft::internal {

// Fails at once on an operator or a type of tensor that it does not know. What depends on shapes or
// attributes is left to ToNetwork.
absl::StatusOr<std::unique_ptr<ModelSource>> ReadOnnx(ModelFile file);

}  // namespace weft::internal

#endif  // WEFT_MODELS_ONNX_READ_ONNX_H_
