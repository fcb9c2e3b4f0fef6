// The rules of a run: what a packet or a bound sets off, and which call may come next.

#ifndef WEFT_FRAMEWORK_RUNTIME_DATAFLOW_H_
#define WEFT_FRAMEWORK_RUNTIME_DATAFLOW_H_

#include <span>
#include <vector>

#include "weft/framework/runtime/back_pressure.h"
#include "weft/framework/runtime/run_state.h"

namespace weft::internal {

class Profiler;

// Knows nothing of threads, and calls no calculator. It puts nodes into their ready sets; the
// scheduler takes them out, and brackets each call with Begin and Commit. All of it runs under the
// scheduler's lock, and every method leaves the run settled: all that can be ready is.
class Dataflow {
 public:
  // `profiler` may be null.
  Dataflow(RunState& run_state, Profiler* profiler);

  // Readies the first Opens.
  void Start();

  // For a node just taken from its ready set. Null if it turns out to have nothing to do.
  inline Invocation* Begin(RunNode& node);
  // For a call that has ended. Publishes its results, after those of the node's earlier calls.
  inline void Commit(Invocation& call);

  // What the application does. An empty `packets` moves only the bound.
  void Feed(RunNode& graph_input, std::span<Packet> packets, Timestamp bound);
  void CloseGraphInput(RunNode& graph_input);
  void StopSources();
  Packet Poll(RunNode& poller);
  void SetPollerLimit(RunNode& poller, PollerLimit limit);
  // Says whether somebody wants to add to a throttled graph input.
  void SetWaiting(RunNode& graph_input, bool waiting);

  // Ends the run: calls that are ready still happen, and observers still get what was published.
  void Fail(absl::Status error);
  // Likewise, but nothing more is called.
  void Cancel();

  bool IsIdle() const { return busy_ == 0; }
  // Just one call is ready or in progress.
  bool HasOneCall() const { return busy_ == 1; }
  bool HasFailed() const { return !errors_.empty(); }
  // Nothing can happen any more.
  bool IsOver() const {
    return IsIdle() && (HasFailed() || (open_origins_ == 0 && !back_pressure_.HoldsAProducer()));
  }
  const std::vector<absl::Status>& errors() const { return errors_; }
  absl::Status status() const;
  int64_t completed_calls() const { return completed_calls_; }
  int64_t observed_packets() const { return observed_packets_; }
  BackPressure& back_pressure() { return back_pressure_; }

  // Raised when something has happened that an application thread may wait for, or when there is a
  // new error. The scheduler lowers it.
  bool has_news = false;

 private:
  // The commonest case, by a short cut: express.h.
  inline bool TryForward(Stream& stream, OutputStream& output, Timestamp input_timestamp);
  inline void DeliverOne(RunQueue& queue, Packet&& packet, Timestamp bound);
  inline void MarkDirty(RunNode& node);
  inline void Enqueue(RunNode& node, int rank);

  // Moving packets in general: dataflow.cc.
  void CommitAny(Invocation& call);
  void PublishOutput(const Invocation& call, Stream& stream, OutputStream& output);
  void Settle();
  void Evaluate(RunNode& node);
  Readiness AskHandler(RunNode& node);
  void PassBoundOn(RunNode& node, Timestamp input_bound);
  Invocation& StartCall(RunNode& node, Invocation::Kind kind, Timestamp input_timestamp);
  void ShowBounds(RunNode& node, Invocation& call);
  void PublishCall(Invocation& call);
  void Publish(Stream& stream, std::span<Packet> packets, Timestamp bound);
  bool AdvancePastPackets(Stream& stream, std::span<const Packet> packets);
  void Deliver(Stream& stream, std::span<Packet> packets);
  void NoticeArrival(RunQueue& queue);

  // Beginning a call in general, opening, closing, sources and failure: life_cycle.cc.
  Invocation* BeginAny(RunNode& node);
  void Fill(RunNode& node, Invocation& call);
  bool ReplayConstants(RunNode& node);
  void EvaluateSource(RunNode& node);
  void AfterPublishing(Invocation& call);
  void FailCall(Invocation& call);
  void SetSidePacket(int id, const Packet& packet);
  void MeetOpenWait(RunNode& node);
  void OnOpened(RunNode& node);
  void OnClosed(RunNode& node);
  void OnIdle();
  void StartNextSourceLayer();
  void Record(absl::Status error);
  [[gnu::cold]] void RecordMisordered(const Stream& stream, Timestamp timestamp, bool is_packet);
  [[gnu::cold]] void RecordEndlessBounds(const RunNode& node);

  RunState& run_state_;
  Profiler* const profiler_;
  BackPressure back_pressure_;
  RunNode* dirty_ = nullptr;  // A stack.
  int busy_ = 1;              // Nodes in ready sets, plus calls in progress, plus one until Start.
  int64_t completed_calls_ = 0;
  int64_t observed_packets_ = 0;
  std::vector<absl::Status> errors_;
  bool cancelled_ = false;

  int open_origins_ = 0;  // Sources and graph inputs.
  int open_sources_ = 0;
  std::vector<RunNode*> sources_;  // By layer.
  size_t started_sources_ = 0;     // A prefix of `sources_`.
  size_t closed_sources_ = 0;      // A prefix of those, all known to be closed.
  bool sources_stopped_ = false;
};

}  // namespace weft::internal

#include "weft/framework/runtime/express.h"  // Defines the inline methods.

#endif  // WEFT_FRAMEWORK_RUNTIME_DATAFLOW_H_
