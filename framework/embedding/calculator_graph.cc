#include "weft/framework/calculator_graph.h"

#include <atomic>

#include "weft/framework/config/expand.h"
#include "weft/framework/config/misspelt_side_packets.h"
#include "weft/framework/config/rewrite.h"
#include "weft/framework/config/short_names.h"
#include "weft/framework/config/validate.h"
#include "weft/framework/mutex.h"
#include "weft/framework/runtime/poller_link.h"
#include "weft/framework/runtime/run.h"
#include "weft/framework/runtime/warnings.h"

namespace weft {

using internal::FindGraphInput;
using RunPointer = std::shared_ptr<internal::Run>;

struct CalculatorGraph::State {
  absl::Status CheckNotInitialized(const char* method) const {
    if (graph == nullptr) return absl::OkStatus();
    return FailedPrecondition() << method << " cannot be called once the graph is initialized";
  }
  absl::Status CheckInitialized() const {
    if (graph != nullptr) return absl::OkStatus();
    return FailedPrecondition() << "the graph is not initialized";
  }
  absl::Status CheckNotRunning() const {
    const RunPointer current = LatestRun();
    if (current == nullptr || current->IsFinished()) return absl::OkStatus();
    return FailedPrecondition() << "the graph is running; WaitUntilDone ends the run";
  }

  RunPointer LatestRun() const {
    const internal::MutexLock lock(run_mutex);
    return run;
  }
  absl::StatusOr<RunPointer> StartedRun() const {
    if (RunPointer current = LatestRun()) return current;
    return FailedPrecondition() << "the graph has not been started";
  }

  absl::StatusOr<const internal::Channel*> Find(std::string_view name, bool is_stream) const {
    if (graph == nullptr) return CheckInitialized();
    const internal::Channels& channels = is_stream ? graph->streams : graph->side_packets;
    if (const int id = channels.Find(name); id >= 0) return &channels[id];
    return NotFound() << "the graph has no " << (is_stream ? "stream" : "side packet") << " \""
                      << name << "\"" << channels.DidYouMean(name);
  }

  absl::Status AddTap(internal::Tap tap) {
    WEFT_RETURN_IF_ERROR(CheckInitialized());
    std::vector<std::string> streams(graph->streams.size());
    for (int id = 0; id < std::ssize(streams); ++id) streams[id] = graph->streams[id].name;
    WEFT_ASSIGN_OR_RETURN(tap.stream, internal::FullName(tap.stream, streams));
    WEFT_RETURN_IF_ERROR(Find(tap.stream, /*is_stream=*/true).status());
    WEFT_RETURN_IF_ERROR(CheckNotRunning());
    settings.taps.push_back(std::make_shared<const internal::Tap>(std::move(tap)));
    return absl::OkStatus();
  }

  // Gives the warnings.
  absl::StatusOr<std::vector<std::string>> AddSidePackets(const PacketMap& run_side_packets,
                                                          internal::RunPlan& plan) const {
    PacketMap supplied = side_packets;
    for (const auto& [name, packet] : run_side_packets) {
      if (supplied.emplace(name, packet).second) continue;
      return AlreadyExists() << "side packet \"" << name << "\" was given to Initialize already";
    }
    WEFT_RETURN_IF_ERROR(PlanSidePackets(supplied, plan));
    std::set<std::string> names;
    for (const auto& [name, packet] : supplied) names.insert(name);
    std::vector<std::string> warnings;
    for (auto& [message, is_sure] : internal::FindMisspeltSidePackets(*graph, names)) {
      if (is_sure) return InvalidArgument() << message;
      warnings.push_back(std::move(message));
    }
    return warnings;
  }

  absl::StatusOr<internal::RunPlan> MakePlan(const PacketMap& run_side_packets,
                                             const PacketMap& headers);

  internal::SuppliedExecutors executors;
  std::shared_ptr<const internal::ValidatedGraph> graph;
  PacketMap side_packets;
  internal::ServiceObjects services;
  internal::RunPlan settings{.environment{.counters = std::make_shared<CounterFactory>()}};
  std::vector<std::shared_ptr<internal::PollerLink>> pollers;
  std::atomic<GraphInputStreamAddMode> add_mode = GraphInputStreamAddMode::WAIT_TILL_NOT_FULL;

  mutable internal::Mutex run_mutex;
  RunPointer run ABSL_GUARDED_BY(run_mutex);
};

absl::StatusOr<internal::RunPlan> CalculatorGraph::State::MakePlan(
    const PacketMap& run_side_packets, const PacketMap& headers) {
  internal::RunPlan plan = settings;
  std::set<std::string> kept(graph->output_names.begin(), graph->output_names.end());
  for (const auto& tap : plan.taps) kept.insert(tap->stream);
  WEFT_ASSIGN_OR_RETURN(plan.graph, internal::ApplyRewrites(graph, kept, executors));

  const mediapipe::ProfilerConfig& profiler = graph->expanded.config.profiler_config();
  if (profiler.trace_enabled() && plan.options.trace_events == 0) {
    plan.options.trace_events =
        profiler.trace_log_capacity() > 0 ? profiler.trace_log_capacity() : 20'000;
  }
  plan.options.profile |= profiler.enable_profiler() || plan.options.trace_events > 0;
  plan.options.lossless |= graph->AsksForLosslessRuns();
  plan.environment.lossless = plan.options.lossless;
  plan.environment.queue_budget = plan.options.queue_budget;
  if (const RunPointer last = LatestRun()) plan.constants = last->constants();

  WEFT_ASSIGN_OR_RETURN(const std::vector<std::string> doubts,
                        AddSidePackets(run_side_packets, plan));
  for (internal::Warnings warnings; const std::string& text : doubts) {
    warnings.Add(text, plan.options);
  }
  WEFT_RETURN_IF_ERROR(PlanHeaders(headers, plan));
  WEFT_RETURN_IF_ERROR(PlanServices(services, plan));
  return plan;
}

CalculatorGraph::CalculatorGraph() : state_(std::make_unique<State>()) {}

CalculatorGraph::CalculatorGraph(GraphSource source) : CalculatorGraph() {
  if (absl::Status status = Initialize(std::move(source)); !status.ok()) {
    throw StatusError(std::move(status));
  }
}

CalculatorGraph::~CalculatorGraph() {
  if (const RunPointer run = state_->LatestRun()) {
    run->Cancel();
    do {
      run->WaitUntilDone({}).IgnoreError();
    } while (!run->IsFinished() && !run->IsOwnThread());  // The wait may be interrupted.
  }
  for (const auto& poller : state_->pollers) poller->Orphan();
}

absl::Status CalculatorGraph::SetExecutor(const std::string& name,
                                          std::shared_ptr<Executor> executor) {
  WEFT_RETURN_IF_ERROR(state_->CheckNotInitialized("SetExecutor"));
  if (executor == nullptr) return InvalidArgument() << "executor \"" << name << "\" is null";
  if (state_->executors.emplace(name, std::move(executor)).second) return absl::OkStatus();
  return AlreadyExists() << "executor \"" << name << "\" is set already";
}

absl::Status CalculatorGraph::SetErrorCallback(std::function<void(const absl::Status&)> callback) {
  WEFT_RETURN_IF_ERROR(state_->CheckNotInitialized("SetErrorCallback"));
  state_->settings.error_callback = std::move(callback);
  return absl::OkStatus();
}

absl::Status CalculatorGraph::Initialize(GraphSource source, const PacketMap& side_packets) {
  return Initialize(std::move(source), {}, side_packets);
}

absl::Status CalculatorGraph::Initialize(GraphSource source,
                                         const std::vector<GraphSource>& subgraphs,
                                         const PacketMap& side_packets) {
  WEFT_RETURN_IF_ERROR(state_->CheckNotInitialized("Initialize"));
  WEFT_ASSIGN_OR_RETURN(internal::ExpandedGraph expanded,
                        internal::Expand(std::move(source), subgraphs, state_->services));
  WEFT_ASSIGN_OR_RETURN(state_->graph, internal::Validate(std::move(expanded), state_->executors));
  state_->side_packets = side_packets;
  return absl::OkStatus();
}

void CalculatorGraph::SetOptions(const GraphOptions& options) {
  state_->settings.options = options;
}

absl::Status CalculatorGraph::SetService(const char* key, std::shared_ptr<void> object) {
  WEFT_RETURN_IF_ERROR(state_->CheckNotRunning());
  state_->services.erase(key);
  if (object != nullptr) state_->services.emplace(key, std::move(object));
  return absl::OkStatus();
}

std::shared_ptr<void> CalculatorGraph::GetService(const char* key) const {
  const auto found = state_->services.find(key);
  return found != state_->services.end() ? found->second : nullptr;
}

absl::Status CalculatorGraph::ObserveOutputStream(
    std::string_view stream, std::function<absl::Status(const Packet&)> callback,
    bool observe_timestamp_bounds) {
  if (!callback) return InvalidArgument() << "the observer of \"" << stream << "\" is null";
  return state_->AddTap({std::string(stream), observe_timestamp_bounds, std::move(callback)});
}

absl::StatusOr<OutputStreamPoller> CalculatorGraph::AddOutputStreamPoller(
    std::string_view stream, bool observe_timestamp_bounds) {
  const int tap = static_cast<int>(state_->settings.taps.size());
  WEFT_RETURN_IF_ERROR(state_->AddTap({std::string(stream), observe_timestamp_bounds}));
  return OutputStreamPoller(
      state_->pollers.emplace_back(std::make_shared<internal::PollerLink>(tap)));
}

absl::Status CalculatorGraph::SetInputStreamMaxQueueSize(std::string_view stream, int size) {
  WEFT_RETURN_IF_ERROR(state_->CheckInitialized());
  WEFT_ASSIGN_OR_RETURN(const int input, FindGraphInput(*state_->graph, stream));
  state_->settings.input_queue_limits[input] = size;
  return absl::OkStatus();
}

absl::Status CalculatorGraph::CheckSidePackets(const PacketMap& side_packets) const {
  WEFT_RETURN_IF_ERROR(state_->CheckInitialized());
  internal::RunPlan plan{.graph = state_->graph};
  return state_->AddSidePackets(side_packets, plan).status();
}

absl::Status CalculatorGraph::StartRun(const PacketMap& side_packets,
                                       const PacketMap& stream_headers) {
  WEFT_RETURN_IF_ERROR(state_->CheckInitialized());
  WEFT_RETURN_IF_ERROR(state_->CheckNotRunning());
  WEFT_ASSIGN_OR_RETURN(internal::RunPlan plan, state_->MakePlan(side_packets, stream_headers));
  const auto run = std::make_shared<internal::Run>(std::move(plan));
  const RunPointer previous = state_->LatestRun();  // To be destroyed with no lock held.
  {
    const internal::MutexLock lock(state_->run_mutex);
    state_->run = run;
  }
  for (const auto& poller : state_->pollers) poller->Attach(run);
  run->Start();
  return absl::OkStatus();
}

absl::Status CalculatorGraph::Run(const PacketMap& side_packets) {
  WEFT_RETURN_IF_ERROR(state_->CheckInitialized());
  if (state_->graph->input_count > 0) {
    return InvalidArgument() << "Run cannot feed the graph's input streams; use StartRun";
  }
  WEFT_RETURN_IF_ERROR(StartRun(side_packets));
  return WaitUntilDone();
}

absl::Status CalculatorGraph::AddPacketToInputStream(std::string_view stream, Packet packet,
                                                     Deadline deadline) {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  WEFT_ASSIGN_OR_RETURN(const int input, FindGraphInput(*state_->graph, stream));
  const bool wait = state_->add_mode == GraphInputStreamAddMode::WAIT_TILL_NOT_FULL;
  return run->AddPacket(input, std::move(packet), wait, deadline);
}

absl::Status CalculatorGraph::SetInputStreamTimestampBound(std::string_view stream,
                                                           Timestamp bound) {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  WEFT_ASSIGN_OR_RETURN(const int input, FindGraphInput(*state_->graph, stream));
  return run->SetBound(input, bound);
}

void CalculatorGraph::SetGraphInputStreamAddMode(GraphInputStreamAddMode mode) {
  state_->add_mode = mode;
}

CalculatorGraph::GraphInputStreamAddMode CalculatorGraph::GetGraphInputStreamAddMode() const {
  return state_->add_mode;
}

absl::Status CalculatorGraph::CloseInputStream(std::string_view stream) {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  WEFT_ASSIGN_OR_RETURN(const int input, FindGraphInput(*state_->graph, stream));
  run->CloseInput(input);
  return absl::OkStatus();
}

absl::Status CalculatorGraph::CloseAllInputStreams() {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  for (int input = 0; input < state_->graph->input_count; ++input) run->CloseInput(input);
  return absl::OkStatus();
}

absl::Status CalculatorGraph::CloseAllPacketSources() {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  run->StopSources();
  return CloseAllInputStreams();
}

absl::StatusOr<PacketMap> CalculatorGraph::Process(Timestamp timestamp, PacketMap inputs,
                                                   Deadline deadline) {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  std::vector<Packet> packets(state_->graph->input_count);
  for (auto& [name, packet] : inputs) {
    WEFT_ASSIGN_OR_RETURN(const int input, FindGraphInput(*state_->graph, name));
    packets[input] = std::move(packet);
  }
  return run->Process(timestamp, std::move(packets), deadline);
}

absl::Status CalculatorGraph::SetNodeOption(std::string_view node, const std::string& field,
                                            const std::string& value, Timestamp from) {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  std::vector<std::string> nodes;
  for (const internal::ValidatedNode& each : state_->graph->nodes) nodes.push_back(each.name());
  WEFT_ASSIGN_OR_RETURN(const std::string name, internal::FullName(node, nodes));
  return run->SetNodeOption(name, field, value, from);
}

absl::Status CalculatorGraph::WaitUntilIdle(Deadline deadline) {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  return run->WaitUntilIdle(deadline);
}

absl::Status CalculatorGraph::WaitForObservedOutput(Deadline deadline) {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  return run->WaitForObservedOutput(deadline);
}

absl::Status CalculatorGraph::WaitUntilDone(Deadline deadline) {
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  return run->WaitUntilDone(deadline);
}

void CalculatorGraph::Cancel() {
  if (const RunPointer run = state_->LatestRun()) run->Cancel();
}

void CalculatorGraph::Pause() {
  if (const RunPointer run = state_->LatestRun()) run->SetPaused(true);
}

void CalculatorGraph::Resume() {
  if (const RunPointer run = state_->LatestRun()) run->SetPaused(false);
}

bool CalculatorGraph::HasError() const {
  const RunPointer run = state_->LatestRun();
  return run != nullptr && run->HasError();
}

std::string CalculatorGraph::Diagnose() const {
  const RunPointer run = state_->LatestRun();
  return run != nullptr ? run->Diagnose() : "The graph has not been started.";
}

bool CalculatorGraph::IsStalled() const {
  const RunPointer run = state_->LatestRun();
  return run != nullptr && run->IsStalled();
}

int64_t CalculatorGraph::CompletedCalls() const {
  const RunPointer run = state_->LatestRun();
  return run != nullptr ? run->CompletedCalls() : 0;
}

GraphProfile CalculatorGraph::Profile() const {
  const RunPointer run = state_->LatestRun();
  return run != nullptr ? run->Profile() : GraphProfile();
}

CounterFactory* CalculatorGraph::GetCounterFactory() {
  return state_->settings.environment.counters.get();
}

absl::StatusOr<Packet> CalculatorGraph::GetOutputSidePacket(std::string_view name) const {
  WEFT_RETURN_IF_ERROR(state_->Find(name, /*is_stream=*/false).status());
  const RunPointer run = state_->LatestRun();
  const int id = run != nullptr ? run->plan().graph->side_packets.Find(name) : -1;
  if (Packet packet = id >= 0 ? run->SidePacket(id) : Packet(); !packet.IsEmpty()) return packet;
  return Unavailable() << "side packet \"" << name << "\" has not been set";
}

absl::StatusOr<Packet> CalculatorGraph::GetStreamHeader(std::string_view stream) const {
  WEFT_RETURN_IF_ERROR(state_->Find(stream, /*is_stream=*/true).status());
  WEFT_ASSIGN_OR_RETURN(const RunPointer run, state_->StartedRun());
  return run->Header(stream);
}

const CalculatorGraphConfig& CalculatorGraph::Config() const {
  return state_->graph ? state_->graph->expanded.config : CalculatorGraphConfig::default_instance();
}

std::vector<std::string> CalculatorGraph::InputStreamNames() const {
  std::vector<std::string> names(state_->graph ? state_->graph->input_count : 0);
  for (int id = 0; id < std::ssize(names); ++id) names[id] = state_->graph->streams[id].name;
  return names;
}

std::vector<std::string> CalculatorGraph::OutputStreamNames() const {
  return state_->graph ? state_->graph->output_names : std::vector<std::string>();
}

bool CalculatorGraph::HasInputStream(std::string_view stream) const {
  return state_->graph != nullptr && FindGraphInput(*state_->graph, stream).ok();
}

absl::StatusOr<const PacketType*> CalculatorGraph::StreamType(std::string_view stream) const {
  WEFT_ASSIGN_OR_RETURN(const internal::Channel* channel, state_->Find(stream, /*is_stream=*/true));
  return channel->type;
}

absl::StatusOr<const PacketType*> CalculatorGraph::SidePacketType(std::string_view name) const {
  WEFT_ASSIGN_OR_RETURN(const internal::Channel* channel, state_->Find(name, /*is_stream=*/false));
  return channel->type;
}

}  // namespace weft
