#include "weft/models/gpu/fuse.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "weft/models/gpu/layout_text.h"
#include "weft/models/gpu/operator_text.h"
#include "weft/models/gpu/tiling.h"

namespace weft::internal::network {
namespace {

// These keep the text of a kernel small.
constexpr size_t kLongestChain = 48;
constexpr double kMostInlinedReads = 200;
constexpr size_t kMostInlinedCopies = 8;
constexpr size_t kMostPieces = 32;  // Of one output.

constexpr int64_t kOutputAlignment = 64;  // In floats, as a bundle of tensors needs.

using Readers = std::vector<std::vector<ValueId>>;

// An output's last reshapes and concatenations move nothing, if their inputs are written in place.
std::vector<ValueId> PiecesOf(const Network& network, ValueId output) {
  std::vector<ValueId> pieces, pending = {output};
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    const Value& value = network[id];
    const Concat* concat = value.made_by<Concat>();
    const bool is_in_order =
        value.made_by<Reshape>() != nullptr ||
        (concat != nullptr && Product(std::span(value.extents).first(concat->axis)) == 1);
    if (is_in_order && pieces.size() + pending.size() + value.inputs.size() <= kMostPieces) {
      pending.insert(pending.end(), value.inputs.rbegin(), value.inputs.rend());
    } else {
      pieces.push_back(id);
    }
  }
  return pieces;
}

// Each piece gets a copy that nothing reads, which mostly ends up in the chain that makes the
// piece.
void PlaceResults(KernelPlan& plan) {
  Network& network = plan.network;
  plan.uses.resize(network.values.size());
  for (const Network::Output& output : network.outputs) {
    int64_t& end = plan.result_floats;
    end = plan.output_offsets.emplace_back(DivideUp(end, kOutputAlignment) * kOutputAlignment);
    for (const ValueId piece : PiecesOf(network, output.value)) {
      network.values.push_back({network[piece].extents, Map{Function::kIdentity}, {piece}});
      plan.uses.push_back({.is_result = true, .offset = end});
      end += Product(network[piece].extents);
    }
  }
}

// The readers of each value, without those that lead to no result.
Readers LiveReadersOf(const KernelPlan& plan) {
  Readers readers = ReadersOf(plan.network);
  for (ValueId id = std::ssize(readers) - 1; id >= 0; --id) {
    std::erase_if(readers[id], [&](ValueId reader) {
      return readers[reader].empty() && !plan.uses[reader].is_result;
    });
  }
  return readers;
}

// Whether each slice of `value` follows from the same slice of whatever it reads in `chain`.
bool Continues(const Network& network, const Chain& chain, const Value& value) {
  if (value.made_by<Reshape>()) return value.extents.back() == network[chain[0]].extents.back();
  return value.made_by<Map>() && std::ranges::all_of(value.inputs, [&](ValueId input) {
           return std::ranges::count(chain, input) == 0 || network[input].extents == value.extents;
         });
}

// Follows the readers of `head` for as long as it can, and then goes back to the last value that
// all of them led to.
Chain LongestChain(const Network& network, const Readers& readers, const std::vector<bool>& taken,
                   ValueId head) {
  Chain chain = {head};
  size_t whole = 1;
  std::set<ValueId> waiting(readers[head].begin(), readers[head].end());
  while (!waiting.empty() && chain.size() < kLongestChain) {
    const ValueId next = waiting.extract(waiting.begin()).value();
    if (taken[next] || !Continues(network, chain, network[next])) break;
    chain.push_back(next);
    if (waiting.empty()) whole = chain.size();
    if (readers[next].empty()) break;
    waiting.insert(readers[next].begin(), readers[next].end());
  }
  chain.resize(whole);
  return chain;
}

void FormChains(KernelPlan& plan, const Readers& readers) {
  const Network& network = plan.network;
  std::vector<int> depths(network.values.size());
  std::vector<ValueId> heads;
  for (ValueId id = 0; id < std::ssize(depths); ++id) {
    for (const ValueId input : network[id].inputs) {
      depths[id] = std::max(depths[id], depths[input] + 1);
    }
    const bool is_needed = !readers[id].empty() || plan.uses[id].is_result;
    if (network[id].operation && is_needed) heads.push_back(id);
  }
  // Where two heads lead to one sum, it goes to the one that is surer to have a kernel of its own,
  // or else to the later.
  std::ranges::sort(heads, {}, [&](ValueId id) {
    enum Claim { kFullConv, kOtherWork, kMap, kLayout };
    const Value& value = network[id];
    if (IsLayout(value)) return std::tuple(kLayout, 0, id);
    if (value.made_by<Map>()) return std::tuple(kMap, 0, id);  // The earlier, which starts a chain.
    return std::tuple(IsFullConv(value) ? kFullConv : kOtherWork, -depths[id], id);
  });
  std::vector<bool> taken(depths.size());
  for (const ValueId head : heads) {
    if (taken[head]) continue;
    Chain chain =
        IsLayout(network[head]) ? Chain{head} : LongestChain(network, readers, taken, head);
    for (const ValueId id : chain) taken[id] = true;
    const ValueId last = chain.back();
    plan.uses[last].chain = std::move(chain);
  }
}

// Weighs a dispatch against the work that its readers would repeat. Values that are still undecided
// count as stored.
void InlineWhereQuicker(KernelPlan& plan, const Readers& readers) {
  std::vector<ValueId> chain_ends(readers.size());
  for (ValueId id = 0; id < std::ssize(readers); ++id) {
    for (const ValueId member : plan.uses[id].chain) chain_ends[member] = id;
    if (!plan[id].operation) plan.uses[id].reads = ReadsOfGiven(plan[id]);
  }
  for (ValueId id = 0; id < std::ssize(readers); ++id) {
    KernelPlan::Use& use = plan.uses[id];
    if (use.chain.empty() || use.is_result) continue;
    const Reads inlined = ReadsOfChain(plan, use.chain);
    std::set<ValueId> dependents;
    for (const ValueId reader : readers[id]) dependents.insert(chain_ends[reader]);
    if (inlined.slice > kMostInlinedReads || dependents.size() > kMostInlinedCopies) continue;
    const auto time_of_dependents = [&] {
      double time = 0;
      for (const ValueId dependent : dependents) time += BestTiling(plan, dependent).microseconds;
      return time;
    };
    const double apart = plan.target.dispatch_microseconds + BestTiling(plan, id).microseconds +
                         time_of_dependents();
    use.reads = inlined;
    // A Concat's text holds that of all its inputs.
    const auto is_too_long = [&](ValueId dependent) {
      return IsLayout(plan.HeadOf(dependent)) &&
             ReadsOfChain(plan, plan.uses[dependent].chain).slice > kMostInlinedReads;
    };
    use.is_stored = std::ranges::any_of(dependents, is_too_long) || time_of_dependents() > apart;
    if (use.is_stored) use.reads = {};
  }
}

}  // namespace

KernelPlan Fuse(Network network, const Target& target) {
  KernelPlan plan = {target, std::move(network)};
  PlaceResults(plan);
  const Readers readers = LiveReadersOf(plan);
  FormChains(plan, readers);
  InlineWhereQuicker(plan, readers);
  return plan;
}

}  // namespace weft::internal::network
