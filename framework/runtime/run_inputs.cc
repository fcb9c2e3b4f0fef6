// The part of Run that feeds the graph.

#include "weft/framework/runtime/run.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {
namespace {

using Role = RunNode::Role;

// How many more unsettled timestamps than threads a lossless run admits.
constexpr size_t kSpareTimestamps = 2;
// For this long, a throttled input lets the queues drain instead of asking to be woken per packet.
constexpr auto kDrainTime = std::chrono::milliseconds(1);

// The earliest timestamp, from `floor` on, that the node has still to finish with.
Timestamp EarliestWork(const RunNode& node, Timestamp floor) {
  Timestamp earliest = Timestamp::Done();
  const auto consider = [&](Timestamp timestamp) {
    if (timestamp >= floor) earliest = std::min(earliest, timestamp);
  };
  if (node.role == Role::kPoller || node.inputs.empty()) return earliest;
  if (node.in_flight > 0) consider(node.oldest_call->InputTimestamp());
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    const RunQueue& queue = InputOf(node, port);
    if (!queue.empty() && !queue.back_edge) consider(queue.next());
  }
  return earliest;
}

// Listens to the graph's output streams for the length of one Process call. Requires the lock.
class Collector {
 public:
  Collector(RunState& run_state, Timestamp timestamp)
      : run_state_(run_state), timestamp_(timestamp) {
    node_.role = Role::kPoller;
    node_.id = -1;
    node_.waiting_threads = 1;
  }
  ~Collector() {
    for (RunQueue& queue : queues_) {
      std::erase(queue.stream->readers, &queue);
      while (!queue.empty()) queue.Drop();
    }
  }

  absl::Status Connect() {
    const ValidatedGraph& graph = *run_state_.plan.graph;
    for (const std::string& name : graph.output_names) {
      const int id = graph.streams.Find(name);
      if (id < 0) {
        return NotFound() << "no node produces output stream \"" << name << "\""
                          << graph.streams.DidYouMean(name);
      }
      run_state_.Connect(run_state_.streams[id], queues_.emplace_back(), node_);
    }
    return absl::OkStatus();
  }

  bool IsSettled() const {
    return std::ranges::all_of(queues_,
                               [this](const RunQueue& q) { return q.bound() > timestamp_; });
  }

  std::map<std::string, Packet> Take() {
    std::map<std::string, Packet> outputs;
    for (RunQueue& queue : queues_) {
      queue.DropBefore(timestamp_);
      const bool has_packet = !queue.empty() && queue.next() == timestamp_;
      outputs.emplace(*queue.stream->port.name, has_packet ? queue.Pop() : Packet().At(timestamp_));
    }
    return outputs;
  }

 private:
  RunState& run_state_;
  const Timestamp timestamp_;
  RunNode node_;
  std::deque<RunQueue> queues_;
};

}  // namespace

absl::Status Run::AddPacket(int input, Packet packet, bool wait_for_room, Deadline deadline) {
  RunNode& node = graph_inputs_[input];
  const Timestamp timestamp = packet.Timestamp();
  absl::Status validity = CheckPacket(node, packet);
  Scheduler::Recruits recruits;
  {
    const MutexLock lock(scheduler_.mutex());
    if (!validity.ok()) [[unlikely]] {
      if (phase_ == Phase::kRunning) dataflow_.Fail(validity);
      scheduler_.React();
      return validity;
    }
    WEFT_RETURN_IF_ERROR(CheckAddable(node, timestamp));
    if (node.throttles > 0 || !unsettled_.empty()) {
      WEFT_RETURN_IF_ERROR(WaitForRoom(node, wait_for_room, deadline));
      WEFT_RETURN_IF_ERROR(CheckAddable(node, timestamp));
    }
    Feed(node, packet, timestamp);
    recruits = scheduler_.ReactAndRecruit();
  }
  recruits.Wake();
  return absl::OkStatus();
}

absl::Status Run::SetBound(int input, Timestamp bound) {
  const MutexLock lock(scheduler_.mutex());
  RunNode& node = run_state_.graph_inputs[input];
  const Timestamp current = node.outputs[0].bound;
  WEFT_RETURN_IF_ERROR(CheckAddable(node, Timestamp::Done()));
  if (bound < current || bound == Timestamp::Done()) {
    return InvalidArgument() << node.Describe() << ": the bound cannot go from " << current
                             << " to " << bound;
  }
  dataflow_.Feed(node, {}, bound);
  scheduler_.React();
  return absl::OkStatus();
}

void Run::CloseInput(int input) {
  const MutexLock lock(scheduler_.mutex());
  if (phase_ != Phase::kRunning) return;
  dataflow_.CloseGraphInput(run_state_.graph_inputs[input]);
  scheduler_.React();
}

void Run::StopSources() {
  const MutexLock lock(scheduler_.mutex());
  if (phase_ != Phase::kRunning) return;
  dataflow_.StopSources();
  scheduler_.React();
}

absl::StatusOr<std::map<std::string, Packet>> Run::Process(Timestamp timestamp,
                                                           std::vector<Packet> inputs,
                                                           Deadline deadline) {
  WEFT_RETURN_IF_ERROR(CheckMayWait());
  const MutexLock lock(scheduler_.mutex());
  // All or nothing: every input is checked before any is fed.
  const auto takes_part = [&](const RunNode& node) {
    return node.state == RunNode::State::kOpen || !inputs[node.id].IsEmpty();
  };
  for (RunNode& node : run_state_.graph_inputs) {
    inputs[node.id] = std::move(inputs[node.id]).At(timestamp);
    WEFT_RETURN_IF_ERROR(CheckPacket(node, inputs[node.id]));
    if (takes_part(node)) WEFT_RETURN_IF_ERROR(WaitForRoom(node, /*wait=*/true, deadline));
  }
  for (const RunNode& node : run_state_.graph_inputs) {
    if (takes_part(node)) WEFT_RETURN_IF_ERROR(CheckAddable(node, timestamp));
  }

  const auto feed_and_collect =
      [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(
          scheduler_.mutex()) -> absl::StatusOr<std::map<std::string, Packet>> {
    Collector collector(run_state_, timestamp);
    WEFT_RETURN_IF_ERROR(collector.Connect());
    for (RunNode& node : run_state_.graph_inputs) {
      if (takes_part(node)) Feed(node, inputs[node.id], timestamp);
    }
    // A flow limiter would drop the next frame if it had not yet heard that this one is finished.
    const auto is_past = [timestamp](const RunQueue* queue) { return queue->bound() > timestamp; };
    const auto done = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex()) {
      return (collector.IsSettled() && std::ranges::all_of(run_state_.back_edges, is_past)) ||
             scheduler_.IsIdle();
    };
    if (deadline.IsNever()) scheduler_.StandIn(done);
    scheduler_.React();
    const bool has_loops = !run_state_.back_edges.empty();
    if (!scheduler_.Await(deadline, done, {.after_every_call = has_loops, .for_latency = true}))
      return TimedOut("the outputs");
    WEFT_RETURN_IF_ERROR(dataflow_.status());
    return collector.Take();
  };
  auto outputs = feed_and_collect();
  scheduler_.React();
  return outputs;
}

absl::Status Run::CheckAddable(const RunNode& input, Timestamp timestamp) {
  if (dataflow_.HasFailed()) return dataflow_.status();
  if (input.state == RunNode::State::kClosed) {
    return FailedPrecondition() << input.Describe() << " is closed";
  }
  const Stream& stream = input.outputs[0];
  if (timestamp == Timestamp::PostStream() && stream.has_carried_packets) {
    return InvalidArgument() << input.Describe() << ": a packet at " << timestamp
                             << " must be the stream's only one";
  }
  if (timestamp >= stream.bound) return absl::OkStatus();
  return InvalidArgument() << input.Describe() << ": a packet at " << timestamp
                           << " is out of order; the stream is settled up to "
                           << (stream.bound == Timestamp::Min()
                                   ? Timestamp::PreStream()
                                   : stream.bound.PreviousAllowedInStream());
}

absl::Status Run::CheckPacket(const RunNode& input, const Packet& packet) const {
  if (!packet.Timestamp().IsAllowedInStream()) {
    return FailedPrecondition() << input.Describe() << ": a packet cannot be at "
                                << packet.Timestamp();
  }
  WEFT_RETURN_IF_ERROR(CheckSuppliedType(plan().graph->streams[input.id], packet))
      << input.Describe();
  return absl::OkStatus();
}

absl::Status Run::WaitForRoom(RunNode& input, bool wait, Deadline deadline) {
  const auto may_go_on = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex()) {
    return (input.throttles == 0 && HasRoomInWindow(input)) || dataflow_.HasFailed() ||
           input.state == RunNode::State::kClosed;
  };
  if (may_go_on()) return absl::OkStatus();
  // One of the run's own threads might be the one that has to make the room.
  if (wait && scheduler_.IsOwnThread()) return dataflow_.back_pressure().CheckBudgetsBelow(input);

  ++blocked_adders_[input.id];
  dataflow_.SetWaiting(input, true);
  scheduler_.React();
  bool has_given_up = false;
  if (wait) {
    const bool is_lossless = !unsettled_.empty();
    if (!is_lossless) {
      const Deadline drained = std::min(Deadline(kDrainTime).time(), deadline.time());
      scheduler_.Await(drained, may_go_on);
    }
    ++input.waiting_threads;
    has_given_up = !scheduler_.Await(deadline, may_go_on, {.after_every_call = is_lossless});
    --input.waiting_threads;
  }
  dataflow_.SetWaiting(input, --blocked_adders_[input.id] > 0);
  if (!has_given_up && may_go_on()) return absl::OkStatus();
  return wait ? TimedOut("room in the graph")
              : Unavailable() << input.Describe() << " is throttled";
}

bool Run::HasRoomInWindow(const RunNode& input) {
  if (unsettled_.empty()) return true;
  std::deque<Timestamp>& window = unsettled_[input.id];
  const int chosen = plan().options.timestamps_in_flight;
  const size_t capacity = chosen > 0 ? chosen : scheduler_.default_threads() + kSpareTimestamps;
  if (window.size() < capacity) return true;

  // This is asked after every call. The oldest timestamp is mostly where it was, or just after.
  const size_t nodes = run_state_.nodes.size(), all = nodes + run_state_.taps.size();
  Timestamp earliest = Timestamp::Done();
  for (size_t step = 0; step < all; ++step, last_holder_ = (last_holder_ + 1) % all) {
    const RunNode& node = last_holder_ < nodes ? run_state_.nodes[last_holder_]
                                               : run_state_.taps[last_holder_ - nodes];
    earliest = std::min(earliest, EarliestWork(node, window.front()));
    if (earliest == window.front()) break;
  }
  while (!window.empty() && window.front() < earliest) window.pop_front();
  // What is left in an idle graph waits for later input.
  if (window.size() >= capacity && dataflow_.IsIdle()) window.pop_front();
  return window.size() < capacity;
}

void Run::Feed(RunNode& input, Packet& packet, Timestamp timestamp) {
  const size_t count = packet.IsEmpty() ? 0 : 1;
  if (count > 0 && !unsettled_.empty()) unsettled_[input.id].push_back(timestamp);
  dataflow_.Feed(input, std::span(&packet, count), timestamp.NextAllowedInStream());
}

absl::Status Run::SetNodeOption(std::string_view name, const std::string& field,
                                const std::string& value, Timestamp from) {
  if (IsFinished()) return FailedPrecondition() << "the run is over";
  std::vector<std::string> others;
  for (const RunNode& node : nodes_) {
    if (node.config->name() != name) {
      others.push_back(node.config->name());
      continue;
    }
    if (node.option_changes == nullptr) {
      return InvalidArgument() << node.Place() << ": the option \"" << field
                               << "\" cannot change during a run; none of this node's can";
    }
    WEFT_RETURN_IF_ERROR(node.option_changes->Set(field, value, from)) << node.Place();
    return absl::OkStatus();
  }
  return NotFound() << "the graph has no node \"" << name << '"' << DidYouMean(name, others);
}

}  // namespace weft::internal
