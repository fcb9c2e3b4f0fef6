// The tensors of a .tflite file, and its weights. Errors are thrown, as in draft.h.

#ifndef WEFT_MODELS_TFLITE_TENSORS_H_
#define WEFT_MODELS_TFLITE_TENSORS_H_

#include <span>

#include "weft/models/network/draft.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal::tflite {

using flatbuffers::Table;

enum class TensorType : uint8_t {
  kFloat32 = 0,
  kFloat16 = 1,
  kInt32 = 2,
  kUInt8 = 3,
  kInt64 = 4,
  kInt16 = 7,
  kInt8 = 9,
};

inline bool IsInteger(TensorType type) {
  return type == TensorType::kInt32 || type == TensorType::kInt64;
}

// The other types only store weights.
inline bool IsComputable(TensorType type) {
  return type == TensorType::kFloat32 || IsInteger(type);
}

// Dense, even if it is stored sparse. Quantised weights are floats with their stored values.
network::Term ReadConstant(TfliteReader& reader, const Table& tensor,
                           std::span<const Table* const> buffers, network::Draft& draft);

// What the `stored` values of `tensor` stand for.
network::Term Dequantized(TfliteReader& reader, const Table& tensor, const network::Term& stored);

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_TENSORS_H_
