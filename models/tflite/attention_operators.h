// The custom operators of MediaPipe's face mesh with attention.

#ifndef WEFT_MODELS_TFLITE_ATTENTION_OPERATORS_H_
#define WEFT_MODELS_TFLITE_ATTENTION_OPERATORS_H_

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "weft/models/network/operations.h"

namespace weft::internal::tflite {

// Empty if none has that name and version. `attributes` is a FlexBuffers map.
absl::StatusOr<std::optional<network::Operation>> ReadAttentionOperator(
    std::string_view name, int version, std::string_view attributes);

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_ATTENTION_OPERATORS_H_
