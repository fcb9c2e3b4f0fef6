// One use of an operator in a .tflite file. Errors are thrown, as in draft.h.

#ifndef WEFT_MODELS_TFLITE_NODE_H_
#define WEFT_MODELS_TFLITE_NODE_H_

#include <string_view>
#include <vector>

#include "weft/models/network/composites.h"
#include "weft/models/tflite/tensors.h"

namespace weft::internal::tflite {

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

// With the activation that an option names.
inline network::Term Activated(const network::Term& x, int activation) {
  enum { kNone, kZeroUp, kMinusOneToOne, kZeroToSix };
  if (activation == kNone) return x;
  if (activation == kZeroUp) return Apply(network::Function::kRelu, {x});
  if (activation == kMinusOneToOne) return Clamped(x, -1, 1);
  if (activation == kZeroToSix) return Clamped(x, 0, 6);
  network::Refuse("it has an unsupported fused activation");
}

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_NODE_H_
