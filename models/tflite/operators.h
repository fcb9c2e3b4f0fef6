// What each operator of a .tflite file is in a network. Errors are thrown, as in draft.h.

#ifndef WEFT_MODELS_TFLITE_OPERATORS_H_
#define WEFT_MODELS_TFLITE_OPERATORS_H_

#include <string_view>
#include <vector>

#include "weft/models/tflite/tensors.h"

namespace weft::internal::tflite {

// One use of an operator.
struct Node {
  const network::Term& operator[](size_t input) const { return inputs[input]; }

  // By the field's number in the format's schema.
  template <typename T>
  T Option(int field, T absent = 0) const {
    return options != nullptr ? reader.Scalar<T>(*options, field, absent) : absent;
  }
  bool Flag(int field) const { return Option<uint8_t>(field) != 0; }
  network::Integers List(int field) const {
    if (options == nullptr) return {};
    const std::vector<int32_t> list = reader.Integers(*options, field);
    return {list.begin(), list.end()};
  }

  TfliteReader& reader;
  int version;
  network::Operands inputs;
  std::vector<const Table*> input_tensors;
  int64_t outputs;
  TensorType output_type;
  const Table* options;
  std::string_view attributes;  // Of a custom operator.
};

struct Operator {
  std::string_view name;  // "CONV_2D", or "custom " and a name.
  int options_type;       // In the schema's union of options. 0 if it has none that matter.
  network::Terms (*write)(const Node& node);
};

// Null if it is not supported.
const Operator* FindOperator(std::string_view name);

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_OPERATORS_H_
