#include "weft/framework/config/expand.h"

#include <map>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "weft/framework/config/option_value.h"
#include "weft/framework/registries.h"
#include "weft/framework/suggestion.h"

namespace weft::internal {
namespace {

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

  absl::Status Connect(const NodeConfig& node, const CalculatorGraphConfig& subgraph,
                       PortList list) {
    WEFT_ASSIGN_OR_RETURN(const TagMap outer, CreateTagMap(PortEntries(node, list)));
    WEFT_ASSIGN_OR_RETURN(const TagMap inner, CreateTagMap(PortEntries(subgraph, list)));
    auto& names = names_[IsStreamList(list)];
    for (auto id = outer.BeginId(); id < outer.EndId(); ++id) {
      const auto [tag, index] = outer.TagAndIndexFromId(id);
      const CollectionItemId match = inner.GetId(tag, index);
      if (!match.IsValid()) {
        return InvalidArgument() << node.calculator() << " has no " << PortKindName(list) << " \""
                                 << PortLabel(tag, index) << "\""
                                 << (inner.HasTag(tag) ? "" : DidYouMean(tag, inner.GetTags()));
      }
      names.emplace(inner.Names()[match.value()], outer.Names()[id.value()]);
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

// Readies one use of a graph: applies its option values and says where each node came from.
absl::StatusOr<std::vector<NodeOrigin>> Instantiate(GraphSource& source, std::string used_at,
                                                    const NodeOptions& overrides,
                                                    ByteBudget& budget) {
  WEFT_RETURN_IF_ERROR(RefuseLegacyFields(source.config)) << source.file;
  WEFT_ASSIGN_OR_RETURN(const NodeOptions::Messages options,
                        MergeGraphOptions(source.config, overrides), _ << source.file);
  size_t options_bytes = 0;  // Each option_value works on its own copy.
  for (const auto& message : options) options_bytes += message->SpaceUsedLong();
  const auto instance = std::make_shared<const Instance>(Instance{source.file, std::move(used_at)});
  // The application may have changed the config since it was parsed.
  if (std::ssize(source.lines.nodes) != source.config.node_size()) {
    source.lines.nodes.assign(source.config.node_size(), {});
  }
  std::vector<NodeOrigin> origins;
  origins.reserve(source.config.node_size());
  for (NodeConfig& node : *source.config.mutable_node()) {
    const int index = static_cast<int>(origins.size());
    origins.push_back({instance, std::move(source.lines.nodes[index])});
    const absl::Status spent = budget.Spend(options_bytes * node.option_value_size());
    WEFT_RETURN_IF_ERROR(spent.ok() ? ApplyOptionValues(options, node) : spent)
        << origins.back().Place(CanonicalNames(source.config)[index]);
  }
  return origins;
}

class Expander {
 public:
  Expander(std::span<const GraphSource> offered, const ServiceObjects& services)
      : services_(services) {
    for (const GraphSource& source : offered) {
      offered_.emplace(source.config.type(), [&source](SubgraphContext*) { return source; });
    }
  }

  absl::StatusOr<ExpandedGraph> Run(GraphSource source) && {
    WEFT_ASSIGN_OR_RETURN(graph_.origins, Instantiate(source, "", {}, budget_));
    graph_.config = std::move(source.config);
    graph_.file = std::move(source.file);
    graph_.input_lines = std::move(source.lines.inputs);
    graph_.executor_lines = std::move(source.lines.executors);
    WEFT_RETURN_IF_ERROR(CheckSize()) << graph_.file;
    for (int depth = 1;; ++depth) {
      WEFT_ASSIGN_OR_RETURN(const bool changed, ExpandOneLevel(depth));
      if (!changed) return std::move(graph_);
    }
  }

 private:
  struct Use {
    NodeConfig node;
    NodeOrigin origin;
    std::string name;
    const SubgraphFactory* factory;
  };

  absl::StatusOr<const SubgraphFactory*> Find(const std::string& type) const {
    const auto found = offered_.find(type);
    if (found != offered_.end() && !type.empty()) return &found->second;
    return Subgraphs().Find(type, graph_.config.package());
  }

  // Plain nodes keep their order, and the subgraphs' nodes follow them.
  absl::StatusOr<bool> ExpandOneLevel(int depth) {
    auto& nodes = *graph_.config.mutable_node();
    std::vector<const SubgraphFactory*> factories;
    for (const NodeConfig& node : nodes) {
      WEFT_ASSIGN_OR_RETURN(const SubgraphFactory* factory, Find(node.calculator()),
                            _ << graph_.origins[factories.size()].Place(node.calculator()));
      factories.push_back(factory);
    }
    if (std::ranges::count(factories, nullptr) == nodes.size()) return false;

    const std::vector<std::string> names = CanonicalNames(graph_.config);
    std::vector<Use> uses;
    int kept = 0;
    for (int i = 0; i < nodes.size(); ++i) {
      if (factories[i] != nullptr) {
        uses.push_back({std::move(nodes[i]), graph_.origins[i], names[i], factories[i]});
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
    return true;
  }

  absl::Status Append(const Use& use) {
    const std::string place = use.origin.Place(use.name);
    WEFT_RETURN_IF_ERROR(RefuseCalculatorFields(use.node)) << place;
    WEFT_ASSIGN_OR_RETURN(const NodeOptions options, NodeOptions::Unpack(use.node), _ << place);
    WEFT_ASSIGN_OR_RETURN(GraphSource body, Generate(use, options), _ << place);
    Renamer renamer(use.name);
    for (const PortList list : kPortLists) {
      WEFT_RETURN_IF_ERROR(renamer.Connect(use.node, body.config, list)) << place;
    }

    const Instance& outer = *use.origin.instance;
    std::string used_at = "in " + use.node.calculator();
    if (body.file.empty()) {  // Generated nodes are reported where the subgraph is used.
      body.file = outer.file;
      body.lines.nodes.assign(body.config.node_size(), {.node = use.origin.lines.node});
    } else if (!outer.file.empty()) {
      used_at += " at " + Location(outer.file, use.origin.lines.node);
    }
    if (!outer.used_at.empty()) used_at += ", " + outer.used_at;
    WEFT_RETURN_IF_ERROR(budget_.Spend(used_at.size() + body.config.ByteSizeLong())) << graph_.file;
    WEFT_ASSIGN_OR_RETURN(std::vector<NodeOrigin> origins,
                          Instantiate(body, used_at, options, budget_));

    const std::vector<std::string> names = CanonicalNames(body.config);
    for (int i = 0; i < body.config.node_size(); ++i) {
      NodeConfig& node = *graph_.config.add_node() = std::move(*body.config.mutable_node(i));
      node.set_name(renamer.prefix() + names[i]);
      WEFT_RETURN_IF_ERROR(budget_.Spend(node.name().size())) << graph_.file;
      for (const PortList list : kPortLists) {
        WEFT_RETURN_IF_ERROR(renamer.Rename(node, origins[i].lines, list, budget_)) << graph_.file;
      }
      graph_.origins.push_back(std::move(origins[i]));
      WEFT_RETURN_IF_ERROR(CheckSize()) << graph_.file;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<GraphSource> Generate(const Use& use, const NodeOptions& options) const {
    SubgraphContext context(use.node, options, services_);
    try {
      return (*use.factory)(&context);
    } catch (...) {
      return CurrentExceptionStatus();
    }
  }

  absl::Status CheckSize() const {
    if (graph_.config.node_size() <= kMaxNodes) return absl::OkStatus();
    return ResourceExhausted() << "with subgraphs expanded, a graph may have at most " << kMaxNodes
                               << " nodes";
  }

  const ServiceObjects& services_;
  std::map<std::string, SubgraphFactory> offered_;
  ExpandedGraph graph_;
  ByteBudget budget_;
};

}  // namespace

absl::StatusOr<ExpandedGraph> Expand(GraphSource source, std::span<const GraphSource> offered,
                                     const ServiceObjects& services) {
  return Expander(offered, services).Run(std::move(source));
}

}  // namespace weft::internal
