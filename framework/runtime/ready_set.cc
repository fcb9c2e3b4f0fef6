#include "weft/framework/runtime/ready_set.h"

#include <algorithm>
#include <functional>

#include "weft/framework/runtime/run_state.h"

namespace weft::internal {
namespace {

uint64_t Bit(unsigned index) { return uint64_t{1} << (index % 64); }
unsigned HighestBit(uint64_t word) { return 63 - __builtin_clzll(word); }

}  // namespace

void ReadySet::PushAmongOthers(RunNode& node, unsigned rank) {
  if (rank > top_rank_) {
    top_ = &node;
    std::swap(rank, top_rank_);
  }
  words_[rank / 64] |= Bit(rank);
  summary_[rank / (64 * 64)] |= Bit(rank / 64);
  ++in_bitmap_;
}

void ReadySet::PromoteHighest() {
  const uint64_t* group = &summary_.back();
  while (*group == 0) --group;
  const unsigned word = (group - summary_.data()) * 64 + HighestBit(*group);
  top_rank_ = word * 64 + HighestBit(words_[word]);
  top_ = by_rank_[top_rank_];
  ClearBit(top_rank_);
}

void ReadySet::ClearBit(unsigned rank) {
  words_[rank / 64] &= ~Bit(rank);
  if (words_[rank / 64] == 0) summary_[rank / (64 * 64)] &= ~Bit(rank / 64);
  --in_bitmap_;
}

void ReadySet::PushSource(RunNode& node, Timestamp order, int id) {
  sources_.push_back({order, id, &node});
  if (sources_.size() > 1) std::ranges::push_heap(sources_, std::greater<>());
  ++size_;
}

RunNode& ReadySet::PopSource() {
  if (sources_.size() > 1) std::ranges::pop_heap(sources_, std::greater<>());
  RunNode& node = *sources_.back().node;
  sources_.pop_back();
  return node;
}

RunNode* ReadySet::PopIf(absl::FunctionRef<bool(const RunNode&)> is_wanted) {
  const auto take = [this](RunNode& node) {
    CountPop();
    return &node;
  };
  if (top_ != nullptr && is_wanted(*top_)) return &Pop();
  for (unsigned word = 0; word < words_.size(); ++word) {
    for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
      const unsigned rank = word * 64 + __builtin_ctzll(bits);
      if (!is_wanted(*by_rank_[rank])) continue;
      ClearBit(rank);
      return take(*by_rank_[rank]);
    }
  }
  const auto source =
      std::ranges::find_if(sources_, [&](const Source& each) { return is_wanted(*each.node); });
  if (source == sources_.end()) return nullptr;
  RunNode& node = *source->node;
  sources_.erase(source);
  std::ranges::make_heap(sources_, std::greater<>());
  return take(node);
}

}  // namespace weft::internal
