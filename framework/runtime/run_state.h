// The state of one run: nodes, joined by streams that feed queues. It is only data, wired up from a
// plan. Dataflow changes it, under the scheduler's lock.

#ifndef WEFT_FRAMEWORK_RUNTIME_RUN_STATE_H_
#define WEFT_FRAMEWORK_RUNTIME_RUN_STATE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weft/framework/runtime/invocation.h"
#include "weft/framework/runtime/option_changes.h"
#include "weft/framework/runtime/ready_set.h"
#include "weft/framework/runtime/run_plan.h"
#include "weft/framework/runtime/wake_policy.h"
#include "weft/framework/runtime/warnings.h"

namespace weft::internal {

inline constexpr size_t kNoLimit = SIZE_MAX;

struct Stream;

struct RunQueue : InputQueue {
  using InputQueue::bound_;
  using InputQueue::bytes_;
  using InputQueue::discarded_;
  using InputQueue::Drop;
  using InputQueue::dropped_;
  using InputQueue::Pop;
  using InputQueue::Push;

  // Such as `the queue of "frames" at node "join"`.
  std::string Describe() const;

  RunNode* consumer = nullptr;
  Stream* stream = nullptr;
  size_t limit = kNoLimit;
  size_t attention_size = kNoLimit;  // From this size on, BackPressure has a look at each push.
  bool closed = false;               // Its consumer has closed, so packets are discarded.
  bool needs_notice = false;         // A poller or a handler must hear of each arrival.
  bool back_edge = false;
  bool over_budget = false;
  int full_index = -1;  // Among BackPressure's full queues, if it is one.
  int64_t peak = 0;     // Only kept for the profile.
};

struct Stream {
  OutputPort port;
  Timestamp bound = Timestamp::PreStream();
  bool has_carried_packets = false;
  bool has_positive_offset = false;
  RunNode* producer = nullptr;
  std::vector<RunQueue*> readers;  // Nodes by id, then taps in the order they were added.
  // The sources and graph inputs that it descends from. Found when first needed.
  std::optional<std::vector<RunNode*>> origins;
};

struct SidePacket {
  Packet packet;
  std::vector<RunNode*> waiters;
};

// Graph inputs, observers and pollers are nodes too, so that one set of rules moves all packets.
struct RunNode {
  enum class Role : uint8_t { kCalculator, kSource, kObserver, kPoller, kGraphInput };
  enum class State : uint8_t { kUnopened, kOpening, kOpen, kClosing, kClosed };

  // Such as `node "blur"` or `graph input "frames"`; Place() has file and line too.
  std::string Describe() const;
  std::string Place() const { return config != nullptr ? config->Place() : Describe(); }
  bool HasStreams() const { return !inputs.empty() || !outputs.empty(); }

  Role role = Role::kCalculator;
  State state = State::kUnopened;
  bool queued = false;  // In its ready set.
  bool dirty = false;   // In Dataflow's list of nodes to look at.
  // Whether the short cuts of express.h apply. The node must be open, on the default rule and
  // limited to one call at a time, in a run that has not failed and is not profiled.
  bool express = false;
  bool held = false;  // Could run, were it not throttled.
  bool has_offset = false;
  bool has_unseen_bounds = false;  // Its outputs have moved on without its calculator.
  int in_flight = 0;
  int max_in_flight = 1;
  int throttles = 0;         // How many full queues pause it.
  int poller_throttles = 0;  // How many of those the application can empty.
  int full_queues = 0;       // Of its own inputs.

  std::vector<InputQueue*> inputs;  // Each is a RunQueue.
  std::span<Stream> outputs;
  SyncSet sync;
  std::unique_ptr<InputStreamHandler> handler;  // If null, `sync` alone decides.
  Readiness readiness{};                        // While queued.
  // Under the default rule, the queue that must move before the node can get ready. If null, it is
  // ready already, or will be looked at anyway when its call ends or its throttle lifts.
  const InputQueue* awaited = nullptr;
  RunNode* next_dirty = nullptr;

  ReadySet* ready_set = nullptr;
  int executor = 0;
  int rank = 0;  // In the ready set, for calls other than Open.
  int open_rank = 0;
  uint64_t ready_since = 0;  // In its ready set's pops.
  Timestamp source_order;

  CallTimes call_times;

  // A ring of reused objects. The first `in_flight`, from the oldest on, are the calls in progress.
  Invocation* oldest_call = nullptr;
  Invocation* newest_call = nullptr;
  std::vector<std::unique_ptr<Invocation>> all_calls;

  // What the calls themselves use, outside the lock.
  std::unique_ptr<CalculatorBase> calculator;
  std::vector<InputPort> input_ports;
  std::vector<int> checked_inputs;  // Those whose type the producer does not guarantee.
  std::optional<PacketSet> side_inputs;
  std::unique_ptr<OptionChanges> option_changes;  // Null unless the contract allows any.

  int id = 0;  // In the validated graph, or among the taps.
  const ValidatedNode* config = nullptr;
  const CalculatorContract* contract = nullptr;
  int open_waits = 0;  // Side packets and upstream Opens that are still missing.
  PollerLimit poller_limit;
  int waiting_threads = 0;  // The application's threads that wait to poll it or feed it.
};

inline RunQueue& InputOf(const RunNode& node, size_t port) {
  return static_cast<RunQueue&>(*node.inputs[port]);
}

// Whether any reader is still open and minds the order of timestamps.
bool ChecksOrder(const Stream& stream);

struct RunState {
  explicit RunState(RunPlan run_plan);
  RunState(const RunState&) = delete;
  RunState& operator=(const RunState&) = delete;
  ~RunState();

  // Makes `queue` the next input of `consumer`.
  void Connect(Stream& stream, RunQueue& queue, RunNode& consumer);

  const RunPlan plan;
  std::vector<Stream> streams;  // By id.
  std::vector<SidePacket> side_packets;
  std::deque<RunQueue> queues;
  std::vector<const RunQueue*> back_edges;
  std::vector<ReadySet> ready_sets;  // By executor.
  std::vector<RunNode> nodes;        // By id.
  std::vector<RunNode> taps;
  std::vector<RunNode> graph_inputs;

  // Packets to be destroyed once the lock is released.
  std::vector<Packet> discarded;
  CompletionSink* completion_sink = nullptr;
  Warnings warnings;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_RUN_STATE_H_
