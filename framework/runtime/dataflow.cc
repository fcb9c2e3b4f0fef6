// How packets and bounds move. express.h and life_cycle.cc have the rest of Dataflow.

#include "weft/framework/runtime/dataflow.h"

#include "weft/framework/runtime/profiler.h"

namespace weft::internal {
namespace {

using Kind = Invocation::Kind;
using Role = RunNode::Role;
using State = RunNode::State;

// More steps than this in one Settle mean a loop whose offsets push its bounds up without end.
constexpr int kMostSettleSteps = 30'000'000;

// The bound that a node with `offset` has promised, once it has processed `input`.
Timestamp BoundAfter(Timestamp input, TimestampDiff offset) {
  if (input.IsRangeValue() && input != Timestamp::Max()) [[likely]] {
    return input.NextAllowedInStream() + offset;
  }
  if (input == Timestamp::Max()) return offset >= 0 ? Timestamp::PostStream() : input + offset + 1;
  return input == Timestamp::PreStream() ? Timestamp::Min() : Timestamp::OneOverPostStream();
}

}  // namespace

void Dataflow::CommitAny(Invocation& call) {
  RunNode& node = call.node;
  call.ended = true;
  while (node.in_flight > 0 && node.oldest_call->ended) {
    Invocation& oldest = *std::exchange(node.oldest_call, node.oldest_call->next);
    oldest.ended = false;
    --node.in_flight;
    --busy_;
    PublishCall(oldest);
  }
  Evaluate(node);
  Settle();
}

void Dataflow::Feed(RunNode& graph_input, std::span<Packet> packets, Timestamp bound) {
  Publish(graph_input.outputs[0], packets, bound);
  Settle();
}

Packet Dataflow::Poll(RunNode& poller) {
  if (profiler_ != nullptr) profiler_->NoteQueues(poller);
  Packet packet = InputOf(poller, 0).Pop();
  back_pressure_.OnShrinkage(poller);
  Settle();
  return packet;
}

void Dataflow::Settle() {
  int steps = 0;
  while (dirty_ != nullptr) {
    RunNode& node = *std::exchange(dirty_, dirty_->next_dirty);
    node.dirty = false;
    if (++steps == kMostSettleSteps) [[unlikely]] {
      RecordEndlessBounds(node);
    }
    Evaluate(node);
  }
  if (busy_ == 0) [[unlikely]] {
    OnIdle();
  }
}

void Dataflow::Evaluate(RunNode& node) {
  if (node.queued || node.in_flight >= node.max_in_flight || node.state != State::kOpen) return;
  if (node.inputs.empty()) return EvaluateSource(node);
  if (HasFailed() && node.role != Role::kObserver) return;

  node.readiness = node.handler == nullptr ? node.sync.GetReadiness(node.inputs) : AskHandler(node);
  node.awaited = nullptr;
  switch (node.readiness.state) {
    case Readiness::State::kWait:
      node.held = false;
      node.awaited = node.sync.awaited();
      if (node.has_offset && node.in_flight == 0) PassBoundOn(node, node.readiness.timestamp);
      return;
    case Readiness::State::kProcess:
      node.held = node.throttles > 0;
      if (!node.held) Enqueue(node, node.rank);
      return;
    case Readiness::State::kClose:
      node.held = false;
      if (node.in_flight == 0) Enqueue(node, node.rank);
      return;
  }
}

Readiness Dataflow::AskHandler(RunNode& node) {
  try {
    const Readiness readiness = node.handler->GetReadiness(node.inputs);
    back_pressure_.OnShrinkage(node);
    return readiness;
  } catch (...) {
    Record(StatusBuilder(CurrentExceptionStatus()) << node.Place());
    return Readiness::Wait(Timestamp::Unset());
  }
}

void Dataflow::PassBoundOn(RunNode& node, Timestamp input_bound) {
  if (!input_bound.IsRangeValue()) return;
  for (Stream& stream : node.outputs) {
    if (stream.port.offset == TimestampDiff::Unset()) continue;
    const Timestamp bound = input_bound + stream.port.offset;
    if (bound <= stream.bound) continue;
    stream.bound = bound;
    node.has_unseen_bounds = true;
    Deliver(stream, {});
  }
}

Invocation& Dataflow::StartCall(RunNode& node, Kind kind, Timestamp input_timestamp) {
  if (node.in_flight++ == std::ssize(node.all_calls)) {
    Invocation* const added = node.all_calls.emplace_back(new Invocation(node, run_state_)).get();
    if (node.oldest_call == nullptr) node.oldest_call = node.newest_call = added;
    added->next = node.oldest_call;
    node.newest_call->next = added;
  }
  node.newest_call = node.newest_call->next;
  Invocation& call = *node.newest_call;
  call.Prepare(kind, input_timestamp);
  ShowBounds(node, call);
  if (profiler_ != nullptr) [[unlikely]] {
    call.queued_at_start = profiler_->NoteQueues(node);
  }
  return call;
}

void Dataflow::ShowBounds(RunNode& node, Invocation& call) {
  node.has_unseen_bounds = false;
  OutputStream* output = call.Outputs().begin();
  for (const Stream& stream : node.outputs) {
    output->bound_ = stream.bound;
    if (stream.bound == Timestamp::Done()) output->Close();
    ++output;
  }
}

void Dataflow::PublishCall(Invocation& call) {
  if (!call.status().ok()) [[unlikely]] {
    return FailCall(call);
  }
  RunNode& node = call.node;
  OutputStream* output = call.Outputs().begin();
  for (Stream& stream : node.outputs) PublishOutput(call, stream, *output++);
  AfterPublishing(call);
}

void Dataflow::PublishOutput(const Invocation& call, Stream& stream, OutputStream& output) {
  Timestamp bound = Timestamp::Unset();
  if (call.node.has_offset && stream.port.offset != TimestampDiff::Unset() &&
      call.kind == Kind::kProcess && call.settles_input) {
    bound = BoundAfter(call.InputTimestamp(), stream.port.offset);
  }
  if (output.requested_bound_ != Timestamp::Unset()) {
    bound = std::max(bound, std::exchange(output.requested_bound_, {}));
    if (bound < stream.bound && output.packets_.empty() && !output.closed_) {
      RecordMisordered(stream, bound, /*is_packet=*/false);
    }
  }
  Publish(stream, output.packets_, output.closed_ ? Timestamp::Done() : bound);
  output.packets_.clear();
  output.is_unusual_ = output.closed_;
  call.node.has_unseen_bounds = true;
}

// Leaves `packets` empty.
void Dataflow::Publish(Stream& stream, std::span<Packet> packets, Timestamp bound) {
  if (packets.empty() && bound <= stream.bound) return;
  if (!AdvancePastPackets(stream, packets)) [[unlikely]] {
    std::ranges::move(packets, std::back_inserter(run_state_.discarded));
    return;
  }
  stream.bound = std::max(stream.bound, bound);
  if (profiler_ != nullptr) [[unlikely]] {
    profiler_->NotePackets(stream, packets);
  }
  Deliver(stream, packets);
}

bool Dataflow::AdvancePastPackets(Stream& stream, std::span<const Packet> packets) {
  for (const Packet& packet : packets) {
    const Timestamp timestamp = packet.Timestamp();
    if (timestamp < stream.bound ||
        (timestamp == Timestamp::PostStream() && stream.has_carried_packets)) [[unlikely]] {
      if (!ChecksOrder(stream) && stream.bound != Timestamp::Done()) continue;
      RecordMisordered(stream, timestamp, /*is_packet=*/true);
      return false;
    }
    stream.bound = timestamp.NextAllowedInStream();
    stream.has_carried_packets = true;
  }
  return true;
}

// Every reader gets the stream's bound and a copy of each packet. The last gets the packet itself.
void Dataflow::Deliver(Stream& stream, std::span<Packet> packets) {
  for (RunQueue* queue : stream.readers) {
    if (queue->closed) continue;
    queue->bound_ = stream.bound;
    const bool is_last = queue == stream.readers.back();
    for (Packet& packet : packets) queue->Push(is_last ? std::move(packet) : Packet(packet));

    if (queue->needs_notice || queue->consumer->awaited == queue ||
        back_pressure_.NeedsAttention(*queue)) {
      NoticeArrival(*queue);
    }
    if (is_last) return;
  }
  std::ranges::move(packets, std::back_inserter(run_state_.discarded));
}

void Dataflow::NoticeArrival(RunQueue& queue) {
  RunNode& consumer = *queue.consumer;
  if (consumer.role == Role::kPoller) {
    has_news |= consumer.waiting_threads > 0;
  } else {
    consumer.awaited = nullptr;
    MarkDirty(consumer);
  }
  if (HasFailed()) return;
  if (consumer.handler != nullptr) {
    try {
      consumer.handler->OnArrival(consumer.inputs);
    } catch (...) {
      return Record(StatusBuilder(CurrentExceptionStatus()) << consumer.Place());
    }
    back_pressure_.OnShrinkage(consumer);
  }
  if (back_pressure_.NeedsAttention(queue)) Record(back_pressure_.OnGrowth(queue));
}

}  // namespace weft::internal
