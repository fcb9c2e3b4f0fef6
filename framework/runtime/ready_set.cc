#include "weft/framework/runtime/ready_set.h"

#include <algorithm>
#include <functional>

#include "weft/framework/runtime/network.h"

namespace weft::internal {

void ReadySet::PushSource(RunNode& node, Timestamp order, int id) {
  sources_.push_back({order, id, &node});
  std::push_heap(sources_.begin(), sources_.end(), std::greater<>());
  ++source_count_;
  ++size_;
}

RunNode& ReadySet::PopSource() {
  std::pop_heap(sources_.begin(), sources_.end(), std::greater<>());
  RunNode& node = *sources_.back().node;
  sources_.pop_back();
  --source_count_;
  --size_;
  ++pops_;
  return node;
}

RunNode* ReadySet::PopOlderThan(uint64_t mark) {
  for (unsigned word = 0; word < words_.size(); ++word) {
    for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
      const unsigned rank = word * 64 + __builtin_ctzll(bits);
      if (by_rank_[rank]->ready_since <= mark) return &Take(rank);
    }
  }
  return !sources_.empty() && sources_.front().node->ready_since <= mark ? &PopSource() : nullptr;
}

}  // namespace weft::internal
