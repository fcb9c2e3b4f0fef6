// The operators that a model of either format uses.

#ifndef WEFT_MODELS_METADATA_COUNT_OPERATORS_H_
#define WEFT_MODELS_METADATA_COUNT_OPERATORS_H_

#include <map>
#include <string>

#include "weft/models/model.h"

namespace weft::internal {

// By names such as "CONV_2D" and "custom MaxUnpooling2D", or "Conv" and "com.microsoft.Gelu".
using OperatorCounts = std::map<std::string, int>;

// Counts those of every subgraph, such as the bodies of loops. `file` is a TFLite model, or else is
// taken for ONNX. Any bytes give a result or an error, in bounded time and memory.
absl::StatusOr<OperatorCounts> CountOperators(const ModelFile& file);

}  // namespace weft::internal

#endif  // WEFT_MODELS_METADATA_COUNT_OPERATORS_H_
