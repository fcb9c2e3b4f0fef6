#include "weft/framework/config/expand.h"

#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "weft/framework/authoring/registries.h"
#include "weft/framework/config/check_options.h"
#include "weft/framework/config/graph_files.h"
#include "weft/framework/config/option_value.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {
namespace {

using Damage = NodeOrigin::Damage;

constexpr int kMaxNodes = 100'000;
constexpr int kMaxSubgraphDepth = 64;

// What expansion has copied so far. Long names or large options in much-used subgraphs could
// otherwise exhaust memory or time within the other limits.
class ByteBudget {
 public:
  absl::Status Spend(size_t bytes) {
    spent_ += bytes;
    if (spent_ <= kMaxBytes) return absl::OkStatus();
    return ResourceExhausted() << "expanding subgraphs and option values may copy at most "
                               << (kMaxBytes >> 20) << " MiB";
  }

 private:
  static constexpr size_t kMaxBytes = size_t{256} << 20;

  size_t spent_ = 0;
};

// Gives a subgraph's streams and side packets the names they have in the enclosing graph.
class Renamer {
 public:
  explicit Renamer(const std::string& node_name)
      : prefix_(absl::AsciiStrToLower(node_name) + "__") {
    std::ranges::replace_if(prefix_, [](char c) { return !absl::ascii_isalnum(c); }, '_');
    if (absl::ascii_isdigit(prefix_[0])) prefix_.insert(0, "_");
  }

  const std::string& prefix() const { return prefix_; }

  // Notes the ports that the subgraph lacks in `faults`, and moves them to `unmatched`.
  absl::Status Connect(const NodeConfig& node, const CalculatorGraphConfig& subgraph, PortList list,
                       NodeConfig& unmatched, std::vector<absl::Status>& faults) {
    WEFT_ASSIGN_OR_RETURN(const TagMap outer, CreateTagMap(PortEntries(node, list)));
    WEFT_ASSIGN_OR_RETURN(const TagMap inner, CreateTagMap(PortEntries(subgraph, list)));
    auto& names = names_[IsStreamList(list)];
    for (auto id = outer.BeginId(); id < outer.EndId(); ++id) {
      const auto [tag, index] = outer.TagAndIndexFromId(id);
      const std::string& name = outer.Names()[id.value()];
      if (const CollectionItemId match = inner.GetId(tag, index); match.IsValid()) {
        names.emplace(inner.Names()[match.value()], name);
        continue;
      }
      *PortEntries(unmatched, list).Add() = name;
      faults.push_back(InvalidArgument()
                       << node.calculator() << " has no " << PortKindName(list) << " \""
                       << PortLabel(tag, index) << "\""
                       << (inner.HasTag(tag) ? "" : DidYouMean(tag, inner.GetTags())));
    }
    if (IsInputList(list)) {
      for (const std::string& name : inner.Names()) names.emplace(name, "");
    }
    return absl::OkStatus();
  }

  // Also deletes the inputs that the enclosing graph left unconnected.
  absl::Status Rename(NodeConfig& node, NodeLines& lines, PortList list, ByteBudget& budget) const {
    const auto& names = names_[IsStreamList(list)];
    auto& entries = PortEntries(node, list);
    for (int i = entries.size() - 1; i >= 0; --i) {
      const size_t name_start = entries[i].rfind(':') + 1;
      const auto found = names.find(std::string_view(entries[i]).substr(name_start));
      WEFT_RETURN_IF_ERROR(budget.Spend((found == names.end() ? prefix_ : found->second).size()));
      if (found == names.end()) {
        entries[i].insert(name_start, prefix_);
      } else if (!found->second.empty()) {
        entries[i].replace(name_start, std::string::npos, found->second);
      } else {
        entries.DeleteSubrange(i, 1);
        std::vector<int>& port_lines = lines.ports[list];
        if (i < std::ssize(port_lines)) port_lines.erase(port_lines.begin() + i);
      }
    }
    return absl::OkStatus();
  }

 private:
  std::string prefix_;
  // Side packets, then streams. An empty name means unconnected.
  std::array<std::map<std::string, std::string, std::less<>>, 2> names_;
};

absl::Status RefuseCalculatorFields(const NodeConfig& node) {
  const char* field = node.source_layer() != 0            ? "source_layer"
                      : node.buffer_size_hint() != 0      ? "buffer_size_hint"
                      : node.has_output_stream_handler()  ? "output_stream_handler"
                      : node.input_stream_info_size() > 0 ? "input_stream_info"
                                                          : nullptr;
  if (field == nullptr) return absl::OkStatus();
  return InvalidArgument() << field << " does not apply to a subgraph";
}

int CountInputs(const NodeConfig& node) {
  return node.input_stream_size() + node.input_side_packet_size();
}

class Expander {
 public:
  Expander(std::span<const GraphSource> offered, const ServiceObjects& services)
      : services_(services), editor_(Bind(kNodeEditorService, services)) {
    for (const GraphSource& source : offered) {
      if (source.config.type().empty()) continue;
      bodies_.emplace(source.config.type(),
                      [&source](SubgraphContext*) { return PartialGraph{source}; });
      graph_.offered_names.push_back(source.config.type());
    }
  }

  absl::StatusOr<ExpandedGraph> Run(PartialGraph partial) && {
    GraphSource& source = partial.source;
    graph_.file = source.file;
    if (const auto files = Bind(kGraphFilesService, services_); files.IsAvailable()) {
      std::ranges::move(files.GetObject().Names(graph_.file),
                        std::back_inserter(graph_.offered_names));
    }
    WEFT_ASSIGN_OR_RETURN(graph_.origins, Instantiate(partial, {source.file}, {}));
    graph_.config = std::move(source.config);
    graph_.input_lines = std::move(source.lines.inputs);
    graph_.executor_lines = std::move(source.lines.executors);
    WEFT_RETURN_IF_ERROR(CheckSize()) << graph_.file;
    for (int depth = 1, first = 0; first < graph_.config.node_size(); ++depth) {
      if (editor_.IsAvailable()) editor_.GetObject().Edit(graph_, first);
      WEFT_ASSIGN_OR_RETURN(first, ExpandOneLevel(depth, first));
    }
    if (editor_.IsAvailable()) editor_.GetObject().Finish(graph_);
    return std::move(graph_);
  }

 private:
  struct Use {
    NodeConfig node;
    NodeOrigin origin;
    std::string name;
    const SubgraphBody* body;
  };

  const SubgraphBody* BodyOf(int node) {
    if (graph_.origins[node].damage == Damage::kUnexpanded) return nullptr;
    const auto [entry, is_new] = bodies_.try_emplace(graph_.config.node(node).calculator());
    if (is_new) entry->second = FindSubgraph(entry->first, graph_, services_);
    return entry->second ? &entry->second : nullptr;
  }

  // Plain nodes keep their order, and the subgraphs' nodes follow them. Gives where those start.
  absl::StatusOr<int> ExpandOneLevel(int depth, int first) {
    auto& nodes = *graph_.config.mutable_node();
    int kept = first;
    while (kept < nodes.size() && BodyOf(kept) == nullptr) ++kept;
    if (kept == nodes.size()) return kept;

    const std::vector<std::string> names = CanonicalNames(graph_.config);
    std::vector<Use> uses;
    for (int i = kept; i < nodes.size(); ++i) {
      if (const SubgraphBody* body = BodyOf(i)) {
        uses.push_back({std::move(nodes[i]), graph_.origins[i], names[i], body});
      } else {
        nodes.SwapElements(kept, i);
        std::swap(graph_.origins[kept++], graph_.origins[i]);
      }
    }
    nodes.DeleteSubrange(kept, nodes.size() - kept);
    graph_.origins.resize(kept);
    for (const Use& use : uses) {
      if (depth > kMaxSubgraphDepth) {
        return ResourceExhausted() << Location(use.origin.instance->file, use.origin.lines.node)
                                   << ": subgraphs may nest at most " << kMaxSubgraphDepth
                                   << " deep; does " << use.node.calculator() << " contain itself?";
      }
      WEFT_RETURN_IF_ERROR(Append(use));
    }
    return kept;
  }

  // Readies one use of a graph: applies its option values and says where each node came from.
  absl::StatusOr<std::vector<NodeOrigin>> Instantiate(PartialGraph& partial, Instance use,
                                                      const NodeOptions& overrides) {
    GraphSource& source = partial.source;
    for (const absl::Status& fault : partial.faults) graph_.faults.Add("", fault);
    graph_.faults.Add(source.file, RefuseLegacyFields(source.config));
    const absl::StatusOr<NodeOptions::Messages> merged =
        MergeGraphOptions(source.config, overrides);
    graph_.faults.Add(source.file, merged.status());
    const NodeOptions::Messages options = merged.value_or(NodeOptions::Messages());
    size_t options_bytes = 0;  // Each option_value works on its own copy.
    for (const auto& message : options) options_bytes += message->SpaceUsedLong();
    const auto instance = std::make_shared<const Instance>(std::move(use));
    // The application may have changed the config since it was parsed.
    if (std::ssize(source.lines.nodes) != source.config.node_size()) {
      source.lines.nodes.assign(source.config.node_size(), {});
    }
    std::vector<NodeOrigin> origins;
    origins.reserve(source.config.node_size());
    for (NodeConfig& node : *source.config.mutable_node()) {
      const int index = static_cast<int>(origins.size());
      NodeOrigin& origin =
          origins.emplace_back(NodeOrigin{instance, std::move(source.lines.nodes[index])});
      const auto place = [&] { return origin.Place(CanonicalNames(source.config)[index]); };
      WEFT_RETURN_IF_ERROR(budget_.Spend(options_bytes * node.option_value_size())) << place();
      const bool is_incomplete = partial.incomplete_nodes.contains(index);
      const absl::Status applied = ApplyOptionValues(options, node);
      if (!applied.ok() && !is_incomplete && !graph_.faults.full()) {
        graph_.faults.Add(place(), applied);
      }
      if (!applied.ok() || is_incomplete) origin.damage = Damage::kIncomplete;
    }
    return origins;
  }

  // Fails only at a limit.
  absl::Status Append(const Use& use) {
    const std::string place = use.origin.Place(use.name);
    graph_.faults.Add(place, RefuseCalculatorFields(use.node));
    const absl::StatusOr<NodeOptions> options = NodeOptions::Unpack(use.node);
    absl::StatusOr<PartialGraph> body = options.ok() ? Generate(use, *options) : options.status();
    absl::Status status = body.status();
    Renamer renamer(use.name);
    NodeConfig unmatched;
    std::vector<absl::Status> port_faults;
    for (const PortList list : kPortLists) {
      if (!status.ok()) break;
      status = renamer.Connect(use.node, body->source.config, list, unmatched, port_faults);
    }
    if (!status.ok()) {
      if (use.origin.damage == Damage::kNone) graph_.faults.Add(place, status);
      AddStandIn(use, use.node);
      return absl::OkStatus();
    }
    for (const absl::Status& fault : port_faults) graph_.faults.Add(place, fault);
    if (!port_faults.empty()) AddStandIn(use, std::move(unmatched));
    const bool is_damaged = use.origin.damage != Damage::kNone || !port_faults.empty();
    return AppendNodes(use, *body, *options, renamer, is_damaged);
  }

  absl::Status AppendNodes(const Use& use, PartialGraph& partial, const NodeOptions& options,
                           const Renamer& renamer, bool is_damaged) {
    GraphSource& body = partial.source;
    const Instance& outer = *use.origin.instance;
    std::string used_at = "in " + use.node.calculator();
    const bool is_generated = body.file.empty();
    if (is_generated) {  // Its nodes are reported where the subgraph is used.
      body.file = outer.file;
      body.lines.nodes.assign(body.config.node_size(), {.node = use.origin.lines.node});
    } else if (!outer.file.empty()) {
      used_at += " at " + Location(outer.file, use.origin.lines.node);
    }
    if (!outer.used_at.empty()) used_at += ", " + outer.used_at;
    WEFT_RETURN_IF_ERROR(budget_.Spend(used_at.size() + body.config.ByteSizeLong())) << graph_.file;
    Instance instance{.file = body.file,
                      .used_at = std::move(used_at),
                      .outer = use.origin.instance,
                      .node_name = use.name,
                      .type = use.node.calculator(),
                      .prefix = renamer.prefix()};
    WEFT_ASSIGN_OR_RETURN(std::vector<NodeOrigin> origins,
                          Instantiate(partial, std::move(instance), options));

    const std::vector<std::string> names = CanonicalNames(body.config);
    for (int i = 0; i < body.config.node_size(); ++i) {
      NodeConfig& node = *graph_.config.add_node() = std::move(*body.config.mutable_node(i));
      node.set_name(renamer.prefix() + names[i]);
      WEFT_RETURN_IF_ERROR(budget_.Spend(node.name().size())) << graph_.file;
      const int inputs = CountInputs(node);
      for (const PortList list : kPortLists) {
        WEFT_RETURN_IF_ERROR(renamer.Rename(node, origins[i].lines, list, budget_)) << graph_.file;
      }
      if (is_damaged && (is_generated || CountInputs(node) < inputs)) {
        origins[i].damage = Damage::kIncomplete;
      }
      graph_.origins.push_back(std::move(origins[i]));
      WEFT_RETURN_IF_ERROR(CheckSize()) << graph_.file;
    }
    return absl::OkStatus();
  }

  // Keeps the ports in the graph, so that the nodes around them are not blamed too.
  void AddStandIn(const Use& use, NodeConfig ports) {
    NodeConfig& node = *graph_.config.add_node();
    node.set_name(use.name);
    node.set_calculator(use.node.calculator());
    for (const PortList list : kPortLists) PortEntries(node, list).Swap(&PortEntries(ports, list));
    graph_.origins.push_back(
        {use.origin.instance, {.node = use.origin.lines.node}, Damage::kUnexpanded});
  }

  absl::StatusOr<PartialGraph> Generate(const Use& use, const NodeOptions& options) const {
    SubgraphContext context(use.node, options, services_);
    OptionLookups lookups;
    WEFT_ASSIGN_OR_RETURN(PartialGraph partial, (*use.body)(&context));
    if (partial.faults.empty()) {
      WEFT_RETURN_IF_ERROR(
          CheckSubgraphOptions(partial.source, use.node.calculator(), options, lookups));
    }
    return partial;
  }

  absl::Status CheckSize() const {
    if (graph_.config.node_size() <= kMaxNodes) return absl::OkStatus();
    return ResourceExhausted() << "with subgraphs expanded, a graph may have at most " << kMaxNodes
                               << " nodes";
  }

  const ServiceObjects& services_;
  ServiceBinding<NodeEditor> editor_;
  std::map<std::string, SubgraphBody> bodies_;  // By type. Empty for a calculator.
  ExpandedGraph graph_;
  ByteBudget budget_;
};

}  // namespace

SubgraphBody FindSubgraph(const std::string& type, const ExpandedGraph& user,
                          const ServiceObjects& services) {
  const ServiceBinding<GraphFiles> files = Bind(kGraphFilesService, services);
  const absl::StatusOr<std::string> file =
      files.IsAvailable() ? files.GetObject().Find(type, user.file) : std::string();
  if (!file.ok() || !file->empty()) {
    return [partial = file.ok() ? LoadPartialGraph(*file) : file.status()](SubgraphContext*) {
      return partial;
    };
  }
  const auto found = Subgraphs().Find(type, user.config.package());
  if (found.ok() && *found == nullptr) return nullptr;
  return [found](SubgraphContext* context) -> absl::StatusOr<PartialGraph> {
    WEFT_RETURN_IF_ERROR(found.status());
    try {
      WEFT_ASSIGN_OR_RETURN(GraphSource source, (*found)->factory(context));
      return PartialGraph{std::move(source)};
    } catch (...) {
      return CurrentExceptionStatus();
    }
  };
}

absl::StatusOr<ExpandedGraph> Expand(PartialGraph partial, std::span<const GraphSource> offered,
                                     const ServiceObjects& services) {
  return Expander(offered, services).Run(std::move(partial));
}

absl::StatusOr<ExpandedGraph> Expand(GraphSource source, std::span<const GraphSource> offered,
                                     const ServiceObjects& services) {
  return Expand(PartialGraph{std::move(source)}, offered, services);
}

}  // namespace weft::internal
