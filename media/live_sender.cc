#include "weft/media/live_sender.h"

#include <algorithm>
#include <thread>

namespace weft::internal {

absl::StatusOr<bool> LiveSender::Send(const Packet& frame) {
  WEFT_ASSIGN_OR_RETURN(const bool is_sent, SendBy(Deadline(), frame));
  burst_.has_dropped |= !is_sent;
  idle_since_ = Clock::now();
  return is_sent;
}

LiveSender::Clock::time_point LiveSender::Deadline() {
  using Seconds = std::chrono::duration<double>;
  constexpr std::chrono::milliseconds kWarmUp(250);  // Models and encoders start slowly.
  constexpr Seconds kLongestCatchUp(3);
  const Clock::time_point now = Clock::now();
  if (!idle_since_) {
    burst_ = {.start = now + kWarmUp};
  } else if (Seconds(now - *idle_since_).count() * frames_per_second_ > kLiveFramesInFlight) {
    burst_ = {.start = std::max(now, burst_.start)};
  }
  const Seconds due(static_cast<double>(burst_.frames++) / frames_per_second_);
  if (burst_.has_dropped) return now;
  return burst_.start + std::chrono::duration_cast<Clock::duration>(std::min(kLongestCatchUp, due));
}

absl::StatusOr<bool> LiveSender::SendBy(Clock::time_point deadline, const Packet& frame) {
  using Mode = CalculatorGraph::GraphInputStreamAddMode;
  while (true) {
    graph_.SetGraphInputStreamAddMode(Mode::ADD_IF_NOT_FULL);
    absl::Status status = graph_.AddPacketToInputStream(stream_, frame);
    graph_.SetGraphInputStreamAddMode(Mode::WAIT_TILL_NOT_FULL);
    if (status.ok()) return true;
    if (!absl::IsUnavailable(status) || graph_.HasError()) return status;
    if (Clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace weft::internal
