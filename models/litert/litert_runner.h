// Runs a model that LiteRT has compiled, on tensors of the shapes that LiteRT works out.

#ifndef WEFT_MODELS_LITERT_LITERT_RUNNER_H_
#define WEFT_MODELS_LITERT_LITERT_RUNNER_H_

#include <optional>
#include <span>
#include <vector>

#include "weft/formats/tensor.h"
#include "weft/models/litert/litert_api.h"

namespace weft::internal::litert {

// kNone if a Tensor cannot have the type that LiteRT gives this number.
ElementType ElementTypeOf(int number);

// For one thread at a time. Inputs and outputs are in the order of the model's first signature.
class Runner {
 public:
  // `compiled` keeps its error messages in a buffer, and is of a file from IsolateOutputs.
  Runner(const Api& api, Owned compiled, std::vector<ElementType> output_types, bool keeps_state);

  // After a failure, the runner is only fit to be destroyed.
  absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs);

 private:
  absl::Status Allocate(std::span<const Tensor> inputs);
  absl::StatusOr<std::vector<Shape>> OutputShapes(bool allocate) const;
  absl::Status Invoke(std::span<const Tensor> inputs, std::span<Tensor> outputs);
  bool HasRoom() const;
  bool GrowRoom(std::span<const Shape> needed);
  absl::Status CheckRun(int status) const;

  const Api& api_;
  const Owned compiled_;
  const std::vector<ElementType> output_types_;
  const bool keeps_state_;
  std::optional<std::vector<Shape>> input_shapes_;  // What the engine has allocated for.
  // The largest that each output has been since then. Most outputs never change.
  std::vector<Shape> room_;
};

}  // namespace weft::internal::litert

#endif  // WEFT_MODELS_LITERT_LITERT_RUNNER_H_
