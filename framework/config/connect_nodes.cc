#include <queue>

#include "weft/framework/config/validation_steps.h"

namespace weft::internal {
namespace {

void AddGraphInterface(ValidatedGraph& graph, Faults& faults) {
  const ExpandedGraph& expanded = graph.expanded;
  for (int i = 0; i < expanded.config.input_stream_size(); ++i) {
    const std::string place = Location(expanded.file, expanded.input_lines, i);
    const absl::StatusOr<PortEntry> entry = ParsePortEntry(expanded.config.input_stream(i));
    if (!entry.ok()) {
      faults.Add(place, InvalidArgument() << "graph input " << entry.status().message());
    } else if (graph.streams.Find(entry->name) >= 0) {
      faults.Add(place, InvalidArgument()
                            << "graph input \"" << entry->name << "\" is declared twice");
    } else {
      graph.streams.Add({.name = std::string(entry->name)});
    }
  }
  graph.input_count = graph.streams.size();
  if (graph.input_count == expanded.config.input_stream_size()) {
    if (const auto tags = CreateTagMap(expanded.config.input_stream()); !tags.ok()) {
      faults.Add(Location(expanded.file, expanded.input_lines, 0),
                 InvalidArgument() << "graph input " << tags.status().message());
    }
  }
  for (const std::string& output : expanded.config.output_stream()) {
    graph.output_names.emplace_back(NameOfPortEntry(output));
  }
}

void AddOutputs(ValidatedGraph& graph, int id, PortList list, Faults& faults) {
  ValidatedNode& node = graph.nodes[id];
  Channels& channels = graph.channels(list);
  for (const std::string& name : node.types(list).TagMap()->Names()) {
    const int port = static_cast<int>(node.channels[list].size());
    if (const int other = channels.Find(name); other >= 0 && !faults.full()) {
      const int rival = channels[other].producer;
      faults.Add(node.Place(list, port),
                 InvalidArgument()
                     << PortKindName(list) << " \"" << name << "\" is already "
                     << (rival == kNoNode ? "a graph input"
                                          : "produced by " + graph.nodes[rival].Place()));
    }
    node.channels[list].push_back(channels.Add({.name = name, .producer = id, .port = port}));
  }
}

// A side output that its calculator does not know of is harmless, until a node waits for it.
void CheckDeclared(const ValidatedGraph& graph, const Channel& side_packet, Faults& faults) {
  if (side_packet.producer == kNoNode) return;
  const ValidatedNode& producer = graph.nodes[side_packet.producer];
  if (producer.calculator == nullptr) return;
  if (producer.types(kSideOutputs).begin()[side_packet.port].IsInitialized()) return;
  const std::string tag =
      producer.types(kSideOutputs).TagAndIndexFromId(CollectionItemId(side_packet.port)).first;
  faults.Add(producer.Place(kSideOutputs, side_packet.port),
             InvalidArgument() << producer.config().calculator()
                               << " has no such output side packet, for \"" << side_packet.name
                               << "\"" << TagHint(producer, kSideOutputs, tag));
}

// A side packet that has no producer comes from the application.
void ConnectInputs(ValidatedGraph& graph, ValidatedNode& node, PortList list, Faults& faults) {
  Channels& channels = graph.channels(list);
  for (const std::string& name : node.types(list).TagMap()->Names()) {
    const int port = static_cast<int>(node.channels[list].size());
    int channel = channels.Find(name);
    if (channel >= 0 && list == kSideInputs) CheckDeclared(graph, channels[channel], faults);
    if (channel < 0 && list == kSideInputs) channel = channels.Add({.name = name});
    // A stream that is missing gets a nameless channel.
    node.channels[list].push_back(channel >= 0 ? channel : channels.Add({}));
    if (channel >= 0 || faults.full()) continue;
    const bool can_afford_suggestion = faults.list().size() * channels.size() < 1'000'000;
    faults.Add(node.Place(list, port),
               InvalidArgument() << "input stream \"" << name
                                 << "\" is neither a graph input nor a node's output"
                                 << (can_afford_suggestion ? channels.DidYouMean(name) : ""));
  }
}

// Calls `visit` with each channel whose producer must come before the node.
template <typename Visit>
void ForEachDependency(ValidatedGraph& graph, const ValidatedNode& node, Visit visit) {
  for (const PortList list : {kInputs, kSideInputs}) {
    for (size_t port = 0; port < node.channels[list].size(); ++port) {
      const Channel& channel = graph.channels(list)[node.channels[list][port]];
      const bool is_back_edge = list == kInputs && node.back_edges[port];
      if (channel.producer != kNoNode && !is_back_edge) visit(channel);
    }
  }
}

// Every node with `unmet` dependencies has one on another such node, so going back meets a cycle.
// Gives a node of it.
int ReportCycle(ValidatedGraph& graph, const std::vector<int>& unmet, Faults& faults) {
  std::vector<const Channel*> reached_by(graph.nodes.size());
  int id = static_cast<int>(std::ranges::max_element(unmet) - unmet.begin());
  for (; reached_by[id] == nullptr; id = reached_by[id]->producer) {
    ForEachDependency(graph, graph.nodes[id], [&](const Channel& channel) {
      if (unmet[channel.producer] > 0) reached_by[id] = &channel;
    });
  }
  constexpr int kLongestShown = 20;
  std::string path = graph.nodes[id].name();
  int at = id;
  for (int shown = 0; shown == 0 || (at != id && shown < kLongestShown); ++shown) {
    const Channel& channel = *reached_by[at];
    at = channel.producer;
    path += " <-(" + channel.name + ")- " + graph.nodes[at].name();
  }
  faults.Add(
      graph.nodes[id].Place(),
      InvalidArgument() << "it is part of a cycle: " << path << (at == id ? "" : " ...")
                        << "; a loop of streams needs input_stream_info { back_edge: true }");
  return id;
}

// Where the config's order is a valid one, it is kept.
void SortNodes(ValidatedGraph& graph, Faults& faults) {
  const int count = static_cast<int>(graph.nodes.size());
  std::vector<int> unmet(count);
  std::vector<std::vector<int>> dependents(count);
  std::priority_queue<int, std::vector<int>, std::greater<>> free;
  for (int id = 0; id < count; ++id) {
    ForEachDependency(graph, graph.nodes[id], [&](const Channel& channel) {
      ++unmet[id];
      dependents[channel.producer].push_back(id);
    });
    if (unmet[id] == 0) free.push(id);
  }
  std::vector<int> order;
  while (std::ssize(order) < count) {
    if (free.empty()) {
      if (faults.full()) return;
      free.push(ReportCycle(graph, unmet, faults));
      unmet[free.top()] = 0;  // Breaks the cycle, to look for others.
    }
    order.push_back(free.top());
    free.pop();
    for (const int dependent : dependents[order.back()]) {
      if (--unmet[dependent] == 0) free.push(dependent);
    }
  }

  std::vector<ValidatedNode> sorted;
  sorted.reserve(count);
  for (const int old_id : order) {
    for (const PortList list : {kOutputs, kSideOutputs}) {
      for (const int channel : graph.nodes[old_id].channels[list]) {
        graph.channels(list)[channel].producer = static_cast<int>(sorted.size());
      }
    }
    sorted.push_back(std::move(graph.nodes[old_id]));
  }
  graph.nodes = std::move(sorted);
}

}  // namespace

void ConnectNodes(ValidatedGraph& graph, Faults& faults) {
  AddGraphInterface(graph, faults);
  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    for (const PortList list : {kOutputs, kSideOutputs}) AddOutputs(graph, id, list, faults);
  }
  for (ValidatedNode& node : graph.nodes) {
    for (const PortList list : {kInputs, kSideInputs}) ConnectInputs(graph, node, list, faults);
  }
  SortNodes(graph, faults);
}

}  // namespace weft::internal
