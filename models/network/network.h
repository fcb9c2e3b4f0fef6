// A model as plain data: float32 arrays of known shapes, and the operations between them.

#ifndef WEFT_MODELS_NETWORK_NETWORK_H_
#define WEFT_MODELS_NETWORK_NETWORK_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/models/network/operations.h"

namespace weft::internal::network {

// An index into Network::values.
using ValueId = int;

// The result of an operation, a constant, or else one of the network's inputs.
struct Value {
  bool is_constant() const { return elements != nullptr; }
  // Null unless it is the result of that kind of operation.
  template <typename Kind>
  const Kind* made_by() const {
    return operation ? std::get_if<Kind>(&*operation) : nullptr;
  }

  Extents extents;
  std::optional<Operation> operation;
  std::vector<ValueId> inputs;                         // Of the operation. They come earlier.
  std::shared_ptr<const std::vector<float>> elements;  // Of a constant, row by row.
};

// Add values only through the functions here, which keep the network valid.
struct Network {
  struct Output {
    ValueId value;
    std::vector<int64_t> shape;  // As the model gives it. Unlike Extents, it may have no axes.
  };

  const Value& operator[](ValueId id) const { return values[id]; }

  absl::StatusOr<ValueId> AddInput(Extents extents);
  absl::StatusOr<ValueId> AddConstant(Extents extents, std::vector<float> elements);
  // If the inputs are all constants, so is the result. If it would equal an input, it is that
  // input.
  absl::StatusOr<ValueId> Add(Operation operation, std::vector<ValueId> inputs);

  std::vector<Value> values;
  std::vector<ValueId> inputs;
  std::vector<Output> outputs;

  // How much more work constants may cost, in elements made and products summed. It keeps a damaged
  // file from taking unbounded time or memory.
  int64_t constant_budget = int64_t{1} << 30;
};

// For each value, the values that read it, in order and without repeats.
std::vector<std::vector<ValueId>> ReadersOf(const Network& network);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_NETWORK_NETWORK_H_
