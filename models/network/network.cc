#include "weft/models/network/network.h"

#include <algorithm>
#include <utility>

#include "weft/framework/status.h"
#include "weft/models/network/evaluate.h"

namespace weft::internal::network {
namespace {

// A wider one becomes a tree, since a kernel has a branch for each input.
constexpr size_t kWidestConcat = 12;

absl::Status CheckExtents(const Extents& extents) {
  return ResultExtents(Reshape{extents}, {&extents, 1}).status();
}

bool KeepsItsInput(const Operation& operation, const Extents& input, const Extents& result) {
  if (input != result) return false;
  if (const auto* transpose = std::get_if<Transpose>(&operation)) {
    return std::ranges::is_sorted(transpose->order);
  }
  if (const auto* gather = std::get_if<Gather>(&operation)) {
    return std::ranges::adjacent_find(gather->indices, std::greater_equal()) ==
           gather->indices.end();
  }
  return std::holds_alternative<Reshape>(operation) || std::holds_alternative<Pad>(operation) ||
         std::holds_alternative<Concat>(operation) || std::holds_alternative<Reduce>(operation);
}

}  // namespace

absl::StatusOr<ValueId> Network::AddInput(Extents extents) {
  WEFT_RETURN_IF_ERROR(CheckExtents(extents));
  values.push_back({.extents = std::move(extents)});
  return inputs.emplace_back(values.size() - 1);
}

absl::StatusOr<ValueId> Network::AddConstant(Extents extents, std::vector<float> elements) {
  WEFT_RETURN_IF_ERROR(CheckExtents(extents));
  if (Product(extents) != std::ssize(elements)) {
    return InvalidArgument() << "a constant has " << elements.size() << " elements, not "
                             << Product(extents);
  }
  values.push_back({.extents = std::move(extents),
                    .elements = std::make_shared<std::vector<float>>(std::move(elements))});
  return values.size() - 1;
}

absl::StatusOr<ValueId> Network::Add(Operation operation, std::vector<ValueId> inputs) {
  std::vector<Extents> given;
  std::vector<Array> constants;
  for (const ValueId input : inputs) {
    const Value& value = values[input];
    given.push_back(value.extents);
    if (value.is_constant()) constants.push_back({value.extents, value.elements->data()});
  }
  WEFT_ASSIGN_OR_RETURN(Extents extents, ResultExtents(operation, given));
  if (KeepsItsInput(operation, given[0], extents)) return inputs[0];
  if (std::holds_alternative<Conv>(operation) &&
      !(values[inputs[1]].is_constant() && values[inputs[2]].is_constant())) {
    return Unimplemented() << "it computes the weights of a convolution as it runs";
  }
  if (const auto* concat = std::get_if<Concat>(&operation);
      concat && inputs.size() > kWidestConcat) {
    std::vector<ValueId> parts;
    for (std::span rest = inputs; !rest.empty();) {
      const std::span some = rest.first(std::min(rest.size(), kWidestConcat));
      WEFT_ASSIGN_OR_RETURN(parts.emplace_back(), Add(*concat, {some.begin(), some.end()}));
      rest = rest.subspan(some.size());
    }
    return Add(*concat, std::move(parts));
  }
  if (constants.size() < inputs.size()) {
    values.push_back({std::move(extents), std::move(operation), std::move(inputs)});
  } else if (std::holds_alternative<Reshape>(operation)) {
    values.push_back({.extents = std::move(extents), .elements = values[inputs[0]].elements});
  } else {
    const int64_t cost = EvaluationCost(operation, given, extents);
    if (cost > constant_budget) return ResourceExhausted() << "its constants are too large";
    constant_budget -= cost;
    std::vector<float> elements(Product(extents));
    Evaluate(operation, constants, extents, elements.data());
    return AddConstant(std::move(extents), std::move(elements));
  }
  return values.size() - 1;
}

std::vector<std::vector<ValueId>> ReadersOf(const Network& network) {
  std::vector<std::vector<ValueId>> readers(network.values.size());
  for (ValueId id = 0; id < std::ssize(network.values); ++id) {
    for (const ValueId input : network[id].inputs) {
      if (readers[input].empty() || readers[input].back() != id) readers[input].push_back(id);
    }
  }
  return readers;
}

}  // namespace weft::internal::network
