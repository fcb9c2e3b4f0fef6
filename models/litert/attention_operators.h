// The custom operators of MediaPipe's face mesh with attention. With them the model cuts the lips
// and the eyes out of its own features, and maps what it finds there back.

#ifndef WEFT_MODELS_LITERT_ATTENTION_OPERATORS_H_
#define WEFT_MODELS_LITERT_ATTENTION_OPERATORS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace weft::internal {

// One node of a model, with float32 inputs and one float32 output. Thread-safe.
class Operator {
 public:
  using Extents = std::vector<int32_t>;
  struct Operand {
    Extents extents;
    float* values = nullptr;
  };

  virtual ~Operator() = default;

  // Empty if the inputs do not suit it. Their values are not read.
  virtual std::optional<Extents> OutputExtents(std::span<const Operand> inputs) const = 0;
  // The operands agree with OutputExtents.
  virtual void Run(std::span<const Operand> inputs, const Operand& output) const = 0;
};

// Null if none has that name and version. `attributes` is a FlexBuffers map.
absl::StatusOr<std::unique_ptr<Operator>> MakeAttentionOperator(std::string_view name, int version,
                                                                std::string_view attributes);

}  // namespace weft::internal

#endif  // WEFT_MODELS_LITERT_ATTENTION_OPERATORS_H_
