#include "weft/framework/runtime/run_state.h"

#include <ranges>

namespace weft::internal {
namespace {

using Role = RunNode::Role;

class Observer final : public CalculatorBase {
 public:
  explicit Observer(const Tap& tap) : tap_(tap) {}

  absl::Status Process(CalculatorContext* cc) override {
    const Packet& packet = cc->Inputs().begin()->Value();
    if (!packet.IsEmpty()) return tap_.callback(packet);
    // Its own stamp is later if the bound moved on while this call waited, and is then told next.
    return tap_.callback(Packet().At(cc->InputTimestamp()));
  }

  static const CalculatorContract& Contract() {
    static const CalculatorContract* const contract = [] {
      constexpr std::string_view kInput[] = {"observed"};
      const auto input = std::make_shared<const TagMap>(*TagMap::Create(kInput));
      const auto none = std::make_shared<const TagMap>();
      return new CalculatorContract(NodeConfig::default_instance(), "", {input, none, none, none},
                                    {});
    }();
    return *contract;
  }

 private:
  const Tap& tap_;
};

size_t ToLimit(int max_queue_size) { return max_queue_size < 0 ? kNoLimit : max_queue_size; }

// No flow limiter holds back a source that reads a file, so short queues must do that. A queue's
// limit is raised if it causes a deadlock, unless report_deadlock forbids that.
int DefaultLimit(const ValidatedGraph& graph) {
  return graph.AsksForLosslessRuns() && !graph.expanded.config.report_deadlock() ? 8 : 100;
}

size_t GraphWideLimit(const ValidatedGraph& graph) {
  const CalculatorGraphConfig& config = graph.expanded.config;
  int limit = config.max_queue_size() == 0 ? DefaultLimit(graph) : config.max_queue_size();
  for (const NodeConfig& node : config.node()) {
    if (node.buffer_size_hint() > 0) limit = std::max(limit, node.buffer_size_hint());
  }
  return ToLimit(limit);
}

void AddGraphInput(RunState& run_state, int id) {
  RunNode& node = run_state.graph_inputs[id];
  node.role = Role::kGraphInput;
  node.state = RunNode::State::kOpen;
  node.id = id;
  node.outputs = std::span(run_state.streams).subspan(id, 1);
  node.outputs[0].producer = &node;
  node.outputs[0].port.header = run_state.plan.headers[id];
}

void AddNode(RunState& run_state, int id) {
  const ValidatedNode& config = run_state.plan.graph->nodes[id];
  RunNode& node = run_state.nodes[id];
  node.role = config.IsSource() ? Role::kSource : Role::kCalculator;
  node.id = id;
  node.config = &config;
  node.contract = config.contract.get();
  node.executor = config.executor;
  node.max_in_flight = config.IsSource() ? 1 : config.contract->GetMaxInFlight();
  node.sync = SyncSet(config.contract->GetProcessTimestampBounds());
  if (config.contract->changeable().options != nullptr) {
    node.option_changes = std::make_unique<OptionChanges>(config);
  }
  if (config.handler != nullptr) {
    node.handler = config.handler();
    // Validation has seen this succeed.
    node.handler->Configure(*config.contract, *config.handler_options).IgnoreError();
  }

  const std::vector<int>& outputs = config.channels[kOutputs];  // Consecutive.
  if (!outputs.empty())
    node.outputs = std::span(run_state.streams).subspan(outputs[0], outputs.size());
  const PacketType* type = config.types(kOutputs).begin();
  for (Stream& stream : node.outputs) {
    stream.producer = &node;
    stream.port.type = (type++)->GetSameAs();
    stream.port.takes_any_type = stream.port.type->IsAny();
    if (!stream.port.takes_any_type) stream.port.first_type = stream.port.type->types()[0];
    stream.port.offset = config.contract->GetTimestampOffset();
  }

  for (const int side_packet : config.channels[kSideInputs]) {
    if (run_state.plan.graph->side_packets[side_packet].producer == kNoNode) continue;
    run_state.side_packets[side_packet].waiters.push_back(&node);
    ++node.open_waits;
  }
}

bool Guarantees(const PacketType* produced, const PacketType& consumed) {
  if (consumed.IsAny()) return true;
  return produced != nullptr && !produced->IsAny() &&
         std::ranges::all_of(produced->types(), [&](TypeId id) { return consumed.Accepts(id); });
}

void ConnectInputs(RunState& run_state, RunNode& node, size_t graph_wide_limit) {
  const ValidatedNode& config = *node.config;
  for (int port = 0; port < std::ssize(config.channels[kInputs]); ++port) {
    const int id = config.channels[kInputs][port];
    Stream& stream = run_state.streams[id];
    RunQueue& queue = run_state.queues.emplace_back();
    run_state.Connect(stream, queue, node);
    queue.back_edge = config.back_edges[port];
    if (queue.back_edge) run_state.back_edges.push_back(&queue);
    const auto own_limit = run_state.plan.input_queue_limits.find(id);
    queue.limit = own_limit == run_state.plan.input_queue_limits.end() ? graph_wide_limit
                                                                       : ToLimit(own_limit->second);
    if (!queue.back_edge && stream.producer->role != Role::kGraphInput) ++node.open_waits;
    if (!Guarantees(stream.port.type, config.types(kInputs).begin()[port])) {
      node.checked_inputs.push_back(port);
    }
  }
}

void AddTap(RunState& run_state, int id, size_t graph_wide_limit) {
  const Tap& tap = *run_state.plan.taps[id];
  Stream& stream = run_state.streams[run_state.plan.graph->streams.Find(tap.stream)];
  RunNode& node = run_state.taps[id];
  node.role = tap.callback ? Role::kObserver : Role::kPoller;
  node.state = RunNode::State::kOpen;
  node.id = id;
  node.executor = stream.producer->executor;
  node.sync = SyncSet(tap.with_bounds);
  RunQueue& queue = run_state.queues.emplace_back();
  run_state.Connect(stream, queue, node);
  if (!tap.callback) return;
  queue.limit = graph_wide_limit;
  node.contract = &Observer::Contract();
  node.calculator = std::make_unique<Observer>(tap);
}

// From the least urgent call to the most: nodes by id, Opens in reverse, then observers in reverse.
void RankCalls(RunState& run_state) {
  for (RunNode& node : run_state.nodes) {
    node.ready_set = &run_state.ready_sets[node.executor];
    node.rank = node.ready_set->AddRank(node);
  }
  for (RunNode& node : std::views::reverse(run_state.nodes)) {
    node.open_rank = node.ready_set->AddRank(node);
  }
  for (RunNode& tap : std::views::reverse(run_state.taps)) {
    if (tap.role != Role::kObserver) continue;
    tap.ready_set = &run_state.ready_sets[tap.executor];
    tap.rank = tap.ready_set->AddRank(tap);
  }
}

}  // namespace

std::string RunQueue::Describe() const {
  if (consumer->config == nullptr) return "the queue of " + consumer->Describe();
  return "the queue of \"" + *stream->port.name + "\" at " + consumer->Describe();
}

std::string RunNode::Describe() const {
  if (config != nullptr) return "node \"" + config->name() + "\"";
  if (role == Role::kGraphInput) return "graph input \"" + *outputs[0].port.name + "\"";
  return (role == Role::kObserver ? "the observer of \"" : "the poller of \"") +
         *input_ports[0].name + "\"";
}

bool ChecksOrder(const Stream& stream) {
  return std::ranges::any_of(stream.readers, [](const RunQueue* reader) {
    const InputStreamHandler* const handler = reader->consumer->handler.get();
    return !reader->closed && (handler == nullptr || handler->RequiresOrder());
  });
}

RunState::RunState(RunPlan run_plan)
    : plan(std::move(run_plan)),
      streams(plan.graph->streams.size()),
      side_packets(plan.side_packets.size()),
      ready_sets(plan.graph->executors.size()),
      nodes(plan.graph->nodes.size()),
      taps(plan.taps.size()),
      graph_inputs(plan.graph->input_count) {
  const ValidatedGraph& graph = *plan.graph;
  for (int id = 0; id < std::ssize(streams); ++id) streams[id].port.name = &graph.streams[id].name;
  for (size_t id = 0; id < side_packets.size(); ++id)
    side_packets[id].packet = plan.side_packets[id];
  for (int id = 0; id < graph.input_count; ++id) AddGraphInput(*this, id);
  for (int id = 0; id < std::ssize(nodes); ++id) AddNode(*this, id);

  const size_t limit = GraphWideLimit(graph);
  for (RunNode& node : nodes) ConnectInputs(*this, node, limit);
  for (int id = 0; id < std::ssize(taps); ++id) AddTap(*this, id, limit);
  for (RunQueue& queue : queues) queue.stream->port.is_read = true;
  // CalculatorGraph::Process connects to these while the graph runs.
  for (const std::string& name : graph.output_names) {
    if (const int id = graph.streams.Find(name); id >= 0) streams[id].port.is_read = true;
  }
  RankCalls(*this);
}

RunState::~RunState() = default;

void RunState::Connect(Stream& stream, RunQueue& queue, RunNode& consumer) {
  queue.consumer = &consumer;
  queue.stream = &stream;
  queue.bound_ = stream.bound;
  queue.discarded_ = &discarded;
  queue.needs_notice = consumer.role == Role::kPoller || consumer.handler != nullptr;
  stream.readers.push_back(&queue);
  consumer.inputs.push_back(&queue);
  consumer.input_ports.push_back({.name = stream.port.name});
}

}  // namespace weft::internal
