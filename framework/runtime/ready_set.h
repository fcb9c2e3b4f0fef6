// The nodes of one executor that could run now.

#ifndef WEFT_FRAMEWORK_RUNTIME_READY_SET_H_
#define WEFT_FRAMEWORK_RUNTIME_READY_SET_H_

#include <cstdint>
#include <tuple>
#include <vector>

#include "weft/framework/timestamp.h"

namespace weft::internal {

struct RunNode;

// Each kind of call of each node has a fixed rank, and the highest goes first: a bitmap, with a
// summary bit for each word. A source's Process has no rank. Those come last, from a heap.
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
  // How many nodes have been taken: a clock that needs no system call.
  uint64_t pops() const { return pops_; }

  void Push(unsigned rank) {
    words_[rank / 64] |= Bit(rank);
    summary_[rank / (64 * 64)] |= Bit(rank / 64);
    ++size_;
  }
  void PushSource(RunNode& node, Timestamp order, int id);

  // Both require that the set is not empty.
  RunNode& Top() const { return HasRanked() ? *by_rank_[TopRank()] : *sources_.front().node; }
  RunNode& Pop() { return HasRanked() ? Take(TopRank()) : PopSource(); }

  // Takes a node that has been ready since pops() was `mark` or less, if there is one.
  RunNode* PopOlderThan(uint64_t mark);

 private:
  struct Source {
    bool operator>(const Source& other) const {
      return std::tie(order, id) > std::tie(other.order, other.id);
    }
    Timestamp order;
    int id;
    RunNode* node;
  };

  static uint64_t Bit(unsigned index) { return uint64_t{1} << (index % 64); }
  static unsigned HighestBit(uint64_t word) { return 63 - __builtin_clzll(word); }

  bool HasRanked() const { return size_ > source_count_; }
  unsigned TopRank() const {
    const uint64_t* group = &summary_.back();
    while (*group == 0) --group;
    const unsigned word = (group - summary_.data()) * 64 + HighestBit(*group);
    return word * 64 + HighestBit(words_[word]);
  }
  RunNode& Take(unsigned rank) {
    if ((words_[rank / 64] &= ~Bit(rank)) == 0) summary_[rank / (64 * 64)] &= ~Bit(rank / 64);
    --size_;
    ++pops_;
    return *by_rank_[rank];
  }
  RunNode& PopSource();

  int size_ = 0;
  int source_count_ = 0;
  uint64_t pops_ = 0;
  std::vector<uint64_t> words_;
  std::vector<uint64_t> summary_;
  std::vector<RunNode*> by_rank_;
  std::vector<Source> sources_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_READY_SET_H_
