// What the passes of Simplify share.

#ifndef WEFT_MODELS_NETWORK_PASS_H_
#define WEFT_MODELS_NETWORK_PASS_H_

#include <vector>

#include "weft/models/network/draft.h"

namespace weft::internal::network {

// Writes `network` anew, value by value. A pass keeps a `Kept` for each old value, which is a Term
// or can be made from one. `rule(id, inputs)` gives that of an operation's result, and `finish`
// gives the Term for an output.
template <typename Kept>
absl::StatusOr<Network> Rewrite(const Network& network, auto rule, auto finish) {
  return Compose(network.constant_budget, [&](Draft& draft) {
    std::vector<std::optional<Kept>> kept(network.values.size());
    for (const ValueId id : network.inputs) kept[id].emplace(draft.Input(network[id].extents));
    for (ValueId id = 0; id < std::ssize(kept); ++id) {
      const Value& value = network[id];
      if (value.is_constant()) kept[id].emplace(draft.Constant(value));
      if (!value.operation) continue;
      std::vector<Kept> inputs;
      inputs.reserve(value.inputs.size());
      for (const ValueId input : value.inputs) inputs.push_back(*kept[input]);
      kept[id] = rule(id, inputs);
    }
    Terms outputs;
    for (const auto& [id, shape] : network.outputs) {
      outputs.emplace_back(finish(*kept[id])).shape = shape;
    }
    return outputs;
  });
}

// Moves each Transpose past the operations that can work on any order of axes.
absl::StatusOr<Network> DelayTransposes(const Network& network);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_NETWORK_PASS_H_
