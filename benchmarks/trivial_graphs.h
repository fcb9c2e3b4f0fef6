// Graphs whose nodes do next to nothing, so that running them measures the framework.

#ifndef WEFT_BENCHMARKS_TRIVIAL_GRAPHS_H_
#define WEFT_BENCHMARKS_TRIVIAL_GRAPHS_H_

#include <chrono>
#include <cstdint>

namespace weft::internal {

enum class Topology {
  kChain,   // `nodes` in a row.
  kFanOut,  // `nodes` side by side, then one that joins them.
};

struct Workload {
  // How many nodes a packet passes, not counting where it comes from.
  int64_t Hops() const { return packets * (topology == Topology::kChain ? nodes : nodes + 1); }

  Topology topology = Topology::kChain;
  int nodes = 10;
  int64_t packets = 100'000;
  int threads = 1;
  std::chrono::microseconds work{};  // For each node to spin.
  bool fed_by_application = false;   // Instead of by a source node.
};

// Each throws StatusError unless every packet arrives.
void RunOnWeft(const Workload& workload);
// Serial function nodes.
void RunOnTbb(const Workload& workload);
// `identity` elements, in a gst-launch-1.0 process. Chains only.
void RunOnGStreamer(const Workload& workload);

inline void Spin(std::chrono::microseconds work) {
  if (work.count() == 0) return;
  const auto end = std::chrono::steady_clock::now() + work;
  while (std::chrono::steady_clock::now() < end) {
  }
}

}  // namespace weft::internal

#endif  // WEFT_BENCHMARKS_TRIVIAL_GRAPHS_H_
