// What each operator of an .onnx file is in a network. Errors are thrown, as in draft.h.

#ifndef WEFT_MODELS_ONNX_OPERATORS_H_
#define WEFT_MODELS_ONNX_OPERATORS_H_

#include <string_view>

#include "weft/models/onnx/node.h"

namespace weft::internal::onnx {

// The versions of the standard operator set that are understood.
inline constexpr int kOldestOpset = 7, kNewestOpset = 29;

struct Operator {
  std::string_view name;
  network::Terms (*write)(Node& node);  // It may leave out the last of the node's outputs.
};

// Null if it is not supported.
const Operator* FindOperator(std::string_view name);

}  // namespace weft::internal::onnx

#endif  // WEFT_MODELS_ONNX_OPERATORS_H_
