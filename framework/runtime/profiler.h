// Collects a GraphProfile. A run has one only if GraphOptions asks for it.

#ifndef WEFT_FRAMEWORK_RUNTIME_PROFILER_H_
#define WEFT_FRAMEWORK_RUNTIME_PROFILER_H_

#include <chrono>
#include <deque>
#include <map>
#include <span>
#include <thread>
#include <vector>

#include "weft/framework/profile.h"
#include "weft/framework/runtime/run_state.h"
#include "weft/framework/tracing/tracer.h"

namespace weft::internal {

// Durations in bounded memory: 16 buckets for each power of two.
class Histogram {
 public:
  void Add(std::chrono::nanoseconds duration);
  TimeSummary Summary() const;

 private:
  std::chrono::nanoseconds Percentile(int percent) const;

  int64_t count_ = 0;
  std::chrono::nanoseconds total_{};
  std::map<uint64_t, int64_t> counts_;  // By the middle of the bucket.
};

// Used under the scheduler's lock.
class Profiler {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Profiler(const RunState& run_state);

  // Before packets leave the node's queues. Returns how many there are.
  int64_t NoteQueues(const RunNode& node);
  void NotePackets(const Stream& stream, std::span<const Packet> packets);
  // On the thread that ended the call.
  void NoteCall(const Invocation& call, Clock::time_point ended);

  Tracer TracerFor(const RunNode& node) const;

  // All but the spans.
  GraphProfile Profile() const;
  // Needs no lock.
  std::vector<TraceSpan> Spans() const;

 private:
  const RunState& run_state_;
  const std::vector<int64_t> earlier_drops_;
  const Clock::time_point start_ = Clock::now();
  std::vector<Histogram> process_times_;  // By node.
  std::vector<Histogram> latencies_;      // By tap.
  std::map<Timestamp, Clock::time_point> entry_times_;
  std::map<std::thread::id, int> threads_;
  std::deque<TraceEvent> events_;
  std::shared_ptr<SpanLog> spans_;  // Null unless events are kept.
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_PROFILER_H_
