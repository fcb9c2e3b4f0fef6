// Graphs and their pollers.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <list>
#include <memory>
#include <thread>
#include <vector>

#include "weft/bindings/c/boundary.h"
#include "weft/bindings/c/handles.h"
#include "weft/bindings/c/options.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/support/text_format.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal {
namespace {

static_assert(WEFT_PRE_STREAM == Timestamp::PreStream().Value() &&
              WEFT_POST_STREAM == Timestamp::PostStream().Value());
using WhenFull = OutputStreamPoller::WhenFull;
static_assert(WhenFull{WEFT_FULL_BLOCK} == WhenFull::kBlock &&
              WhenFull{WEFT_FULL_FAIL} == WhenFull::kFail);

constexpr std::chrono::seconds kQuietWait(5);

Deadline After(int64_t timeout) { return std::chrono::microseconds(std::max<int64_t>(timeout, 0)); }

absl::StatusOr<Timestamp> TimestampOf(int64_t value) {
  const Timestamp timestamp = Timestamp::CreateNoErrorChecking(value);
  if (timestamp.IsAllowedInStream()) return timestamp;
  return InvalidArgument() << value << " is outside the range of timestamps";
}

PacketMap PacketsIn(const weft_packet_map* map) {
  return map != nullptr ? map->packets : PacketMap();
}

}  // namespace
}  // namespace weft::internal

// Each call holds a reference, so that another thread or a callback can free the graph under it.
struct weft_graph : std::enable_shared_from_this<weft_graph> {
  std::shared_ptr<weft_graph> self;  // The application's reference.
  weft::internal::NameList inputs;
  weft::internal::NameList outputs;
  // Not the run's, which a poller can keep alive.
  std::list<weft::internal::UserData> observers;
  weft::CalculatorGraph graph;  // Last, so that its threads stop first.
};

struct weft_poller {
  weft::OutputStreamPoller poller;
};

namespace weft::internal {
namespace {

// The body of a function that makes a graph.
weft_status* MakeGraph(const weft_options* options, weft_graph** graph,
                       absl::FunctionRef<absl::StatusOr<GraphSource>()> load) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(graph);
    WEFT_ASSIGN_OR_RETURN(GraphSource source, load());
    const auto made = std::make_shared<weft_graph>();
    if (options != nullptr) {
      made->graph.SetOptions(options->run);
      WEFT_RETURN_IF_ERROR(made->graph.SetServiceObject(kGpuService, options->gpu));
      WEFT_RETURN_IF_ERROR(made->graph.SetServiceObject(kResourcesService, options->resources));
    }
    WEFT_RETURN_IF_ERROR(made->graph.Initialize(std::move(source)));
    made->inputs.Assign(made->graph.InputStreamNames());
    made->outputs.Assign(made->graph.OutputStreamNames());
    made->self = made;
    *graph = made.get();
    return absl::OkStatus();
  });
}

// The body of a function that uses one.
weft_status* WithGraph(const weft_graph* graph, absl::FunctionRef<absl::Status()> body) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(graph);
    const std::shared_ptr<const weft_graph> reference = graph->shared_from_this();
    return body();
  });
}

// The run has been cancelled.
void EndAndFree(weft_graph* graph) {
  const std::shared_ptr<weft_graph> reference = std::move(graph->self);
  const Deadline quiet(kQuietWait);
  const absl::Status status = graph->graph.WaitUntilDone(quiet);
  if (!absl::IsDeadlineExceeded(status) || !quiet.HasPassed()) return;
  std::fprintf(stderr, "weft: warning: weft_graph_free is waiting for a node or callback:\n%s\n",
               graph->graph.Diagnose().c_str());
  graph->graph.WaitUntilDone().IgnoreError();
}

}  // namespace
}  // namespace weft::internal

using weft::InvalidArgument;
using weft::internal::After;
using weft::internal::CallbackScope;
using weft::internal::Guard;
using weft::internal::MakeGraph;
using weft::internal::PacketsIn;
using weft::internal::TimestampOf;
using weft::internal::UserData;
using weft::internal::WithGraph;
using Loaded = absl::StatusOr<weft::GraphSource>;

weft_status* weft_graph_from_text(const char* text, size_t size, const weft_options* options,
                                  weft_graph** graph) {
  return MakeGraph(options, graph, [&]() -> Loaded {
    WEFT_REQUIRE_ARRAY(text, size);
    return weft::ParseGraph({text, size});
  });
}

weft_status* weft_graph_from_bytes(const void* data, size_t size, const weft_options* options,
                                   weft_graph** graph) {
  return MakeGraph(options, graph, [&]() -> Loaded {
    WEFT_REQUIRE_ARRAY(data, size);
    if (size > weft::internal::kMaxGraphBytes) {
      return weft::ResourceExhausted()
             << "a graph may be at most " << (weft::internal::kMaxGraphBytes >> 20) << " MiB";
    }
    weft::GraphSource source;
    if (source.config.ParseFromArray(data, static_cast<int>(size))) return source;
    return InvalidArgument() << "the " << size << " bytes are not a binary CalculatorGraphConfig";
  });
}

weft_status* weft_graph_from_file(const char* path, const weft_options* options,
                                  weft_graph** graph) {
  return MakeGraph(options, graph, [&]() -> Loaded {
    WEFT_REQUIRE(path);
    return weft::LoadGraphFile(path);
  });
}

weft_status* weft_graph_get_inputs(const weft_graph* graph, const char* const** names,
                                   size_t* count) {
  return WithGraph(graph, [&] { return graph->inputs.Lend(names, count); });
}

weft_status* weft_graph_get_outputs(const weft_graph* graph, const char* const** names,
                                    size_t* count) {
  return WithGraph(graph, [&] { return graph->outputs.Lend(names, count); });
}

weft_status* weft_graph_observe(weft_graph* graph, const char* stream, bool bounds,
                                weft_observer observer, weft_release release, void* user_data) {
  UserData owner(release, user_data);
  return WithGraph(graph, [&]() -> absl::Status {
    WEFT_REQUIRE(stream, observer);
    std::list<UserData> kept;  // So that nothing can fail once the graph has the observer.
    kept.push_back(std::move(owner));
    const auto call = [observer, user_data](const weft::Packet& packet) {
      const CallbackScope scope;
      const weft_packet handle{packet};
      return weft::internal::TakeStatus(observer(user_data, &handle));
    };
    WEFT_RETURN_IF_ERROR(graph->graph.ObserveOutputStream(stream, call, bounds));
    graph->observers.splice(graph->observers.end(), kept);
    return absl::OkStatus();
  });
}

weft_status* weft_graph_add_poller(weft_graph* graph, const char* stream, bool bounds,
                                   weft_poller** poller) {
  return WithGraph(graph, [&]() -> absl::Status {
    WEFT_REQUIRE(stream, poller);
    WEFT_ASSIGN_OR_RETURN(auto made, graph->graph.AddOutputStreamPoller(stream, bounds));
    *poller = new weft_poller{std::move(made)};
    return absl::OkStatus();
  });
}

weft_status* weft_graph_start(weft_graph* graph, const weft_packet_map* side_packets) {
  return WithGraph(graph, [&] { return graph->graph.StartRun(PacketsIn(side_packets)); });
}

weft_status* weft_graph_add_packet(weft_graph* graph, const char* stream, const weft_packet* packet,
                                   int64_t timestamp, int64_t timeout) {
  return WithGraph(graph, [&]() -> absl::Status {
    WEFT_REQUIRE(stream, packet);
    WEFT_ASSIGN_OR_RETURN(const weft::Timestamp time, TimestampOf(timestamp));
    return graph->graph.AddPacketToInputStream(stream, packet->packet.At(time), After(timeout));
  });
}

weft_status* weft_graph_set_bound(weft_graph* graph, const char* stream, int64_t bound) {
  return WithGraph(graph, [&]() -> absl::Status {
    WEFT_REQUIRE(stream);
    WEFT_ASSIGN_OR_RETURN(const weft::Timestamp time, TimestampOf(bound));
    return graph->graph.SetInputStreamTimestampBound(stream, time);
  });
}

weft_status* weft_graph_set_node_option(weft_graph* graph, const char* node, const char* field,
                                        const char* value, int64_t timestamp) {
  return WithGraph(graph, [&]() -> absl::Status {
    WEFT_REQUIRE(node, field, value);
    WEFT_ASSIGN_OR_RETURN(const weft::Timestamp time, TimestampOf(timestamp));
    return graph->graph.SetNodeOption(node, field, value, time);
  });
}

weft_status* weft_graph_process(weft_graph* graph, int64_t timestamp, const weft_packet_map* inputs,
                                int64_t timeout, weft_packet_map** outputs) {
  return WithGraph(graph, [&]() -> absl::Status {
    WEFT_REQUIRE(outputs);
    WEFT_ASSIGN_OR_RETURN(const weft::Timestamp time, TimestampOf(timestamp));
    WEFT_ASSIGN_OR_RETURN(weft::PacketMap packets,
                          graph->graph.Process(time, PacketsIn(inputs), After(timeout)));
    *outputs = new weft_packet_map{std::move(packets)};
    return absl::OkStatus();
  });
}

weft_status* weft_graph_close_input(weft_graph* graph, const char* stream) {
  return WithGraph(graph, [&]() -> absl::Status {
    WEFT_REQUIRE(stream);
    return graph->graph.CloseInputStream(stream);
  });
}

weft_status* weft_graph_close_all(weft_graph* graph) {
  return WithGraph(graph, [&] { return graph->graph.CloseAllPacketSources(); });
}

weft_status* weft_graph_wait_until_idle(weft_graph* graph, int64_t timeout) {
  return WithGraph(graph, [&] { return graph->graph.WaitUntilIdle(After(timeout)); });
}

weft_status* weft_graph_wait_until_done(weft_graph* graph, int64_t timeout) {
  return WithGraph(graph, [&] { return graph->graph.WaitUntilDone(After(timeout)); });
}

weft_status* weft_graph_cancel(weft_graph* graph) {
  return WithGraph(graph, [&] {
    graph->graph.Cancel();
    return absl::OkStatus();
  });
}

weft_status* weft_graph_diagnose(const weft_graph* graph, char** text) {
  return WithGraph(graph, [&]() -> absl::Status {
    WEFT_REQUIRE(text);
    *text = weft::internal::NewString(graph->graph.Diagnose());
    return absl::OkStatus();
  });
}

weft_status* weft_graph_get_side_packet(const weft_graph* graph, const char* name,
                                        weft_packet** packet) {
  return WithGraph(graph, [&]() -> absl::Status {
    WEFT_REQUIRE(name, packet);
    WEFT_ASSIGN_OR_RETURN(weft::Packet found, graph->graph.GetOutputSidePacket(name));
    *packet = new weft_packet{std::move(found)};
    return absl::OkStatus();
  });
}

void weft_graph_free(weft_graph* graph) {
  if (graph == nullptr) return;
  weft_status* const status = Guard([&] {
    graph->graph.Cancel();
    if (CallbackScope::IsActive()) {
      std::thread(weft::internal::EndAndFree, graph).detach();
    } else {
      weft::internal::EndAndFree(graph);
    }
    return absl::OkStatus();
  });
  if (status != nullptr)
    std::fprintf(stderr, "weft: cannot free a graph: %s\n", weft_status_message(status));
  weft_status_free(status);
}

weft_status* weft_poller_next(weft_poller* poller, int64_t timeout, weft_packet** packet) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(poller, packet);
    WEFT_ASSIGN_OR_RETURN(weft::Packet next, poller->poller.Next(After(timeout)));
    *packet = new weft_packet{std::move(next)};
    return absl::OkStatus();
  });
}

weft_status* weft_poller_set_limit(weft_poller* poller, int32_t packets, weft_when_full when_full) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(poller);
    if (packets < 1)
      return InvalidArgument() << "a poller cannot be limited to " << packets << " packets";
    if (when_full < WEFT_FULL_BLOCK || when_full > WEFT_FULL_FAIL) {
      return InvalidArgument() << when_full << " is no weft_when_full";
    }
    poller->poller.SetMaxQueueSize(packets, weft::internal::WhenFull{when_full});
    return absl::OkStatus();
  });
}

void weft_poller_free(weft_poller* poller) {
  if (poller == nullptr) return;
  // The graph keeps the queue, which must neither grow nor hold the run back.
  weft_status_free(Guard([&] {
    poller->poller.SetMaxQueueSize(1, weft::internal::WhenFull::kDropOldest);
    poller->poller.Reset();
    return absl::OkStatus();
  }));
  delete poller;
}
