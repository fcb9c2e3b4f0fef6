// What a calculator is given in Open, Process and Close.

#ifndef WEFT_FRAMEWORK_CALCULATOR_CONTEXT_H_
#define WEFT_FRAMEWORK_CALCULATOR_CONTEXT_H_

#include <functional>
#include <memory>
#include <string>

#include "weft/framework/calculator_contract.h"
#include "weft/framework/counters.h"
#include "weft/framework/graph_options.h"
#include "weft/framework/resources.h"
#include "weft/framework/streams.h"

namespace weft {
namespace internal {

// What all the nodes of a run share. Immutable once the run has started.
struct RunEnvironment {
  ServiceObjects services;
  std::shared_ptr<CounterFactory> counters;
  bool lossless = false;
  QueueBudget queue_budget;
};

}  // namespace internal

// Ends a deferred call: see CalculatorContext::Defer.
using Completion = std::function<void(absl::Status)>;

// Valid, for one thread at a time, until the call ends.
class CalculatorContext {
 public:
  CalculatorContext(const CalculatorContext&) = delete;
  CalculatorContext& operator=(const CalculatorContext&) = delete;

  InputStreamSet& Inputs() { return inputs_; }
  const InputStreamSet& Inputs() const { return inputs_; }
  OutputStreamSet& Outputs() { return outputs_; }
  const OutputStreamSet& Outputs() const { return outputs_; }
  const PacketSet& InputSidePackets() const { return *side_inputs_; }
  OutputSidePacketSet& OutputSidePackets() { return side_outputs_; }

  // Unstarted in Open, Done in Close, and 0 in a source's Process.
  Timestamp InputTimestamp() const { return input_timestamp_; }

  // The node's options of type T, from `options` or `node_options`, or else T's defaults.
  template <typename T>
  const T& Options() const {
    return contract_.Options<T>();
  }
  template <typename T>
  bool HasOptions() const {
    return contract_.HasOptions<T>();
  }
  const CalculatorOptions& Options() const { return contract_.Options(); }

  // The options at the input timestamp, if the contract called AllowChanges<T>.
  template <typename T>
  std::shared_ptr<const T> CurrentOptions() {
    return std::static_pointer_cast<const T>(ChangedOptions(Options<T>()));
  }

  // Only in Open: Process calls will not overlap, whatever max_in_flight says.
  virtual void SerializeCalls() = 0;

  // Only in Open: OutputStream::SetOffset for every output.
  void SetOffset(TimestampDiff offset) {
    for (OutputStream& output : outputs_) output.SetOffset(offset);
  }

  // Keeps this Process call going after Process has returned OK, without occupying a thread. The
  // context and its inputs stay valid. Add the outputs from any thread, then call the result, once.
  // The run fails if every copy of the result is destroyed without being called. Even a cancelled
  // run waits for the call to end.
  virtual Completion Defer() = 0;

  // Reports how much the calculator is holding while it waits for the input `awaited` to advance.
  // Diagnose shows these packets, and the run fails if they reach the queue budget.
  void SetBacklog(size_t packets, size_t bytes, const InputStream& awaited);

  // Gives the user a warning. Each text is given only once in a run. See GraphOptions::on_warning.
  virtual void Warn(const std::string& text) = 0;

  // For what must not happen in a run that fails, such as replacing a file. `commit` is called once
  // every node has closed without an error, on the thread that waits for the run's end and before
  // this calculator is destroyed. An error from it fails the run.
  void OnSuccess(std::function<absl::Status()> commit) { AddCommit(std::move(commit)); }

  const std::string& NodeName() const { return contract_.GetNodeName(); }
  int NodeId() const { return node_id_; }
  const std::string& CalculatorType() const;
  // In Close, the error that ended the run, if one did.
  const absl::Status& GraphStatus() const { return graph_status_; }
  // Whether the run must drop no frame: see GraphOptions::lossless.
  bool IsLossless() const { return environment_.lossless; }

  template <typename T>
  ServiceBinding<T> Service(const GraphService<T>& service) const {
    return internal::Bind(service, environment_.services);
  }
  const Resources& GetResources() const { return Service(kResourcesService).GetObject(); }
  // The graph's counter "<node name>-<name>". Look it up once, in Open.
  Counter* GetCounter(const std::string& name) const {
    return environment_.counters->GetCounter(NodeName() + "-" + name);
  }

 private:
  friend class OutputSidePacket;
  friend class OutputStream;
  friend class internal::Invocation;

  CalculatorContext(const CalculatorContract& contract, int node_id,
                    const internal::RunEnvironment& environment);
  ~CalculatorContext();

  virtual std::shared_ptr<const google::protobuf::Message> ChangedOptions(
      const google::protobuf::Message& initial) = 0;
  virtual void AddCommit(std::function<absl::Status()> commit) = 0;

  void Fail(const absl::Status& error) {
    status_.Update(error);
    needs_attention_ = true;
  }

  InputStreamSet inputs_;
  OutputStreamSet outputs_;
  Timestamp input_timestamp_;
  absl::Status status_;           // The call's result, or the first misuse of an output.
  bool needs_attention_ = false;  // A call has failed, stopped or set a side packet.
  int node_id_;
  const PacketSet* side_inputs_ = nullptr;
  OutputSidePacketSet side_outputs_;
  const CalculatorContract& contract_;
  const internal::RunEnvironment& environment_;
  absl::Status graph_status_;
  size_t backlog_ = 0;
  int awaited_port_ = 0;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_CALCULATOR_CONTEXT_H_
