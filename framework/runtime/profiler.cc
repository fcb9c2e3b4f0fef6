#include "weft/framework/runtime/profiler.h"

#include <bit>

namespace weft::internal {
namespace {

using std::chrono::nanoseconds;

// The latency of a timestamp is not measured if this many later ones have entered meanwhile.
constexpr size_t kMostTimestampsInFlight = 1 << 16;

int64_t Dropped(const RunNode& node) {
  int64_t dropped = 0;
  for (size_t port = 0; port < node.inputs.size(); ++port) dropped += InputOf(node, port).dropped_;
  return dropped;
}

// By node, over all the graph's runs.
std::vector<int64_t> CountedDrops(const RunState& run_state) {
  const auto counters = run_state.plan.environment.counters->GetCountersValues();
  std::vector<int64_t> drops;
  for (const RunNode& node : run_state.nodes) {
    const auto counted = counters.find(node.config->name() + "-" + kDroppedCounter);
    drops.push_back(counted != counters.end() ? counted->second : 0);
  }
  return drops;
}

int64_t QueuePeak(const RunNode& node) {
  int64_t peak = 0;
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    const RunQueue& queue = InputOf(node, port);
    peak = std::max({peak, queue.peak, static_cast<int64_t>(queue.size())});
  }
  return peak;
}

}  // namespace

void Histogram::Add(nanoseconds duration) {
  ++count_;
  total_ += duration;
  const auto value = static_cast<uint64_t>(duration.count());
  const uint64_t width = std::max<uint64_t>(std::bit_floor(value) / 16, 1);
  ++counts_[value / width * width + width / 2];
}

TimeSummary Histogram::Summary() const { return {count_, total_, Percentile(50), Percentile(99)}; }

nanoseconds Histogram::Percentile(int percent) const {
  int64_t seen = 0;
  for (const auto& [value, count] : counts_) {
    seen += count;
    if (seen * 100 >= count_ * percent) return nanoseconds(value);
  }
  return {};
}

Profiler::Profiler(const RunState& run_state)
    : run_state_(run_state),
      earlier_drops_(CountedDrops(run_state)),
      process_times_(run_state.nodes.size()),
      latencies_(run_state.taps.size()) {
  if (const size_t capacity = run_state.plan.options.trace_events; capacity > 0) {
    spans_ = std::make_shared<SpanLog>(start_, capacity);
  }
}

Tracer Profiler::TracerFor(const RunNode& node) const {
  return node.config != nullptr ? Tracer(spans_, node.id) : Tracer();
}

int64_t Profiler::NoteQueues(const RunNode& node) {
  int64_t total = 0;
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    RunQueue& queue = InputOf(node, port);
    queue.peak = std::max(queue.peak, static_cast<int64_t>(queue.size()));
    total += static_cast<int64_t>(queue.size());
  }
  return total;
}

void Profiler::NotePackets(const Stream& stream, std::span<const Packet> packets) {
  for (const Packet& packet : packets) {
    if (stream.producer->inputs.empty()) {
      entry_times_.try_emplace(entry_times_.end(), packet.Timestamp(), Clock::now());
      if (entry_times_.size() > kMostTimestampsInFlight) entry_times_.erase(entry_times_.begin());
    }
    for (const RunQueue* reader : stream.readers) {
      const RunNode& tap = *reader->consumer;
      if (tap.config != nullptr || tap.id < 0) continue;
      const auto entered = entry_times_.find(packet.Timestamp());
      if (entered != entry_times_.end()) latencies_[tap.id].Add(Clock::now() - entered->second);
    }
  }
}

void Profiler::NoteCall(const Invocation& call, Clock::time_point ended) {
  const bool is_observer = call.node.config == nullptr;
  const bool is_process = call.kind == Invocation::Kind::kProcess;
  if (is_process && !is_observer) process_times_[call.node.id].Add(ended - call.started);

  const size_t capacity = run_state_.plan.options.trace_events;
  if (capacity == 0 || (is_observer && !is_process)) return;
  if (events_.size() == capacity) events_.pop_front();
  using Call = TraceEvent::Call;
  const Call other = call.kind == Invocation::Kind::kOpen ? Call::kOpen : Call::kClose;
  events_.push_back(
      {.call = is_observer  ? Call::kObserve
               : is_process ? Call::kProcess
                            : other,
       .deferred = call.was_deferred,
       .node = call.node.id,
       .thread = threads_.try_emplace(std::this_thread::get_id(), threads_.size()).first->second,
       .input_timestamp = call.InputTimestamp(),
       .start = call.started - start_,
       .duration = ended - call.started,
       .queued = call.queued_at_start,
       .dropped = Dropped(call.node)});
}

GraphProfile Profiler::Profile() const {
  GraphProfile profile;
  const std::vector<int64_t> counted = CountedDrops(run_state_);
  for (const RunNode& node : run_state_.nodes) {
    profile.nodes.push_back(
        {.name = node.config->name(),
         .process = process_times_[node.id].Summary(),
         .queue_peak = QueuePeak(node),
         .dropped = Dropped(node) + counted[node.id] - earlier_drops_[node.id]});
  }
  for (const RunNode& tap : run_state_.taps) {
    profile.outputs.push_back({.stream = *tap.input_ports[0].name,
                               .latency = latencies_[tap.id].Summary(),
                               .queue_peak = QueuePeak(tap),
                               .dropped = Dropped(tap)});
  }
  profile.events.assign(events_.begin(), events_.end());
  return profile;
}

std::vector<TraceSpan> Profiler::Spans() const {
  return spans_ != nullptr ? spans_->Spans() : std::vector<TraceSpan>();
}

}  // namespace weft::internal
