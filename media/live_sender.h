// Sends a graph the frames of a camera or a stream, which come whether or not it is ready.

#ifndef WEFT_MEDIA_LIVE_SENDER_H_
#define WEFT_MEDIA_LIVE_SENDER_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "weft/framework/calculator_graph.h"

namespace weft::internal {

// A frame is dropped if the graph is still at work on this many. With two, a model works on one
// while the one before is drawn and written.
inline constexpr int kLiveFramesInFlight = 2;

// Frames pile up while a run starts or a source pauses, and then come in a burst. Those wait for
// the graph, for as long as it works at their pace. Other frames do not wait. Not thread-safe.
class LiveSender {
 public:
  LiveSender(CalculatorGraph& graph, std::string stream, double frames_per_second)
      : graph_(graph), stream_(std::move(stream)), frames_per_second_(frames_per_second) {}

  // False if the frame was dropped.
  absl::StatusOr<bool> Send(const Packet& frame);

 private:
  using Clock = std::chrono::steady_clock;

  struct Burst {
    Clock::time_point start;
    int64_t frames = 0;
    bool has_dropped = false;
  };

  // Until when the next frame may wait.
  Clock::time_point Deadline();
  absl::StatusOr<bool> SendBy(Clock::time_point deadline, const Packet& frame);

  CalculatorGraph& graph_;
  std::string stream_;
  double frames_per_second_;
  Burst burst_;
  std::optional<Clock::time_point> idle_since_;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_LIVE_SENDER_H_
