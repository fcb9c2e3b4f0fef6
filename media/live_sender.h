// Sends a graph the frames of a camera or a stream, which come whether or not it is ready.

#ifndef WEFT_MEDIA_LIVE_SENDER_H_
#define WEFT_MEDIA_LIVE_SENDER_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>

#include "weft/framework/calculator_graph.h"

namespace weft::internal {

// A frame is dropped if the graph is still at work on this many. With two, a model works on one
// while the one before is drawn and written.
inline constexpr int kLiveFramesInFlight = 2;

// Frames pile up while a run starts, and then come in a burst. So the first frames wait for the
// graph, for as long as it works at their pace. After that, none does. Not thread-safe.
class LiveSender {
 public:
  LiveSender(CalculatorGraph& graph, std::string stream, double frames_per_second)
      : graph_(graph), stream_(std::move(stream)), frames_per_second_(frames_per_second) {}

  // False if the frame was dropped.
  absl::StatusOr<bool> Send(const Packet& frame);

 private:
  using Clock = std::chrono::steady_clock;

  // Until when the next frame may wait.
  Clock::time_point Deadline();

  CalculatorGraph& graph_;
  std::string stream_;
  double frames_per_second_;
  Clock::time_point start_;
  int64_t frames_ = 0;
  bool has_dropped_ = false;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_LIVE_SENDER_H_
