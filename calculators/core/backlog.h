// State for calculators whose inputs arrive unsynchronised, one possibly far ahead of another.

#ifndef WEFT_CALCULATORS_CORE_BACKLOG_H_
#define WEFT_CALCULATORS_CORE_BACKLOG_H_

#include <algorithm>
#include <deque>
#include <utility>

#include "weft/calculators/core/forwarding.h"

namespace weft::internal {

// The packets of one input that have been received and not yet dealt with.
class Backlog {
 public:
  // Call it in every Process, since an empty input tells its bound.
  void Receive(InputStream& input) {
    bound_ = std::max(bound_, BoundAfter(input.Value()));
    if (input.IsEmpty()) return;
    bytes_ += input.Value().PayloadBytes();
    packets_.push_back(std::move(input.Value()));
  }
  // Call it in Close, because no Process call reports the end of the last input to close.
  void End() { bound_ = Timestamp::OneOverPostStream(); }

  bool empty() const { return packets_.empty(); }
  int64_t size() const { return std::ssize(packets_); }
  size_t bytes() const { return bytes_; }
  // The lowest timestamp that may still arrive.
  Timestamp bound() const { return bound_; }
  // The oldest packet's timestamp, or else the bound.
  Timestamp next() const { return empty() ? bound_ : packets_.front().Timestamp(); }
  bool HasPacketBefore(Timestamp limit) const { return !empty() && next() < limit; }

  Packet Pop() {
    Packet oldest = std::move(packets_.front());
    packets_.pop_front();
    bytes_ -= oldest.PayloadBytes();
    return oldest;
  }
  void DropBefore(Timestamp limit) {
    while (HasPacketBefore(limit)) Pop();
  }

 private:
  std::deque<Packet> packets_;
  size_t bytes_ = 0;
  Timestamp bound_ = Timestamp::PreStream();
};

// A value that changes at known timestamps, read by something that may lag behind them.
template <typename T>
class Timeline {
 public:
  explicit Timeline(T initial) : current_(initial) {}

  // `from` rises from call to call.
  void Set(Timestamp from, T value) {
    if (value != (changes_.empty() ? current_ : changes_.back().second)) {
      changes_.emplace_back(from, value);
    }
  }

  T current() const { return current_; }
  // Where the current value ends. Done if no change is known.
  Timestamp end() const { return changes_.empty() ? Timestamp::Done() : changes_.front().first; }
  // Makes the value at `timestamp` the current one.
  void AdvanceTo(Timestamp timestamp) {
    for (; !changes_.empty() && end() <= timestamp; changes_.pop_front()) {
      current_ = changes_.front().second;
    }
  }

 private:
  T current_;
  std::deque<std::pair<Timestamp, T>> changes_;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_CORE_BACKLOG_H_
