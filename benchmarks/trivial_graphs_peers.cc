#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "oneapi/tbb/flow_graph.h"
#include "oneapi/tbb/global_control.h"
#include "weft/benchmarks/trivial_graphs.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

namespace flow = tbb::flow;

using Relay = flow::function_node<int64_t, int64_t>;
using Joined = std::tuple<int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t>;

}  // namespace

void RunOnTbb(const Workload& workload) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, workload.threads);
  flow::graph graph;
  int64_t sent = 0;
  int64_t received = 0;
  flow::input_node<int64_t> source(graph, [&](tbb::flow_control& control) {
    if (sent == workload.packets) control.stop();
    return sent++;
  });
  std::deque<Relay> relays;
  for (int i = 0; i < workload.nodes; ++i) {
    relays.emplace_back(graph, flow::serial, [work = workload.work](int64_t value) {
      Spin(work);
      return value;
    });
  }
  flow::function_node<int64_t> chain_sink(graph, flow::serial, [&](int64_t) { ++received; });
  flow::join_node<Joined, flow::queueing> join(graph);
  flow::function_node<Joined> join_sink(graph, flow::serial, [&](const Joined&) { ++received; });

  if (workload.topology == Topology::kChain) {
    flow::make_edge(source, relays.front());
    for (size_t i = 1; i < relays.size(); ++i) flow::make_edge(relays[i - 1], relays[i]);
    flow::make_edge(relays.back(), chain_sink);
  } else {
    size_t i = 0;
    const auto connect = [&](auto& port) {
      flow::make_edge(source, relays.at(i));
      flow::make_edge(relays[i++], port);
    };
    std::apply([&](auto&... ports) { (connect(ports), ...); }, join.input_ports());
    flow::make_edge(join, join_sink);
  }
  source.activate();
  graph.wait_for_all();
  if (received != workload.packets) throw StatusError(Internal() << "oneTBB lost packets");
}

void RunOnGStreamer(const Workload& workload) {
  std::string pipeline = "fakesrc num-buffers=" + std::to_string(workload.packets);
  for (int i = 0; i < workload.nodes; ++i) pipeline += " ! identity signal-handoffs=false";
  pipeline += " ! fakesink sync=false enable-last-sample=false";
  std::vector<std::string> words = absl::StrSplit("gst-launch-1.0 -q " + pipeline, ' ');
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0 ||
      waitpid(child, &status, 0) < 0 || status != 0) {
    throw StatusError(Unavailable() << "gst-launch-1.0 failed on " << pipeline);
  }
}

}  // namespace weft::internal
