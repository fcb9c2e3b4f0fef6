// The packets that wait at one input of a node.

#ifndef WEFT_FRAMEWORK_INPUT_QUEUE_H_
#define WEFT_FRAMEWORK_INPUT_QUEUE_H_

#include <cstdint>
#include <vector>

#include "weft/framework/streams.h"

namespace weft {

// What an InputStreamHandler decides on. A ring buffer: in a steady state it does not allocate.
class InputQueue {
 public:
  bool empty() const { return head_ == tail_; }
  size_t size() const { return tail_ - head_; }
  // The oldest is 0.
  const Packet& operator[](size_t index) const { return slots_[(head_ + index) & mask_]; }

  // The lowest timestamp that may still arrive. Done once the stream is closed.
  Timestamp bound() const { return bound_; }
  // The oldest packet's timestamp, or else the bound.
  Timestamp next() const { return empty() ? bound_ : (*this)[0].Timestamp(); }
  bool IsDone() const { return empty() && bound_ == Timestamp::Done(); }

  // Hands the oldest packet to a call.
  [[gnu::always_inline]] void PopTo(InputStream& input) {
    input.packet_ = Pop();
    input.done_ = IsDone();
  }
  // Hands a call an empty packet that tells how far the stream has settled.
  void ShowBoundTo(InputStream& input) const {
    input.packet_ = Packet().At(next().PreviousAllowedInStream());
    input.done_ = IsDone();
  }
  // PopTo if the oldest packet is at `timestamp`, and otherwise ShowBoundTo.
  [[gnu::always_inline]] void DeliverTo(InputStream& input, Timestamp timestamp) {
    !empty() && next() == timestamp ? PopTo(input) : ShowBoundTo(input);
  }
  // Discards the packets before `timestamp`, and counts them as dropped.
  void DropBefore(Timestamp timestamp) {
    while (!empty() && next() < timestamp) Drop();
  }

 protected:
  void Push(Packet&& packet) {
    if (size() == mask_ + 1) [[unlikely]] {
      Grow();
    }
    bytes_ += packet.PayloadBytes();
    std::construct_at(&slots_[tail_++ & mask_], std::move(packet));  // The slot is empty.
  }
  Packet Pop() {
    Packet& slot = slots_[head_++ & mask_];
    bytes_ -= slot.PayloadBytes();
    return std::move(slot);
  }
  void Drop() {
    ++dropped_;
    discarded_->push_back(Pop());
  }

  size_t head_ = 0;  // Both only ever count up.
  size_t tail_ = 0;
  Timestamp bound_ = Timestamp::PreStream();
  size_t bytes_ = 0;
  int64_t dropped_ = 0;
  // Payloads are not destroyed under the graph's lock, since that runs the application's code.
  std::vector<Packet>* discarded_ = nullptr;

 private:
  void Grow();

  size_t mask_ = SIZE_MAX;  // The capacity minus one. The capacity is zero or a power of two.
  std::vector<Packet> slots_;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_INPUT_QUEUE_H_
