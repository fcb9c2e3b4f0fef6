#include "weft/media/live_sender.h"

#include <thread>

namespace weft::internal {

absl::StatusOr<bool> LiveSender::Send(const Packet& frame) {
  using Mode = CalculatorGraph::GraphInputStreamAddMode;
  const Clock::time_point deadline = Deadline();
  while (true) {
    graph_.SetGraphInputStreamAddMode(Mode::ADD_IF_NOT_FULL);
    const absl::Status status = graph_.AddPacketToInputStream(stream_, frame);
    graph_.SetGraphInputStreamAddMode(Mode::WAIT_TILL_NOT_FULL);
    if (status.ok()) return true;
    if (!absl::IsUnavailable(status) || graph_.HasError()) return status;
    if (Clock::now() >= deadline) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  has_dropped_ = true;
  return false;
}

LiveSender::Clock::time_point LiveSender::Deadline() {
  constexpr std::chrono::milliseconds kWarmUp(250);  // Models and encoders start slowly.
  constexpr std::chrono::seconds kLongestCatchUp(3);
  if (frames_ == 0) start_ = Clock::now();
  const std::chrono::duration<double> due(static_cast<double>(frames_++) / frames_per_second_);
  if (has_dropped_ || !(due < kLongestCatchUp)) return start_;
  return start_ + kWarmUp + std::chrono::duration_cast<Clock::duration>(due);
}

}  // namespace weft::internal
