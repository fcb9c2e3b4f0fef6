// The path that every packet takes. life_cycle.cc has the rest of Dataflow.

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

[[gnu::flatten]] Invocation* Dataflow::Begin(RunNode& node) {
  node.queued = false;
  if (node.state != State::kOpen || node.role == Role::kSource || node.handler != nullptr ||
      node.readiness.state != Readiness::State::kProcess || cancelled_) [[unlikely]] {
    return BeginUnusual(node);
  }
  Invocation& call = StartCall(node, Kind::kProcess, node.readiness.timestamp);
  node.sync.Fill(node.readiness.timestamp, node.inputs, call.Inputs().begin());
  if (node.full_queues > 0 || node.max_in_flight > 1) [[unlikely]] {
    back_pressure_.OnShrinkage(node);
    MarkDirty(node);
    Settle();
  }
  return &call;
}

[[gnu::flatten]] void Dataflow::Commit(Invocation& call) {
  RunNode& node = call.node;
  call.ended = true;
  ++completed_calls_;
  while (node.oldest_call != nullptr && node.oldest_call->ended) {
    Invocation& oldest = *std::exchange(node.oldest_call, node.oldest_call->next);
    --node.in_flight;
    --busy_;
    PublishCall(oldest);
    oldest.next = std::exchange(node.spare_calls, &oldest);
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
  while (!dirty_.empty()) {
    RunNode& node = *dirty_.back();
    dirty_.pop_back();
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

void Dataflow::MarkDirty(RunNode& node) {
  if (!std::exchange(node.dirty, true)) dirty_.push_back(&node);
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

[[gnu::noinline]] Readiness Dataflow::AskHandler(RunNode& node) {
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
    Deliver(stream, {});
  }
}

void Dataflow::Enqueue(RunNode& node, int rank) {
  node.queued = true;
  node.ready_since = node.ready_set->pops();
  node.ready_set->Push(rank);
  ++busy_;
}

Invocation& Dataflow::StartCall(RunNode& node, Kind kind, Timestamp input_timestamp) {
  if (node.spare_calls == nullptr) [[unlikely]] {
    node.spare_calls = node.all_calls.emplace_back(new Invocation(node, network_)).get();
  }
  Invocation& call = *std::exchange(node.spare_calls, node.spare_calls->next);
  call.next = nullptr;
  (node.oldest_call == nullptr ? node.oldest_call : node.newest_call->next) = &call;
  node.newest_call = &call;
  ++node.in_flight;

  call.Prepare(kind, input_timestamp);
  OutputStream* output = call.Outputs().begin();
  for (const Stream& stream : node.outputs) {
    output->bound_ = stream.bound;
    output->closed_ = stream.bound == Timestamp::Done();
    ++output;
  }
  if (profiler_ != nullptr) [[unlikely]] {
    call.queued_at_start = profiler_->NoteQueues(node);
  }
  return call;
}

void Dataflow::PublishCall(Invocation& call) {
  if (!call.status().ok()) [[unlikely]] {
    return FailCall(call);
  }
  RunNode& node = call.node;
  const bool applies_offset = node.has_offset && call.kind == Kind::kProcess && call.settles_input;
  OutputStream* output = call.Outputs().begin();
  for (Stream& stream : node.outputs) {
    Timestamp bound = Timestamp::Unset();
    if (applies_offset && stream.port.offset != TimestampDiff::Unset()) {
      bound = BoundAfter(call.InputTimestamp(), stream.port.offset);
    }
    if (output->requested_bound_ != Timestamp::Unset()) [[unlikely]] {
      bound = std::max(bound, std::exchange(output->requested_bound_, {}));
      if (bound < stream.bound && output->packets_.empty() && !output->closed_) {
        RecordMisordered(stream, bound, /*is_packet=*/false);
      }
    }
    Publish(stream, output->packets_, output->closed_ ? Timestamp::Done() : bound);
    output->packets_.clear();
    ++output;
  }
  if (call.kind != Kind::kProcess || node.role != Role::kCalculator || call.stop_requested ||
      call.has_side_packets()) [[unlikely]] {
    FinishUnusual(call);
  }
}

// Leaves `packets` empty.
void Dataflow::Publish(Stream& stream, std::span<Packet> packets, Timestamp bound) {
  if (packets.empty() && bound <= stream.bound) return;
  if (!AdvancePastPackets(stream, packets)) [[unlikely]] {
    std::ranges::move(packets, std::back_inserter(network_.discarded));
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
      if (!stream.checks_order && stream.bound != Timestamp::Done()) continue;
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
  for (Queue* queue : stream.readers) {
    if (queue->closed) continue;
    queue->bound_ = stream.bound;
    const bool is_last = queue == stream.readers.back();
    for (Packet& packet : packets) queue->Push(is_last ? std::move(packet) : Packet(packet));

    RunNode& consumer = *queue->consumer;
    if (consumer.role == Role::kPoller || consumer.handler != nullptr ||
        back_pressure_.NeedsAttention(*queue)) [[unlikely]] {
      NoticeArrival(*queue);
    } else if (consumer.awaited == nullptr || consumer.awaited == queue) {
      MarkDirty(consumer);
    }
    if (is_last) return;
  }
  std::ranges::move(packets, std::back_inserter(network_.discarded));
}

[[gnu::noinline]] void Dataflow::NoticeArrival(Queue& queue) {
  RunNode& consumer = *queue.consumer;
  if (consumer.role == Role::kPoller) {
    has_news |= consumer.waiting_threads > 0;
  } else {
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
