// The constants of an .onnx file. Errors are thrown, as in draft.h.

#ifndef WEFT_MODELS_ONNX_TENSORS_H_
#define WEFT_MODELS_ONNX_TENSORS_H_

#include <string>

#include "weft/models/network/draft.h"
#include "weft/models/onnx/onnx_file.pb.h"

namespace weft::internal::onnx {

// The format's numbers.
enum TensorType { kFloat = 1, kInt32 = 6, kInt64 = 7, kBool = 9, kHalf = 10, kDouble = 11 };

// A tensor may be stored in another file, if that is within the folder of `model_path`. That is
// empty if the model has no file.
network::Term ReadConstant(const file::Tensor& tensor, const std::string& model_path,
                           network::Draft& draft);

// The size of the other files that hold the graph's initializers.
size_t ExternalBytes(const file::Graph& graph, const std::string& model_path);

}  // namespace weft::internal::onnx

#endif  // WEFT_MODELS_ONNX_TENSORS_H_
