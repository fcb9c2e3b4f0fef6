// The part of Dataflow that begins calls of any kind, and sees to opening, sources, closing and
// failure.

#include "weft/framework/config/faults.h"
#include "weft/framework/runtime/dataflow.h"
#include "weft/framework/runtime/diagnosis.h"

namespace weft::internal {
namespace {

using Kind = Invocation::Kind;
using Role = RunNode::Role;
using State = RunNode::State;

// Calls that were under way can fail after the first error; more than this would only be noise.
constexpr size_t kMostErrors = 20;

int LayerOf(const RunNode* source) { return source->config->config().source_layer(); }

}  // namespace

Dataflow::Dataflow(RunState& run_state, Profiler* profiler)
    : run_state_(run_state), profiler_(profiler), back_pressure_(run_state, [this](RunNode& node) {
        if (node.role == Role::kGraphInput) {
          has_news |= node.waiting_threads > 0;
        } else if (node.held) {
          MarkDirty(node);
        }
      }) {
  for (RunNode& node : run_state.nodes) {
    if (node.role == Role::kSource) sources_.push_back(&node);
  }
  std::ranges::sort(sources_, {}, [](RunNode* node) { return std::pair(LayerOf(node), node->id); });
  open_sources_ = static_cast<int>(sources_.size());
  open_origins_ = open_sources_ + static_cast<int>(run_state.graph_inputs.size());
}

void Dataflow::Start() {
  --busy_;
  for (RunNode& node : run_state_.nodes) {
    if (node.open_waits == 0) Enqueue(node, node.open_rank);
  }
  for (RunNode& tap : run_state_.taps) {
    if (tap.role == Role::kObserver) MarkDirty(tap);
  }
  Settle();
}

Invocation* Dataflow::BeginAny(RunNode& node) {
  Invocation* call = nullptr;
  if (cancelled_ || node.state == State::kClosed) {
    // Nothing to do.
  } else if (node.state == State::kUnopened) {
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const RunQueue& queue = InputOf(node, port);
      if (!queue.back_edge) node.input_ports[port].header = queue.stream->port.header;
    }
    node.state = State::kOpening;
    if (!ReplayConstants(node)) call = &StartCall(node, Kind::kOpen, Timestamp::Unstarted());
  } else {
    if (node.role == Role::kSource && sources_stopped_) node.readiness = Readiness::Close();
    if (node.handler != nullptr) node.readiness = AskHandler(node);
    if (node.readiness.state == Readiness::State::kProcess && node.throttles == 0) {
      call = &StartCall(node, Kind::kProcess, node.readiness.timestamp);
      if (node.role != Role::kSource) Fill(node, *call);
    } else if (node.readiness.state == Readiness::State::kClose && node.in_flight == 0) {
      node.state = State::kClosing;
      call = &StartCall(node, Kind::kClose, Timestamp::Done());
    }
  }
  if (call == nullptr) --busy_;
  if (!cancelled_ && node.in_flight < node.max_in_flight) MarkDirty(node);
  Settle();
  return call;
}

void Dataflow::Fill(RunNode& node, Invocation& call) {
  if (node.handler == nullptr) {
    node.sync.Fill(node.readiness.timestamp, node.inputs, call.Inputs().begin());
    return back_pressure_.OnShrinkage(node);
  }
  try {
    node.handler->Fill(node.readiness.timestamp, node.inputs, call.Inputs().begin());
  } catch (...) {
    Record(StatusBuilder(CurrentExceptionStatus()) << node.Place());
  }
  call.settles_input = node.contract->GetProcessTimestampBounds() ||
                       !std::ranges::all_of(call.Inputs(), &InputStream::IsEmpty);
  back_pressure_.OnShrinkage(node);
}

bool Dataflow::ReplayConstants(RunNode& node) {
  if (node.HasStreams()) return false;
  const auto earlier = run_state_.plan.constants.find(ConstantKey(*node.config));
  if (earlier == run_state_.plan.constants.end() ||
      !std::ranges::equal(earlier->second.inputs, node.config->channels[kSideInputs], {}, {},
                          [this](int id) { return run_state_.side_packets[id].packet; })) {
    return false;
  }
  node.state = State::kClosed;
  const Packet* packet = earlier->second.outputs.data();
  for (const int id : node.config->channels[kSideOutputs]) SetSidePacket(id, *packet++);
  return true;
}

void Dataflow::EvaluateSource(RunNode& node) {
  node.held = false;
  if (node.role != Role::kSource || HasFailed()) return;
  if (sources_stopped_ || node.readiness.state == Readiness::State::kClose) {
    return Enqueue(node, node.rank);
  }
  if (started_sources_ == 0 || LayerOf(&node) > LayerOf(sources_[started_sources_ - 1])) return;
  node.held = node.throttles > 0;
  if (node.held) return;
  node.readiness = Readiness::Process(Timestamp(0));
  node.queued = true;
  node.ready_since = node.ready_set->pops();
  node.ready_set->PushSource(node, node.source_order, node.id);
  ++busy_;
}

void Dataflow::AfterPublishing(Invocation& call) {
  RunNode& node = call.node;
  node.source_order = call.source_order;
  if (!call.IsPlain() && node.config != nullptr) {
    for (int port = 0; port < std::ssize(node.config->channels[kSideOutputs]); ++port) {
      SetSidePacket(node.config->channels[kSideOutputs][port], call.side_packet(port));
    }
  }
  if (call.kind == Kind::kOpen) {
    if (call.serializes_calls) node.max_in_flight = 1;
    return OnOpened(node);
  }
  if (call.kind == Kind::kClose) return OnClosed(node);
  observed_packets_ += node.role == Role::kObserver;
  if (!std::exchange(call.stop_requested, false)) return;
  if (node.role == Role::kSource) {
    node.readiness = Readiness::Close();
  } else if (!std::exchange(sources_stopped_, true)) {
    for (RunNode* source : sources_) MarkDirty(*source);
  }
}

void Dataflow::FailCall(Invocation& call) {
  Record(call.status());
  call.DiscardOutputs(run_state_.discarded);
  // Any other node is still owed its Close.
  if (call.kind != Kind::kProcess || call.node.role == Role::kObserver) {
    call.node.state = State::kClosed;
  }
}

void Dataflow::SetSidePacket(int id, const Packet& packet) {
  SidePacket& side_packet = run_state_.side_packets[id];
  if (packet.IsEmpty() || packet == side_packet.packet) return;
  if (!side_packet.packet.IsEmpty()) {  // By two calls that overlapped.
    const Channel& channel = run_state_.plan.graph->side_packets[id];
    return Record(AlreadyExists() << run_state_.nodes[channel.producer].Place()
                                  << ": output side packet \"" << channel.name
                                  << "\" is set twice");
  }
  side_packet.packet = packet;
  for (RunNode* waiter : side_packet.waiters) MeetOpenWait(*waiter);
}

void Dataflow::MeetOpenWait(RunNode& node) {
  if (--node.open_waits == 0 && !HasFailed()) Enqueue(node, node.open_rank);
}

void Dataflow::OnOpened(RunNode& node) {
  node.state = State::kOpen;
  node.express = node.role == Role::kCalculator && node.handler == nullptr &&
                 node.max_in_flight == 1 && profiler_ == nullptr && !HasFailed();
  for (Stream& stream : node.outputs) {
    stream.has_positive_offset = stream.port.offset > 0;
    node.has_offset |= stream.port.offset != TimestampDiff::Unset() && node.role != Role::kSource;
    for (const RunQueue* reader : stream.readers) {
      if (reader->consumer->config != nullptr && !reader->back_edge) {
        MeetOpenWait(*reader->consumer);
      }
    }
  }
}

void Dataflow::OnClosed(RunNode& node) {
  node.state = State::kClosed;
  node.held = false;
  for (Stream& stream : node.outputs) Publish(stream, {}, Timestamp::Done());
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    RunQueue& queue = InputOf(node, port);
    queue.closed = true;
    while (!queue.empty()) queue.Drop();
  }
  back_pressure_.OnShrinkage(node);
  open_sources_ -= node.role == Role::kSource;
  open_origins_ -= node.inputs.empty();
}

void Dataflow::CloseGraphInput(RunNode& graph_input) {
  if (graph_input.state == State::kClosed) return;
  OnClosed(graph_input);
  has_news = true;
  Settle();
}

void Dataflow::StopSources() {
  sources_stopped_ = true;
  for (RunNode* source : sources_) MarkDirty(*source);
  Settle();
}

void Dataflow::SetPollerLimit(RunNode& poller, PollerLimit limit) {
  back_pressure_.SetPollerLimit(poller, limit);
  Settle();
}

void Dataflow::SetWaiting(RunNode& graph_input, bool waiting) {
  graph_input.held = waiting;
  if (waiting) Settle();
}

void Dataflow::OnIdle() {
  if (!HasFailed()) StartNextSourceLayer();
  if (!HasFailed() && dirty_ == nullptr) Record(back_pressure_.ResolveDeadlock());
  if (dirty_ != nullptr) return Settle();
  has_news = true;
}

void Dataflow::StartNextSourceLayer() {
  while (closed_sources_ < sources_.size() && sources_[closed_sources_]->state == State::kClosed) {
    ++closed_sources_;
  }
  if (open_sources_ == 0) return;
  if (closed_sources_ >= started_sources_) {
    const int layer = LayerOf(sources_[closed_sources_]);
    started_sources_ = closed_sources_;
    while (started_sources_ < sources_.size() && LayerOf(sources_[started_sources_]) == layer) {
      MarkDirty(*sources_[started_sources_++]);
    }
    return;
  }

  // With the graph inputs closed, only a running source could still bring a missing side packet.
  const auto layer = std::span(sources_).first(started_sources_).subspan(closed_sources_);
  if (open_origins_ > open_sources_ ||
      std::ranges::any_of(layer, [](const RunNode* node) { return node->state == State::kOpen; })) {
    return;
  }
  if (!sources_stopped_) {
    return Record(FailedPrecondition() << layer[0]->Place() << ": the source can never open. "
                                       << ExplainWait(run_state_, *layer[0]));
  }
  for (RunNode* source : sources_) {
    if (source->state == State::kUnopened) OnClosed(*source);
  }
}

void Dataflow::Fail(absl::Status error) {
  Record(std::move(error));
  Settle();
}

void Dataflow::Cancel() {
  if (std::exchange(cancelled_, true)) return;
  Fail(absl::CancelledError("the run was cancelled"));
}

absl::Status Dataflow::status() const { return CombineErrors(errors_); }

void Dataflow::Record(absl::Status error) {
  if (error.ok() || errors_.size() >= kMostErrors) return;
  errors_.push_back(std::move(error));
  for (RunNode& node : run_state_.nodes) node.express = false;
  has_news = true;
}

void Dataflow::RecordMisordered(const Stream& stream, Timestamp timestamp, bool is_packet) {
  if (!is_packet && (!ChecksOrder(stream) || stream.bound == Timestamp::Done())) return;
  StatusBuilder error = InvalidArgument();
  error << stream.producer->Place() << ": output stream \"" << *stream.port.name << "\": ";
  if (!is_packet) {
    error << "the bound cannot go back from " << stream.bound << " to " << timestamp;
  } else if (timestamp >= stream.bound) {
    error << "a packet at " << timestamp << " must be the stream's only one";
  } else {
    error << "a packet at " << timestamp << " is out of order; the stream's bound is already "
          << stream.bound << (stream.producer->has_offset ? " (the node has an offset)" : "");
  }
  Record(error);
}

void Dataflow::RecordEndlessBounds(const RunNode& node) {
  Record(FailedPrecondition() << node.Place() << ": timestamp bounds go round a loop without end, "
                              << "since its nodes' offsets add up to more than 0");
}

}  // namespace weft::internal
