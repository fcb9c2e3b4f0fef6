// A model with channels first is read as a Transpose before and after each convolution. This pass
// remembers a Transpose instead of doing it, so that it meets the next one, which undoes it.

#include <algorithm>
#include <set>
#include <utility>

#include "weft/models/network/pass.h"

namespace weft::internal::network {
namespace {

Integers Inverse(const Integers& order) {
  Integers inverse(order.size());
  for (size_t i = 0; i < order.size(); ++i) inverse[order[i]] = i;
  return inverse;
}

template <typename Order>
Integers Permuted(const Integers& items, const Order& order) {
  Integers result;
  for (const int64_t i : order) result.push_back(items[i]);
  return result;
}

// Stands for stored.Transposed(order).
struct View {
  explicit View(const Term& term) : View(term, Sequence(0, term.rank())) {}
  View(Term stored, Integers order) : stored(std::move(stored)), order(std::move(order)) {}

  Term stored;
  Integers order;
};
using Views = std::vector<View>;

// Neighbouring axes that a reshape turns into other neighbouring axes. None has an extent of 1.
struct Run {
  Integers from;
  Integers to;
};

std::vector<Run> RunsOf(const Extents& from, const Extents& to) {
  std::vector<Run> runs;
  int64_t taken = 1, given = 1;
  for (size_t i = 0, j = 0; taken != given || taken < Product(from);) {
    const bool takes = taken <= given;
    const size_t axis = takes ? i++ : j++;
    const int64_t extent = (takes ? from : to)[axis];
    if (extent == 1) continue;
    if (taken == given) runs.emplace_back();
    (takes ? runs.back().from : runs.back().to).push_back(axis);
    (takes ? taken : given) *= extent;
  }
  return runs;
}

// `long_axes`, behind the other axes of `extents`.
Integers WithUnitAxesFirst(const Extents& extents, const Integers& long_axes) {
  Integers axes = Sequence(0, std::ssize(extents));
  std::erase_if(axes, [&](int64_t axis) { return extents[axis] != 1; });
  axes.insert(axes.end(), long_axes.begin(), long_axes.end());
  return axes;
}

class Delayer {
 public:
  View Rewritten(const Operation& operation, const Views& inputs) {
    return std::visit([&](const auto& kind) { return Rule(kind, inputs); }, operation);
  }

  Term Plain(const View& view) { return StoredAs(view, Sequence(0, view.stored.rank())); }

 private:
  // The Transpose that stores `view` in another order.
  static Integers Change(const View& view, const Integers& order) {
    return Permuted(view.order, Inverse(order));
  }

  Term StoredAs(const View& view, const Integers& order) {
    done_.emplace(view.stored.id, Change(view, order));
    return view.stored.Transposed(Change(view, order));
  }

  // How many elements StoredAs would newly move as the network runs.
  int64_t Cost(const View& view, const Integers& order) const {
    Integers change = Change(view, order);
    if (view.stored.is_constant() || done_.contains({view.stored.id, change})) return 0;
    std::erase_if(change, [&](int64_t axis) { return view.stored.shape[axis] == 1; });
    return std::ranges::is_sorted(change) ? 0 : view.stored.size();
  }

  // Of the orders that the inputs have, the cheapest for all. Then that of the largest input, and
  // then the plain one.
  Integers CommonOrder(const Views& inputs) const {
    std::map<Integers, int64_t> largest;
    for (const auto& [stored, order] : inputs) {
      if (stored.is_constant() || largest.size() == kMaxAxes) continue;
      largest[order] = std::max(largest[order], stored.size());
    }
    const auto merit = [&](const auto& candidate) {
      int64_t cost = 0;
      for (const View& input : inputs) cost += Cost(input, candidate.first);
      return std::pair(-cost, candidate.second);
    };
    return largest.empty() ? inputs[0].order : std::ranges::max_element(largest, {}, merit)->first;
  }

  View AddAs(const Integers& order, const Operation& operation, const Views& inputs) {
    Terms stored;
    for (const View& input : inputs) stored.push_back(StoredAs(input, order));
    return {stored[0].draft->Add(operation, stored), order};
  }

  View AddPlainly(const Operation& operation, const Views& inputs) {
    Terms plain;
    for (const View& input : inputs) plain.push_back(Plain(input));
    return View(plain[0].draft->Add(operation, plain));
  }

  template <typename Kind>
  View Rule(Kind kind, const Views& inputs) {
    if constexpr (requires { kind.axis; }) {
      const Integers order = CommonOrder(inputs);
      kind.axis = order[kind.axis];
      return AddAs(order, kind, inputs);
    } else {
      return AddPlainly(kind, inputs);
    }
  }

  View Rule(const Map& map, const Views& inputs) { return AddAs(CommonOrder(inputs), map, inputs); }

  static View Rule(const Transpose& transpose, const Views& inputs) {
    return {inputs[0].stored, Permuted(inputs[0].order, transpose.order)};
  }

  static View Rule(const Reduce& reduce, const Views& inputs) {
    const auto& [stored, order] = inputs[0];
    const Integers axes = Permuted(order, Sequence(reduce.first, reduce.last + 1));
    return {stored.Reduced(reduce.kind, axes), order};
  }

  // One that looks at a single pixel needs only its channels last.
  View Rule(const Conv& conv, const Views& inputs) {
    const auto& [stored, order] = inputs[0];
    if (conv.window != Window() || order[3] != 3 || Cost(inputs[0], Sequence(0, 4)) == 0) {
      return AddPlainly(conv, inputs);
    }
    return {stored.draft->Add(conv, {stored, Plain(inputs[1]), Plain(inputs[2])}), order};
  }

  // Each run stays where its longest axis is stored, and its other axes are brought there.
  static View Rule(const Reshape& reshape, const Views& inputs) {
    const View& view = inputs[0];
    const Extents extents = Permuted(view.stored.shape, view.order);
    std::vector<Run> runs = RunsOf(extents, reshape.extents);
    std::ranges::sort(runs, {}, [&](const Run& run) {
      const auto length = [&](int64_t axis) { return std::pair(extents[axis], view.order[axis]); };
      return view.order[std::ranges::max(run.from, {}, length)];
    });
    Integers from, to;
    for (const Run& run : runs) {
      from.insert(from.end(), run.from.begin(), run.from.end());
      to.insert(to.end(), run.to.begin(), run.to.end());
    }
    if (std::ranges::is_sorted(to)) {
      return View(view.stored.Transposed(view.order).Reshaped(reshape.extents));
    }
    to = WithUnitAxesFirst(reshape.extents, to);
    const Term joined =
        view.stored.Transposed(Permuted(view.order, WithUnitAxesFirst(extents, from)));
    return {joined.Reshaped(Permuted(reshape.extents, to)), Inverse(to)};
  }

  std::set<std::pair<ValueId, Integers>> done_;
};

}  // namespace

absl::StatusOr<Network> DelayTransposes(const Network& network) {
  Delayer delayer;
  return Rewrite<View>(
      network,
      [&](ValueId id, const Views& in) { return delayer.Rewritten(*network[id].operation, in); },
      [&](const View& output) { return delayer.Plain(output); });
}

}  // namespace weft::internal::network
