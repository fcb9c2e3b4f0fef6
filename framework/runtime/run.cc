// Waiting for a run, polling it and ending it. run_inputs.cc has the rest of Run.

#include "weft/framework/runtime/run.h"

#include "weft/framework/runtime/diagnosis.h"

namespace weft::internal {
namespace {

absl::Status Commit(const RunNode& node, const std::function<absl::Status()>& commit) try {
  WEFT_RETURN_IF_ERROR(commit()) << node.Place();
  return absl::OkStatus();
} catch (...) {
  return StatusBuilder(CurrentExceptionStatus()) << node.Place();
}

}  // namespace

Run::Run(RunPlan plan)
    : scheduler_(std::move(plan)),
      run_state_(scheduler_.run_state()),
      dataflow_(scheduler_.dataflow()),
      nodes_(run_state_.nodes),
      graph_inputs_(run_state_.graph_inputs),
      blocked_adders_(run_state_.graph_inputs.size()),
      unsettled_(run_state_.plan.options.lossless ? run_state_.graph_inputs.size() : 0) {}

void Run::Start() {
  const MutexLock lock(scheduler_.mutex());
  scheduler_.Start();
}

absl::StatusOr<Packet> Run::Poll(int tap, Deadline deadline) {
  const MutexLock lock(scheduler_.mutex());
  RunNode& poller = run_state_.taps[tap];
  const auto has_answer = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex()) {
    return poller.sync.GetReadiness(poller.inputs).state != Readiness::State::kWait ||
           dataflow_.HasFailed() || dataflow_.IsOver();
  };
  if (!has_answer()) {
    WEFT_RETURN_IF_ERROR(CheckMayWait());
    ++poller.waiting_threads;
    const bool in_time = scheduler_.Await(deadline, has_answer);
    --poller.waiting_threads;
    if (!in_time) return TimedOut("a packet");
  }

  const Readiness readiness = poller.sync.GetReadiness(poller.inputs);
  if (readiness.state != Readiness::State::kProcess) {
    const absl::Status failure = dataflow_.status();
    if (absl::IsOutOfRange(failure)) return absl::AbortedError(failure.message());  // Not an end.
    WEFT_RETURN_IF_ERROR(failure);
    return OutOfRange() << "stream \"" << *poller.input_ports[0].name << "\" has ended";
  }
  poller.sync.MarkProcessed(readiness.timestamp);
  if (poller.inputs[0]->empty()) return Packet().At(readiness.timestamp);
  Packet packet = dataflow_.Poll(poller);
  scheduler_.React();
  return packet;
}

int Run::PollerQueueSize(int tap) {
  const MutexLock lock(scheduler_.mutex());
  return static_cast<int>(run_state_.taps[tap].inputs[0]->size());
}

void Run::SetPollerLimit(int tap, PollerLimit limit) {
  const MutexLock lock(scheduler_.mutex());
  dataflow_.SetPollerLimit(run_state_.taps[tap], limit);
  scheduler_.React();
}

void Run::ResetPoller(int tap) {
  const MutexLock lock(scheduler_.mutex());
  RunNode& poller = run_state_.taps[tap];
  while (!poller.inputs[0]->empty()) run_state_.discarded.push_back(dataflow_.Poll(poller));
  scheduler_.React();
}

absl::Status Run::WaitUntilIdle(Deadline deadline) {
  WEFT_RETURN_IF_ERROR(CheckMayWait());
  const MutexLock lock(scheduler_.mutex());
  const auto is_idle = [this]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex()) {
    return scheduler_.IsIdle();
  };
  if (!scheduler_.Await(deadline, is_idle, {.for_latency = true})) {
    return TimedOut("the graph to be idle");
  }
  return dataflow_.status();
}

absl::Status Run::WaitForObservedOutput(Deadline deadline) {
  WEFT_RETURN_IF_ERROR(CheckMayWait());
  const MutexLock lock(scheduler_.mutex());
  const auto has_output = [this]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex()) {
    return dataflow_.observed_packets() > awaited_observations_;
  };
  const auto done = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex()) {
    return has_output() || dataflow_.IsOver();
  };
  if (!scheduler_.Await(deadline, done, {.after_every_call = true})) {
    return TimedOut("an observed packet");
  }
  if (has_output()) {
    awaited_observations_ = dataflow_.observed_packets();
    return absl::OkStatus();
  }
  WEFT_RETURN_IF_ERROR(dataflow_.status());
  return OutOfRange() << "the run is over";
}

absl::Status Run::WaitUntilDone(Deadline deadline) {
  WEFT_RETURN_IF_ERROR(CheckMayWait());
  const MutexLock lock(scheduler_.mutex());
  const auto done = [this]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex()) {
    return phase_ != Phase::kFinishing && dataflow_.IsOver() && scheduler_.IsIdle();
  };
  if (!scheduler_.Await(deadline, done)) return TimedOut("the run to end");
  if (phase_ == Phase::kRunning) Finish();
  return dataflow_.status();
}

void Run::Cancel() {
  const MutexLock lock(scheduler_.mutex());
  if (phase_ != Phase::kRunning) return;
  dataflow_.Cancel();
  scheduler_.React();
}

void Run::SetPaused(bool paused) {
  const MutexLock lock(scheduler_.mutex());
  scheduler_.SetPaused(paused);
}

bool Run::HasError() {
  const MutexLock lock(scheduler_.mutex());
  return dataflow_.HasFailed();
}

bool Run::IsFinished() {
  const MutexLock lock(scheduler_.mutex());
  return phase_ == Phase::kFinished;
}

bool Run::IsStalled() {
  const MutexLock lock(scheduler_.mutex());
  if (phase_ != Phase::kRunning) return !stranded_.empty();
  return dataflow_.IsIdle() && !dataflow_.HasFailed() && HasWaitingPackets(run_state_);
}

int64_t Run::CompletedCalls() {
  const MutexLock lock(scheduler_.mutex());
  return dataflow_.completed_calls();
}

std::string Run::Diagnose() {
  const MutexLock lock(scheduler_.mutex());
  return DiagnoseLocked();
}

GraphProfile Run::Profile() {
  const Profiler* const profiler = scheduler_.profiler();
  if (profiler == nullptr) return {};
  std::vector<TraceSpan> spans = profiler->Spans();  // It may wait for a GPU.
  const MutexLock lock(scheduler_.mutex());
  GraphProfile profile = profiler->Profile();
  profile.spans = std::move(spans);
  return profile;
}

Packet Run::SidePacket(int id) {
  const MutexLock lock(scheduler_.mutex());
  return run_state_.side_packets[id].packet;
}

absl::StatusOr<Packet> Run::Header(std::string_view stream) {
  const MutexLock lock(scheduler_.mutex());
  const int id = plan().graph->streams.Find(stream);
  if (id < 0 || run_state_.streams[id].producer->state < RunNode::State::kOpen) {
    return Unavailable() << "the producer of stream \"" << stream << "\" has not opened";
  }
  return run_state_.streams[id].port.header;
}

absl::Status Run::CheckMayWait() const {
  if (!scheduler_.IsOwnThread()) return absl::OkStatus();
  return FailedPrecondition() << "a graph's own calculators and callbacks cannot wait for it";
}

absl::Status Run::TimedOut(const char* waiting_for) {
  return DeadlineExceeded() << "timed out waiting for " << waiting_for << "\n" << DiagnoseLocked();
}

std::string Run::DiagnoseLocked() {
  if (dataflow_.HasFailed() && dataflow_.IsIdle()) {
    return "The run has failed: " + std::string(dataflow_.status().message());
  }
  if (phase_ != Phase::kRunning) return stranded_.empty() ? "The run is over." : stranded_;
  const std::string findings =
      internal::Diagnose(run_state_, dataflow_.back_pressure().full_queues());
  if (scheduler_.paused()) return "The graph is paused.\n" + findings;
  return findings.empty() ? "No node is waiting." : findings;
}

void Run::Finish() {
  const absl::Status status = dataflow_.status();
  if (status.ok() && HasWaitingPackets(run_state_)) stranded_ = DiagnoseLocked();
  phase_ = Phase::kFinishing;
  scheduler_.Stop();
  absl::Status committed;
  scheduler_.RunUnlocked([&] { committed = EndNodes(status); });
  if (!committed.ok()) dataflow_.Fail(committed);

  for (RunNode& node : run_state_.nodes) {
    if (node.all_calls.empty()) continue;
    for (int port = 0; port < std::ssize(node.config->channels[kSideOutputs]); ++port) {
      Packet& packet = run_state_.side_packets[node.config->channels[kSideOutputs][port]].packet;
      if (packet.IsEmpty() && status.ok()) packet = node.all_calls[0]->side_packet(port);
    }
    for (const auto& call : node.all_calls) call->DiscardOutputs(run_state_.discarded);
  }
  if (status.ok()) RememberConstants();
  for (RunQueue& queue : run_state_.queues) {
    if (queue.consumer->role == RunNode::Role::kPoller) continue;
    queue.peak = std::max(queue.peak, static_cast<int64_t>(queue.size()));
    while (!queue.empty()) run_state_.discarded.push_back(queue.Pop());
  }
  scheduler_.React();
  phase_ = Phase::kFinished;
  scheduler_.WakeWaiters();
}

// Nothing else touches the nodes any more, so this needs no lock. Gives the error of a commit.
absl::Status Run::EndNodes(const absl::Status& status) {
  absl::Status committed;
  for (RunNode& node : nodes_) {
    if (node.state != RunNode::State::kOpen) continue;
    Invocation& call = *node.all_calls[0];
    call.ExecuteLateClose(status);
    // As in MediaPipe, an error from such a late Close is ignored. The exception is a node that has
    // called OnSuccess, whose result may be incomplete and must not be committed.
    const auto has_commits = [](const auto& any) { return !any->commits.empty(); };
    if (status.ok() && std::ranges::any_of(node.all_calls, has_commits)) {
      committed.Update(call.status());
    }
  }
  for (RunNode& node : nodes_) {
    for (const auto& call : node.all_calls) {
      for (const auto& commit : std::exchange(call->commits, {})) {
        if (status.ok() && committed.ok()) committed = Commit(node, commit);
      }
    }
  }
  for (RunNode& node : nodes_) node.calculator.reset();
  return committed;
}

void Run::RememberConstants() {
  for (const RunNode& node : run_state_.nodes) {
    if (node.HasStreams() || node.state == RunNode::State::kUnopened) continue;
    ConstantOutputs& entry = constants_[ConstantKey(*node.config)] = {};
    for (const PortList list : {kSideInputs, kSideOutputs}) {
      for (const int id : node.config->channels[list]) {
        (list == kSideInputs ? entry.inputs : entry.outputs)
            .push_back(run_state_.side_packets[id].packet);
      }
    }
  }
}

}  // namespace weft::internal
