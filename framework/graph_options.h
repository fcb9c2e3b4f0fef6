// How a graph is run, as opposed to what it computes.

#ifndef WEFT_FRAMEWORK_GRAPH_OPTIONS_H_
#define WEFT_FRAMEWORK_GRAPH_OPTIONS_H_

#include <cstddef>
#include <functional>
#include <string>

namespace weft {

struct QueueBudget {
  size_t bytes = size_t{1} << 30;  // As Packet::PayloadBytes counts them.
  size_t packets = 1'000'000;
};

struct GraphOptions {
  // If positive, the default executor's number of threads, whatever the config says.
  int threads = 0;

  // For inputs that can wait, such as files. Flow limiters drop nothing and limit nothing. Instead,
  // adding to a graph input waits while threads + 2 of its timestamps are still being worked on. If
  // a node calls CalculatorContract::SetLossless, the run is lossless whatever this says.
  bool lossless = false;

  // The most that one queue may hold. A queue that reaches it pauses its producer, and if that
  // stops the whole graph, the run fails with RESOURCE_EXHAUSTED.
  QueueBudget queue_budget;

  // Time every call, for CalculatorGraph::Profile. Costs two clock readings per call.
  bool profile = false;
  // If positive, the profile also keeps this many of the latest calls, for WriteTrace. That turns
  // `profile` on.
  size_t trace_events = 0;

  // Called with each different warning of a run's calculators, up to 100, one at a time and on any
  // thread. By default they go to standard error.
  std::function<void(const std::string&)> on_warning;

  // A thread that waits for the run calls this every 50 ms. If it returns true, the wait ends as if
  // its deadline had passed. It must not throw.
  std::function<bool()> is_interrupted;

  // If positive, a lossless run's inputs hold back at this many timestamps, instead of threads + 2.
  // With ADD_IF_NOT_FULL, that keeps the results of a camera's frames recent.
  int timestamps_in_flight = 0;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_GRAPH_OPTIONS_H_
