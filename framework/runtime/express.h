// Dataflow's short cuts for the commonest call: a node on the default rule takes one set of inputs
// and adds one packet to each output. They change nothing but the cost. Include dataflow.h instead.

#ifndef WEFT_FRAMEWORK_RUNTIME_EXPRESS_H_
#define WEFT_FRAMEWORK_RUNTIME_EXPRESS_H_

#include "weft/framework/runtime/dataflow.h"

namespace weft::internal {

[[gnu::always_inline]] inline Invocation* Dataflow::Begin(RunNode& node) {
  node.queued = false;
  if (!node.express || node.readiness.state != Readiness::State::kProcess || node.throttles > 0) {
    return BeginAny(node);
  }

  const Timestamp timestamp = node.readiness.timestamp;
  Invocation& call = *node.oldest_call;  // The ring has only this one.
  node.in_flight = 1;
  call.Prepare(Invocation::Kind::kProcess, timestamp);
  if (node.has_unseen_bounds) ShowBounds(node, call);
  node.sync.MarkProcessed(timestamp);

  // If a queue has settled nothing beyond this timestamp, the node will have to wait for it, and
  // Commit need not work that out. The first such is best: its producer is likely to run last.
  InputStream* input = call.Inputs().begin();
  for (InputQueue* queue : node.inputs) {
    queue->DeliverTo(*input++, timestamp);
    if (node.awaited == nullptr && queue->bound().Value() == timestamp.Value() + 1 &&
        timestamp < Timestamp::Max()) {
      node.awaited = queue;
    }
  }
  if (node.full_queues > 0) [[unlikely]] {
    back_pressure_.OnShrinkage(node);
    Settle();
  }
  return &call;
}

[[gnu::always_inline]] inline void Dataflow::Commit(Invocation& call) {
  RunNode& node = call.node;
  ++completed_calls_;
  if (!node.express || !call.IsPlain()) return CommitAny(call);

  node.in_flight = 0;
  --busy_;
  OutputStream* output = call.Outputs().begin();
  for (Stream& stream : node.outputs) {
    if (!TryForward(stream, *output, call.InputTimestamp())) PublishOutput(call, stream, *output);
    ++output;
  }
  if (node.awaited == nullptr) Evaluate(node);
  if (dirty_ != nullptr || busy_ == 0) Settle();
}

// Succeeds for one packet that is in order and takes the bound at least as far as any offset would.
[[gnu::always_inline]] inline bool Dataflow::TryForward(Stream& stream, OutputStream& output,
                                                        Timestamp input_timestamp) {
  if (output.packets_.size() != 1 || output.is_unusual_ || stream.has_positive_offset) return false;
  Packet& packet = output.packets_.front();
  if (packet.Timestamp() < stream.bound || packet.Timestamp() < input_timestamp ||
      stream.readers.empty()) {
    return false;
  }
  stream.bound = output.bound_;
  stream.has_carried_packets = true;
  for (auto reader = stream.readers.begin(); reader + 1 != stream.readers.end(); ++reader) {
    DeliverOne(**reader, Packet(packet), stream.bound);
  }
  DeliverOne(*stream.readers.back(), std::move(packet), stream.bound);
  output.packets_.pop_back();
  return true;
}

[[gnu::always_inline]] inline void Dataflow::DeliverOne(RunQueue& queue, Packet&& packet,
                                                        Timestamp bound) {
  if (queue.closed) [[unlikely]] {
    return run_state_.discarded.push_back(std::move(packet));
  }
  const Timestamp timestamp = packet.Timestamp();
  queue.bound_ = bound;
  queue.Push(std::move(packet));
  if (queue.needs_notice || back_pressure_.NeedsAttention(queue)) return NoticeArrival(queue);

  RunNode& consumer = *queue.consumer;
  if (consumer.awaited != &queue) return;
  consumer.awaited = nullptr;
  if (!consumer.express || consumer.inputs.size() > 1 || consumer.in_flight > 0) {
    return MarkDirty(consumer);
  }
  consumer.readiness = Readiness::Process(timestamp);
  Enqueue(consumer, consumer.rank);
}

inline void Dataflow::MarkDirty(RunNode& node) {
  if (!std::exchange(node.dirty, true)) node.next_dirty = std::exchange(dirty_, &node);
}

[[gnu::always_inline]] inline void Dataflow::Enqueue(RunNode& node, int rank) {
  node.queued = true;
  node.ready_since = node.ready_set->pops();
  node.ready_set->Push(node, rank);
  ++busy_;
}

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_EXPRESS_H_
