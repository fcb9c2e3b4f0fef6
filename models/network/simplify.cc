#include "weft/models/network/simplify.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "weft/framework/status.h"
#include "weft/models/network/pass.h"

namespace weft::internal::network {
namespace {

constexpr int64_t kStepCost = 16;  // Many values may each look back along one long chain.

// The operation that gives a term, if it is of this kind. It is a copy, since adding values to the
// draft moves them.
template <typename Kind>
struct Step {
  Kind operation;
  Terms inputs;
};

template <typename Kind>
std::optional<Step<Kind>> StepTo(const Term& term) {
  const Value& value = (*term.draft)[term];
  if (value.made_by<Kind>() == nullptr) return std::nullopt;
  term.draft->Spend(kStepCost);
  Step<Kind> step = {*value.made_by<Kind>()};
  for (const ValueId input : value.inputs) step.inputs.push_back(term.draft->TermOf(input));
  return step;
}

Term BeforeReshape(const Term& term) {
  const auto reshape = StepTo<Reshape>(term);
  return reshape ? reshape->inputs[0] : term;
}

// A constant with one element, or one for each index of the last axis.
bool IsPerChannel(const Term& term) { return term.is_constant() && term.size() == term.extent(-1); }

// A Transpose between two Reshapes that together only reorder each pixel's channels.
std::optional<Term> AsShuffle(const Step<Transpose>& transpose, const Extents& extents) {
  const Term& parts = transpose.inputs[0];
  const Term whole = BeforeReshape(parts);
  std::vector<int> moved = transpose.operation.order;
  std::erase_if(moved, [&](int axis) { return parts.shape[axis] == 1; });
  while (!moved.empty() && moved[0] == std::ranges::min(moved)) moved.erase(moved.begin());
  int64_t block = 1;
  for (const int axis : moved) block *= parts.shape[axis];
  if (whole.extent(-1) != extents.back() || extents.back() % block != 0) return std::nullopt;
  std::ranges::reverse(moved);
  return whole.Reshaped(extents).Gathered(-1, extents.back(), [&](int64_t channel) {
    int64_t source = channel / block * block;
    for (const int axis : moved) {
      source += channel % parts.shape[axis] * Product(std::span(parts.shape).subspan(axis + 1));
      channel /= parts.shape[axis];
    }
    return source;
  });
}

// Each Joined adds an operation, as one with those before it where it can.

Term Joined(const Operation& operation, const Terms& inputs) {
  return inputs[0].draft->Add(operation, inputs);
}

Term Joined(const Reshape& reshape, const Terms& inputs) {
  const Term source = BeforeReshape(inputs[0]);
  if (const auto transpose = StepTo<Transpose>(source)) {
    if (auto shuffle = AsShuffle(*transpose, reshape.extents)) return *std::move(shuffle);
  }
  return source.Reshaped(reshape.extents);
}

Term Joined(Gather gather, const Terms& inputs) {
  Term source = inputs[0];
  if (const auto earlier = StepTo<Gather>(source);
      earlier && earlier->operation.axis == gather.axis) {
    source.draft->Spend(std::ssize(earlier->operation.indices));
    for (int32_t& index : gather.indices) index = earlier->operation.indices[index];
    source = earlier->inputs[0];
  }
  return source.draft->Add(gather, {source});
}

// Goes before any Pads, which a Conv after it may then take over.
Term Joined(const Transpose& transpose, Terms inputs) {
  std::vector<Pad> pads;
  while (const auto pad = StepTo<Pad>(inputs[0])) {
    pads.push_back(pad->operation);
    inputs = pad->inputs;
  }
  Term result = Joined(Operation(transpose), inputs);
  for (; !pads.empty(); pads.pop_back()) {
    Pad& pad = pads.back();
    pad.axis = std::ranges::find(transpose.order, pad.axis) - transpose.order.begin();
    result = result.draft->Add(pad, {result});
  }
  return result;
}

// Goes before a Reshape of something computed, so that one kernel can do both computations.
Term Joined(const Map& map, const Terms& inputs) {
  const auto variable = std::ranges::find_if_not(inputs, &Term::is_constant);
  if (variable == inputs.end()) return Joined(Operation(map), inputs);
  const Term source = BeforeReshape(*variable);
  const Value& value = (*source.draft)[source];
  const bool is_computed = value.made_by<Conv>() || value.made_by<Map>() || value.made_by<Reduce>();
  if (!is_computed || source.id == variable->id) return Joined(Operation(map), inputs);
  Terms arguments;
  for (const Term& input : inputs) {
    const bool has_its_channels =
        input.extent(-1) == source.extent(-1) && input.extent(-1) == variable->extent(-1);
    if (IsPerChannel(input) && (input.size() == 1 || has_its_channels)) {
      arguments.push_back(input.Reshaped({-1}));
    } else if (input.shape == variable->shape && BeforeReshape(input).shape == source.shape) {
      arguments.push_back(BeforeReshape(input));
    } else {
      return Joined(Operation(map), inputs);
    }
  }
  return Apply(map.function, arguments).Reshaped(variable->shape);
}

Term Joined(Conv conv, Terms inputs) {
  while (const auto pad = StepTo<Pad>(inputs[0])) {
    const auto [axis, before, after, value] = pad->operation;
    if (value != 0 || (axis != 1 && axis != 2)) break;
    Sweep& sweep = conv.window[axis - 1];
    if (std::max(sweep.before + before, sweep.after + after) > kMaxElements) break;
    sweep.before += before;
    sweep.after += after;
    inputs[0] = pad->inputs[0];
  }
  return Joined(Operation(conv), inputs);
}

absl::StatusOr<Network> JoinChains(const Network& network) {
  const auto rule = [&](ValueId id, const Terms& inputs) {
    return std::visit([&](const auto& kind) { return Joined(kind, inputs); },
                      *network[id].operation);
  };
  return Rewrite<Term>(network, rule, std::identity());
}

// The Conv that gives `function(result, operand)`, if there is one.
std::optional<Term> AsConv(Function function, const Term& result, const Term& operand) {
  using enum Function;
  const bool scales = function == kMultiply || function == kDivide;
  const bool shifts = function == kAdd || function == kSubtract;
  const auto conv = StepTo<Conv>(result);
  if (!conv || (!scales && !shifts) || !IsPerChannel(operand) ||
      operand.size() > result.extent(-1)) {
    return std::nullopt;
  }
  Terms inputs = conv->inputs;
  if (scales) {
    const auto is_safe = [&](float factor) {
      return std::isnormal(factor) || (factor == 0 && function == kMultiply);
    };
    if (!std::ranges::all_of(operand.floats(), is_safe)) return std::nullopt;
    inputs[1] = Apply(function, {inputs[1], operand.Reshaped({-1, 1, 1, 1})});
  }
  inputs[2] = Apply(function, {inputs[2], operand.Reshaped({-1})});
  return result.draft->Add(conv->operation, inputs);
}

absl::StatusOr<Network> FoldIntoConvs(const Network& network) {
  std::vector<int> uses(network.values.size());
  for (const Value& value : network.values) {
    for (const ValueId input : value.inputs) ++uses[input];
  }
  for (const Network::Output& output : network.outputs) ++uses[output.value];
  const auto rule = [&](ValueId id, const Terms& inputs) {
    const Value& value = network[id];
    if (const Map* map = value.made_by<Map>(); map != nullptr && inputs.size() == 2) {
      const bool commutes = map->function == Function::kAdd || map->function == Function::kMultiply;
      const int i = commutes && inputs[0].is_constant() ? 1 : 0;
      if (uses[value.inputs[i]] == 1) {
        if (auto conv = AsConv(map->function, inputs[i], inputs[1 - i])) return *std::move(conv);
      }
    }
    return inputs[0].draft->Add(*value.operation, inputs);
  };
  return Rewrite<Term>(network, rule, std::identity());
}

}  // namespace

absl::StatusOr<Network> Simplify(const Network& network) {
  // Joining may bring a Transpose next to another, and delaying leaves Reshapes in a row.
  WEFT_ASSIGN_OR_RETURN(Network result, JoinChains(network));
  WEFT_ASSIGN_OR_RETURN(result, DelayTransposes(result));
  WEFT_ASSIGN_OR_RETURN(result, JoinChains(result));
  return FoldIntoConvs(result);
}

}  // namespace weft::internal::network
