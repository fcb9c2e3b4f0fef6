// Loads a graph, runs it, and moves packets in and out.
//
//   CalculatorGraph graph;
//   WEFT_ASSIGN_OR_RETURN(GraphSource source, LoadGraphFile("edges.pbtxt"));
//   WEFT_RETURN_IF_ERROR(graph.Initialize(std::move(source)));
//   WEFT_RETURN_IF_ERROR(graph.ObserveOutputStream("out", Show));
//   WEFT_RETURN_IF_ERROR(graph.StartRun());
//   WEFT_RETURN_IF_ERROR(graph.AddPacketToInputStream("in", frame.At(Timestamp(0))));
//   WEFT_RETURN_IF_ERROR(graph.CloseAllInputStreams());
//   return graph.WaitUntilDone();

#ifndef WEFT_FRAMEWORK_CALCULATOR_GRAPH_H_
#define WEFT_FRAMEWORK_CALCULATOR_GRAPH_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "weft/framework/counters.h"
#include "weft/framework/deadline.h"
#include "weft/framework/executor.h"
#include "weft/framework/graph_options.h"
#include "weft/framework/graph_service.h"
#include "weft/framework/graph_source.h"
#include "weft/framework/output_stream_poller.h"
#include "weft/framework/packet_type.h"
#include "weft/framework/profile.h"

namespace weft {

// By stream or side packet name.
using PacketMap = std::map<std::string, Packet>;

// Set a graph up from one thread. From StartRun on, any thread may feed it, wait for it or control
// it. A wait whose deadline passes returns DEADLINE_EXCEEDED, with Diagnose() as its message, and
// the run goes on. Waiting from the graph's own calculators or callbacks is refused.
class CalculatorGraph {
 public:
  enum class GraphInputStreamAddMode { WAIT_TILL_NOT_FULL, ADD_IF_NOT_FULL };

  CalculatorGraph();
  // Throws StatusError where Initialize would fail.
  explicit CalculatorGraph(GraphSource source);
  // Cancels a run and waits for the calls in progress.
  ~CalculatorGraph();

  // --- Before Initialize.

  // Supplies the executor that the config declares under `name`; "" is the default executor.
  absl::Status SetExecutor(const std::string& name, std::shared_ptr<Executor> executor);
  // Called with each error as it ends a run, on any thread.
  absl::Status SetErrorCallback(std::function<void(const absl::Status&)> callback);

  // Expands subgraphs and validates the graph. The error has a line for each fault. Once this has
  // succeeded, it cannot be called again. `side_packets` are supplied to every run.
  absl::Status Initialize(GraphSource source, const PacketMap& side_packets = {});
  // A node can name any of `subgraphs` by its `type`. They take precedence over registered ones.
  absl::Status Initialize(GraphSource source, const std::vector<GraphSource>& subgraphs,
                          const PacketMap& side_packets = {});

  // --- Between runs. Each setting applies from the next StartRun on.

  void SetOptions(const GraphOptions& options);
  template <typename T>
  absl::Status SetServiceObject(const GraphService<T>& service,
                                std::type_identity_t<std::shared_ptr<T>> object) {
    return SetService(service.key, std::move(object));
  }
  // Null unless the object was set, or a run has made a default one.
  template <typename T>
  std::shared_ptr<T> GetServiceObject(const GraphService<T>& service) const {
    return std::static_pointer_cast<T>(GetService(service.key));
  }

  // Calls `callback` with each packet of any stream, in order and one at a time, on the producer's
  // executor. With `observe_timestamp_bounds`, an empty packet says that nothing came up to its
  // timestamp. An error or exception from the callback ends the run.
  absl::Status ObserveOutputStream(std::string_view stream,
                                   std::function<absl::Status(const Packet&)> callback,
                                   bool observe_timestamp_bounds = false);
  absl::StatusOr<OutputStreamPoller> AddOutputStreamPoller(std::string_view stream,
                                                           bool observe_timestamp_bounds = false);
  // Overrides max_queue_size for the nodes that read a graph input.
  absl::Status SetInputStreamMaxQueueSize(std::string_view stream, int size);

  // --- Running. After WaitUntilDone, StartRun may be called again; timestamps start afresh.

  // Fails as StartRun would if a side packet is missing, or is of the wrong type.
  absl::Status CheckSidePackets(const PacketMap& side_packets) const;
  // Nodes open in the background, so a failure there shows in a later call.
  absl::Status StartRun(const PacketMap& side_packets = {}, const PacketMap& stream_headers = {});
  // StartRun and WaitUntilDone, for a graph with no inputs.
  absl::Status Run(const PacketMap& side_packets = {});

  // Waits while a full queue downstream throttles the input or, under ADD_IF_NOT_FULL, returns
  // UNAVAILABLE. A packet that is not later than the previous one is refused, and the run goes on.
  // A packet with no timestamp, or of a type that its consumers cannot take, ends the run.
  absl::Status AddPacketToInputStream(std::string_view stream, Packet packet,
                                      Deadline deadline = {});
  // Promises that no packet before `bound` will follow.
  absl::Status SetInputStreamTimestampBound(std::string_view stream, Timestamp bound);
  void SetGraphInputStreamAddMode(GraphInputStreamAddMode mode);
  GraphInputStreamAddMode GetGraphInputStreamAddMode() const;
  absl::Status CloseInputStream(std::string_view stream);
  absl::Status CloseAllInputStreams();
  // Closes the source nodes too.
  absl::Status CloseAllPacketSources();

  // Sends `inputs` at `timestamp`, and settles that timestamp on the other graph inputs. Waits, and
  // returns a packet for each of the config's output streams. That packet is empty if the stream
  // has nothing at `timestamp`, or if the graph can do no more without further input. Only packets
  // that are published during the call are returned, so use an observer for a stream that runs
  // ahead of the inputs. With no deadline, this thread may itself make calls that take a few
  // microseconds, instead of waking a worker.
  absl::StatusOr<PacketMap> Process(Timestamp timestamp, PacketMap inputs, Deadline deadline = {});

  // For the rest of this run, the node's calls at `from` and later see `value` in the option
  // `field`. All three are written as for `weft run --set`. Fails, and the run goes on, if the
  // calculator does not let that option change or has reached `from`. Make a node's changes in the
  // order of their timestamps.
  absl::Status SetNodeOption(std::string_view node, const std::string& field,
                             const std::string& value, Timestamp from);

  // Waits until no call is running or ready to run. Returns the run's error so far.
  absl::Status WaitUntilIdle(Deadline deadline = {});
  // Waits until an observer has been called since the last such wait. Returns OUT_OF_RANGE once the
  // run is over.
  absl::Status WaitForObservedOutput(Deadline deadline = {});
  // Waits until the run has failed, or its inputs and sources are closed and their packets have
  // been processed. Then closes the nodes that are still open, and returns the run's errors.
  absl::Status WaitUntilDone(Deadline deadline = {});

  // Ends the run with CANCELLED. You must still call WaitUntilDone.
  void Cancel();
  // While paused, no call starts.
  void Pause();
  void Resume();

  // --- Looking inside.

  bool HasError() const;
  // Says which node waits for which stream, back to the root cause. Each finding has its own line.
  std::string Diagnose() const;
  // Whether packets are waiting although no call is running or ready to run, or were left waiting
  // when the run ended.
  bool IsStalled() const;
  // Counts the calls of the current or the last run. While it rises, the run is making progress.
  int64_t CompletedCalls() const;
  // Describes the current or the last run. It is empty unless that run was profiled.
  GraphProfile Profile() const;
  CounterFactory* GetCounterFactory();
  // NOT_FOUND if the name is unknown; UNAVAILABLE if the packet has not been set.
  absl::StatusOr<Packet> GetOutputSidePacket(std::string_view name) const;
  // Empty if the stream has none. UNAVAILABLE until its producer has opened.
  absl::StatusOr<Packet> GetStreamHeader(std::string_view stream) const;

  // The config with subgraphs expanded.
  const CalculatorGraphConfig& Config() const;
  // The names have no tags, and are in the config's order.
  std::vector<std::string> InputStreamNames() const;
  std::vector<std::string> OutputStreamNames() const;
  bool HasInputStream(std::string_view stream) const;
  // The type that the producer declares or, failing that, a consumer; it may be "any".
  absl::StatusOr<const PacketType*> StreamType(std::string_view stream) const;
  absl::StatusOr<const PacketType*> SidePacketType(std::string_view name) const;

 private:
  struct State;

  absl::Status SetService(const char* key, std::shared_ptr<void> object);
  std::shared_ptr<void> GetService(const char* key) const;

  std::unique_ptr<State> state_;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_CALCULATOR_GRAPH_H_
