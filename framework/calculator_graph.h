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

  // Expands subgraphs and validates, reporting every fault it finds, one per line. Works once.
  // `side_packets` serve every run.
  absl::Status Initialize(GraphSource source, const PacketMap& side_packets = {});
  // `subgraphs` are offered under their `type`, ahead of registered ones.
  absl::Status Initialize(GraphSource source, const std::vector<GraphSource>& subgraphs,
                          const PacketMap& side_packets = {});

  // --- Between runs. Each holds from the next StartRun on.

  void SetOptions(const GraphOptions& options);
  template <typename T>
  absl::Status SetServiceObject(const GraphService<T>& service,
                                std::type_identity_t<std::shared_ptr<T>> object) {
    return SetService(service.key, std::move(object));
  }
  // Null unless it was set, or made for a run.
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
  // UNAVAILABLE. A packet that is not later than the last is refused, and the run goes on; one of
  // a type that its consumers cannot take, or with no timestamp, ends the run.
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

  // Settles `timestamp` on every graph input, with the packet that `inputs` has for it, if any.
  // Returns a packet for each of the config's output streams: an empty one where the graph has
  // nothing at that timestamp, or can do no more without further input. It sees only what is
  // published during the call; observe a stream that runs ahead of the inputs. With no deadline,
  // this thread may itself make calls that take a few microseconds, instead of waking a worker.
  absl::StatusOr<PacketMap> Process(Timestamp timestamp, PacketMap inputs, Deadline deadline = {});

  // For the rest of this run, the node's calls at `from` and later see `value` in the option
  // `field`. All three are written as for `weft run --set`. Fails, and the run goes on, if the
  // calculator does not let that option change or has reached `from`. Make a node's changes in the
  // order of their timestamps.
  absl::Status SetNodeOption(std::string_view node, const std::string& field,
                             const std::string& value, Timestamp from);

  // Until no call is running or ready to run. Returns the run's error so far.
  absl::Status WaitUntilIdle(Deadline deadline = {});
  // Until an observer has been called since the last such wait. OUT_OF_RANGE once the run is over.
  absl::Status WaitForObservedOutput(Deadline deadline = {});
  // Until the run has failed, or its inputs and sources are closed and their packets processed.
  // Then closes the nodes that are still open, and returns the run's errors.
  absl::Status WaitUntilDone(Deadline deadline = {});

  // Ends the run with CANCELLED. WaitUntilDone is still due.
  void Cancel();
  // While paused, no call starts.
  void Pause();
  void Resume();

  // --- Looking inside.

  bool HasError() const;
  // Which node waits for which stream at which bound, back to the root cause; one finding a line.
  std::string Diagnose() const;
  // Whether packets are waiting although no call is running or ready to run, or were left waiting
  // when the run ended.
  bool IsStalled() const;
  // Of the current or the last run. While this rises, the run is getting on.
  int64_t CompletedCalls() const;
  // Of the current or the last run.
  GraphProfile Profile() const;
  CounterFactory* GetCounterFactory();
  // NOT_FOUND if the name is unknown; UNAVAILABLE if the packet has not been set.
  absl::StatusOr<Packet> GetOutputSidePacket(std::string_view name) const;
  // Empty if the stream has none. UNAVAILABLE until its producer has opened.
  absl::StatusOr<Packet> GetStreamHeader(std::string_view stream) const;

  // The config with subgraphs expanded.
  const CalculatorGraphConfig& Config() const;
  // Bare names, in the config's order.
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
