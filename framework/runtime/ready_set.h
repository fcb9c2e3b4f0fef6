// The nodes of one executor that could run now.

#ifndef WEFT_FRAMEWORK_RUNTIME_READY_SET_H_
#define WEFT_FRAMEWORK_RUNTIME_READY_SET_H_

#include <atomic>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weft/framework/timestamp.h"

namespace weft::internal {

struct RunNode;

// Each kind of call of each node has a fixed rank, and the highest goes first. That one is kept
// apart, since it is often the only one; the rest are in a bitmap, with a summary bit for each
// word. A source's Process has no rank. Those come last, from a heap.
class ReadySet {
 public:
  // A rank above all those given so far.
  int AddRank(RunNode& node) {
    const size_t rank = by_rank_.size();
    by_rank_.push_back(&node);
    words_.resize(rank / 64 + 1);
    summary_.resize(rank / (64 * 64) + 1);
    return static_cast<int>(rank);
  }

  bool empty() const { return size_ == 0; }
  int size() const { return size_; }
  // How many nodes have been taken: a clock that needs no system call, and no lock to read.
  uint64_t pops() const { return pops_.load(std::memory_order_relaxed); }

  [[gnu::always_inline]] void Push(RunNode& node, unsigned rank) {
    ++size_;
    if (top_ != nullptr) return PushAmongOthers(node, rank);
    top_ = &node;
    top_rank_ = rank;
  }
  void PushSource(RunNode& node, Timestamp order, int id);

  // Both require that the set is not empty.
  RunNode& Top() const { return top_ != nullptr ? *top_ : *sources_.front().node; }
  RunNode& Pop() {
    CountPop();
    if (top_ == nullptr) return PopSource();
    RunNode& node = *std::exchange(top_, nullptr);
    if (in_bitmap_ > 0) PromoteHighest();
    return node;
  }

  // Takes one such node out of turn, if there is any.
  RunNode* PopIf(absl::FunctionRef<bool(const RunNode&)> is_wanted);

 private:
  struct Source {
    bool operator>(const Source& other) const {
      return std::tie(order, id) > std::tie(other.order, other.id);
    }
    Timestamp order;
    int id;
    RunNode* node;
  };

  void CountPop() {
    --size_;
    pops_.store(pops() + 1, std::memory_order_relaxed);
  }
  void PushAmongOthers(RunNode& node, unsigned rank);
  void PromoteHighest();
  void ClearBit(unsigned rank);
  RunNode& PopSource();

  int size_ = 0;
  int in_bitmap_ = 0;
  RunNode* top_ = nullptr;
  unsigned top_rank_ = 0;
  std::atomic<uint64_t> pops_ = 0;
  std::vector<uint64_t> words_;
  std::vector<uint64_t> summary_;
  std::vector<RunNode*> by_rank_;
  std::vector<Source> sources_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_READY_SET_H_
