// Where a run's time went. See GraphOptions::profile.

#ifndef WEFT_FRAMEWORK_PROFILE_H_
#define WEFT_FRAMEWORK_PROFILE_H_

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "weft/framework/timestamp.h"

namespace weft {

struct TimeSummary {
  int64_t count = 0;
  std::chrono::nanoseconds total{};
  // Within 4% of the exact values.
  std::chrono::nanoseconds p50{};
  std::chrono::nanoseconds p99{};
};

struct NodeProfile {
  std::string name;
  // Process calls. A deferred one lasts until its completion.
  TimeSummary process;
  // The longest that any of its input queues has been.
  int64_t queue_peak = 0;
  // The packets that its input stream handler dropped, plus its kDroppedCounter.
  int64_t dropped = 0;
};

// A stream that is observed or polled.
struct OutputProfile {
  std::string stream;
  // From when a timestamp entered the graph, by an input or a source, to when it came out here.
  TimeSummary latency;
  int64_t queue_peak = 0;
  int64_t dropped = 0;
};

struct TraceEvent {
  enum class Call : uint8_t { kOpen, kProcess, kClose, kObserve };

  Call call;
  bool deferred;
  int node;    // Index into GraphProfile::nodes, or into outputs for kObserve.
  int thread;  // Numbered from 0, in order of first appearance.
  Timestamp input_timestamp;
  std::chrono::nanoseconds start;  // Since the run started.
  std::chrono::nanoseconds duration;
  // When the call was handed its inputs: the packets queued for the node, and dropped so far.
  int64_t queued;
  int64_t dropped;
};

// Work that a call set off. On a GPU, it goes on after the call.
struct TraceSpan {
  enum class Kind : uint8_t {
    kPlan,      // Planning for new shapes, or compiling.
    kKernel,    // Computing or copying, on the host or within a device.
    kWait,      // Queued on a device, behind other work.
    kTransfer,  // Between the host and a device.
  };

  Kind kind;
  int node;
  std::string detail;
  std::chrono::nanoseconds start;
  std::chrono::nanoseconds duration;
};

struct GraphProfile {
  std::vector<NodeProfile> nodes;
  std::vector<OutputProfile> outputs;
  std::vector<TraceEvent> events;
  std::vector<TraceSpan> spans;
};

// Writes the events and spans as JSON in the Trace Event Format, which Perfetto opens.
void WriteTrace(const GraphProfile& profile, std::ostream& out);

}  // namespace weft

#endif  // WEFT_FRAMEWORK_PROFILE_H_
