// A model's file, from which networks can be made.

#ifndef WEFT_MODELS_MODEL_SOURCE_H_
#define WEFT_MODELS_MODEL_SOURCE_H_

#include <span>

#include "weft/models/model.h"
#include "weft/models/network/network.h"

namespace weft::internal {

// Any bytes give a result or an error, in bounded time and memory. An error for what a Network
// cannot express reads well after "it runs on the CPU because ", and names the operator.
class ModelSource {
 public:
  virtual ~ModelSource() = default;

  // As the CPU's engine gives it, so that either can stand in for the other.
  virtual const Model::Signature& signature() const = 0;

  // The inputs fit their slots. Thread-safe.
  virtual absl::StatusOr<network::Network> ToNetwork(std::span<const Shape> inputs) const = 0;
};

}  // namespace weft::internal

#endif  // WEFT_MODELS_MODEL_SOURCE_H_
