// Runs .onnx models on the CPU.

#ifndef WEFT_MODELS_ONNXRUNTIME_ONNX_MODEL_H_
#define WEFT_MODELS_ONNXRUNTIME_ONNX_MODEL_H_

#include <memory>

#include "weft/models/model.h"

namespace weft::internal {

// The first call loads ONNX Runtime. `threads` is for one run.
absl::StatusOr<std::unique_ptr<Model>> LoadOnOnnxRuntime(const ModelFile& file, int threads);

}  // namespace weft::internal

#endif  // WEFT_MODELS_ONNXRUNTIME_ONNX_MODEL_H_
