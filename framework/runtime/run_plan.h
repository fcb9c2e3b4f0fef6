// Everything that one run is made from. Immutable from StartRun on.

#ifndef WEFT_FRAMEWORK_RUNTIME_RUN_PLAN_H_
#define WEFT_FRAMEWORK_RUNTIME_RUN_PLAN_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "weft/framework/config/validated_graph.h"
#include "weft/framework/graph_options.h"
#include "weft/framework/output_stream_poller.h"

namespace weft::internal {

struct PollerLimit {
  int size = -1;
  OutputStreamPoller::WhenFull when_full = OutputStreamPoller::WhenFull::kBlock;
};

// An observer or, without a callback, a poller.
struct Tap {
  std::string stream;
  bool with_bounds = false;
  std::function<absl::Status(const Packet&)> callback;
};

// The side packets that a node with no streams took and made in an earlier run. If it gets the same
// inputs again, Weft reuses those outputs instead of running it.
struct ConstantOutputs {
  std::vector<Packet> inputs;
  std::vector<Packet> outputs;
};
// By the node's name and the names of its output side packets.
using ConstantCache = std::map<std::vector<std::string>, ConstantOutputs>;
ConstantCache::key_type ConstantKey(const ValidatedNode& node);

struct RunPlan {
  std::shared_ptr<const ValidatedGraph> graph;
  GraphOptions options;
  RunEnvironment environment;
  std::vector<std::shared_ptr<const Tap>> taps;
  std::vector<Packet> side_packets;       // By id. Empty unless the application supplied it.
  std::vector<Packet> headers;            // By graph input.
  std::map<int, int> input_queue_limits;  // By graph input.
  ConstantCache constants;
  std::function<void(const absl::Status&)> error_callback;
};

// Fill in a part of a plan whose `graph` is set, and check that it is complete.
absl::Status PlanSidePackets(const std::map<std::string, Packet>& supplied, RunPlan& plan);
absl::Status PlanHeaders(const std::map<std::string, Packet>& headers, RunPlan& plan);
// Adds to `services` the default objects that are needed.
absl::Status PlanServices(ServiceObjects& services, RunPlan& plan);

// The id of a graph input, or NOT_FOUND.
absl::StatusOr<int> FindGraphInput(const ValidatedGraph& graph, std::string_view name);

// Whether the consumers of a channel that the application supplies can take `packet`.
absl::Status CheckSuppliedType(const Channel& channel, const Packet& packet);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_RUN_PLAN_H_
