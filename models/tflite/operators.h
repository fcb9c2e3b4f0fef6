// What each operator of a .tflite file is in a network. Errors are thrown, as in draft.h.

#ifndef WEFT_MODELS_TFLITE_OPERATORS_H_
#define WEFT_MODELS_TFLITE_OPERATORS_H_

#include <string_view>

#include "weft/models/tflite/node.h"

namespace weft::internal::tflite {

struct Operator {
  std::string_view name;  // "CONV_2D", or "custom " and a name.
  int options_type;       // In the schema's union of options. 0 if it has none that matter.
  network::Terms (*write)(const Node& node);
};

// Null if it is not supported.
const Operator* FindOperator(std::string_view name);

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_OPERATORS_H_
