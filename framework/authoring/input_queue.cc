#include "weft/framework/input_queue.h"

namespace weft {

void InputQueue::Grow() {
  std::vector<Packet> slots(std::max<size_t>(2 * slots_.size(), 2));
  const size_t mask = slots.size() - 1;
  for (size_t i = head_; i != tail_; ++i) slots[i & mask] = std::move(slots_[i & mask_]);
  slots_ = std::move(slots);
  mask_ = mask;
}

}  // namespace weft
