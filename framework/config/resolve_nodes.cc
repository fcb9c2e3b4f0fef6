#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/framework/authoring/registries.h"
#include "weft/framework/config/check_options.h"
#include "weft/framework/config/validation_steps.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {
namespace {

absl::StatusOr<std::shared_ptr<const TagMap>> SharedTagMap(const NodeConfig& node, PortList list) {
  static const auto* const kNoPorts = new std::shared_ptr(std::make_shared<const TagMap>());
  if (PortEntries(node, list).empty()) return *kNoPorts;
  WEFT_ASSIGN_OR_RETURN(TagMap map, CreateTagMap(PortEntries(node, list)));
  return std::make_shared<const TagMap>(std::move(map));
}

// The well-formed names of a malformed list, untagged.
std::shared_ptr<const TagMap> BareNames(const NodeConfig& node, PortList list) {
  std::vector<std::string_view> names;
  for (const std::string_view entry : PortEntries(node, list)) {
    const std::string_view name = NameOfPortEntry(entry);
    if (ParsePortEntry(name).ok()) names.push_back(name);
  }
  return std::make_shared<const TagMap>(TagMap::Create(names).value_or(TagMap()));
}

absl::Status UnknownCalculator(const std::string& name, const ExpandedGraph& graph) {
  if (name.empty()) return NotFound() << "the node has no `calculator`";
  std::vector<std::string> known = Calculators().Names();
  std::ranges::move(Subgraphs().Names(), std::back_inserter(known));
  std::ranges::copy(graph.offered_names, std::back_inserter(known));
  return NoSuchCalculator(name, known);
}

// Empty if the calculator declares none.
std::vector<std::string> DeclaredTags(const RegisteredCalculator& calculator, PortList list) {
  if (calculator.declarer.declare == nullptr) return {};
  const Declaration declaration = calculator.declarer.declare();
  std::vector<std::string> tags;
  for (const Declaration::Port& port : declaration.ports) {
    if (PortListOf(port.kind) == list) tags.emplace_back(port.tag);
  }
  return tags;
}

// Resolves one node. After a fault, it goes on with whatever does not depend on the faulty part.
class NodeResolver {
 public:
  NodeResolver(const ExpandedGraph& graph, int index, std::string name, Faults& faults)
      : expanded_(graph),
        graph_(graph.config),
        config_(graph.config.node(index)),
        name_(std::move(name)),
        faults_(faults),
        node_{.origin = &graph.origins[index]} {}

  ValidatedNode Resolve() && {
    const NodeOrigin::Damage damage = node_.origin->damage;
    const bool is_stand_in = damage == NodeOrigin::Damage::kUnexpanded;
    const bool is_whole = CreateContract() && damage == NodeOrigin::Damage::kNone;
    if (!is_stand_in && FindCalculator() && is_whole && RunGetContract()) {
      for (const PortList list : kPortLists) CheckPorts(list);
    } else {
      node_.calculator = nullptr;
    }
    Note(ResolveInputHandler());
    // Where the back edges cannot be told, no cycle through the node is reported.
    const bool lost_tags = has_malformed_inputs_ && config_.input_stream_info_size() > 0;
    if (is_stand_in || lost_tags || !Note(MarkBackEdges())) {
      node_.back_edges.assign(node_.contract->Inputs().NumEntries(), true);
    }
    CheckSettings();
    return std::move(node_);
  }

 private:
  bool Note(const absl::Status& status, int line = 0) {
    if (!status.ok()) faults_.Add(node_.origin->Place(name_, line), status);
    return status.ok();
  }

  // False if the contract lacks some of the node's ports or its options.
  bool CreateContract() {
    bool is_whole = true;
    std::array<std::shared_ptr<const TagMap>, 4> maps;
    for (const PortList list : kPortLists) {
      auto map = SharedTagMap(config_, list);
      if (map.ok()) {
        maps[list] = *std::move(map);
        continue;
      }
      // A stand-in's ports have been reported by the expander.
      if (node_.origin->damage != NodeOrigin::Damage::kUnexpanded) {
        Note(StatusBuilder(map.status()) << PortKindName(list));
      }
      maps[list] = BareNames(config_, list);
      has_malformed_inputs_ |= list == kInputs;
      is_whole = false;
    }
    absl::StatusOr<NodeOptions> options = NodeOptions::Unpack(config_);
    is_whole &= Note(options.status());
    options_ = std::move(options).value_or(NodeOptions());
    node_.contract = std::make_unique<CalculatorContract>(
        config_, name_, NodePorts{maps[0], maps[1], maps[2], maps[3]}, options_);
    return is_whole;
  }

  bool FindCalculator() {
    if (config_.calculator().empty() && node_.origin->damage != NodeOrigin::Damage::kNone) {
      return false;
    }
    const auto found = Calculators().Find(config_.calculator(), graph_.package());
    if (!Note(found.status(), node_.origin->lines.calculator)) return false;
    node_.calculator = *found;
    if (node_.calculator == nullptr && !faults_.full()) {
      Note(UnknownCalculator(config_.calculator(), expanded_), node_.origin->lines.calculator);
    }
    return node_.calculator != nullptr;
  }

  bool RunGetContract() {
    absl::Status status;
    try {
      status = node_.calculator->get_contract(node_.contract.get());
    } catch (...) {
      status = CurrentExceptionStatus();
    }
    // Another calculator's options would be why its own are missing, so they come first.
    if (!Note(CheckCalculatorOptions(*node_.calculator, config_.calculator(), options_))) {
      return false;
    }
    if (status.ok()) return true;
    return Note(StatusBuilder(status.code())
                << Signature() << ": " << status.message() << MisspeltTag());
  }

  // A contract may fail for want of a port before the port that was meant for it is found surplus.
  std::string MisspeltTag() const {
    for (const PortList list : kPortLists) {
      const std::vector<std::string> declared = DeclaredTags(*node_.calculator, list);
      if (declared.empty()) continue;
      const PacketTypeSet& ports = node_.types(list);
      for (const std::string& tag : ports.TagMap()->GetTags()) {
        if (ports.Get(tag, 0).IsInitialized() || std::ranges::count(declared, tag) > 0) continue;
        const std::string hint = TagHint(node_, list, tag);
        if (!hint.empty())
          return absl::StrCat("; it has no ", PortKindName(list), " \"", tag, "\"", hint);
      }
    }
    return "";
  }

  // Such as "MuxCalculator(INPUT:a, SELCT:b -> OUTPUT:c)", where a misspelt tag can be seen.
  std::string Signature() const {
    const auto listed = [this](PortList streams, PortList side_packets) {
      std::vector<std::string> entries;
      for (const PortList list : {streams, side_packets}) {
        for (const std::string& entry : PortEntries(config_, list)) entries.push_back(entry);
      }
      return absl::StrJoin(entries, ", ");
    };
    return config_.calculator() + "(" + listed(kInputs, kSideInputs) + " -> " +
           listed(kOutputs, kSideOutputs) + ")";
  }

  void CheckPorts(PortList list) {
    const PacketTypeSet& ports = node_.types(list);
    bool has_surplus = false;
    for (auto id = ports.BeginId(); id < ports.EndId(); ++id) {
      if (ports.Get(id).IsInitialized() || list == kSideOutputs) continue;
      if (faults_.full()) return;
      has_surplus = true;
      const auto [tag, index] = ports.TagAndIndexFromId(id);
      faults_.Add(node_.Place(list, id.value()),
                  InvalidArgument()
                      << config_.calculator() << " has no " << PortKindName(list) << " \""
                      << PortLabel(tag, index) << "\", for \""
                      << ports.TagMap()->Names()[id.value()] << "\"" << TagHint(node_, list, tag));
    }
    for (const auto& [port, type] : UnconnectedOf(ports)) {
      if (type.IsOptional()) continue;
      Note(InvalidArgument() << config_.calculator() << " needs " << PortKindName(list) << " \""
                             << PortLabel(port.first, port.second) << "\""
                             << (has_surplus ? " instead" : ""));
    }
  }

  absl::Status ResolveInputHandler() {
    std::string name = node_.contract->GetInputStreamHandler();
    node_.handler_options = &node_.contract->GetInputStreamHandlerOptions();
    const mediapipe::InputStreamHandlerConfig& own = config_.input_stream_handler();
    if (own.has_input_stream_handler() || graph_.has_input_stream_handler()) {
      const auto& chosen = own.has_input_stream_handler() ? own : graph_.input_stream_handler();
      name = chosen.input_stream_handler();
      node_.handler_options = &chosen.options();
    } else if (name.empty()) {
      name = own.input_stream_handler();
      node_.handler_options = &own.options();
    }
    if (name == "DefaultInputStreamHandler" && node_.handler_options->ByteSizeLong() == 0) {
      return absl::OkStatus();
    }

    WEFT_ASSIGN_OR_RETURN(const InputStreamHandlerFactory* factory,
                          InputStreamHandlers().Find(name, graph_.package()));
    if (factory == nullptr) {
      absl::Status unknown = NotFound() << "there is no input stream handler \"" << name << "\""
                                        << DidYouMean(name, InputStreamHandlers().Names());
      if (own.has_input_stream_handler() || !graph_.has_input_stream_handler()) return unknown;
      faults_.Add(expanded_.file, unknown);  // Once, however many nodes inherit it.
      return absl::OkStatus();
    }
    if (node_.calculator == nullptr || node_.contract->Inputs().NumEntries() == 0) {
      return absl::OkStatus();
    }
    node_.handler = *factory;
    try {
      WEFT_RETURN_IF_ERROR(node_.handler()->Configure(*node_.contract, *node_.handler_options))
          << name;
      return absl::OkStatus();
    } catch (...) {
      return StatusBuilder(CurrentExceptionStatus()) << name;
    }
  }

  absl::Status MarkBackEdges() {
    const TagMap& inputs = *node_.contract->Inputs().TagMap();
    node_.back_edges.assign(inputs.NumEntries(), false);
    std::vector<bool> described(config_.input_stream_info().empty() ? 0 : inputs.NumEntries());
    for (const mediapipe::InputStreamInfo& info : config_.input_stream_info()) {
      WEFT_ASSIGN_OR_RETURN(const CollectionItemId id, inputs.ParseId(info.tag_index()),
                            _ << "input_stream_info");
      if (described[id.value()]) {
        return InvalidArgument() << "input_stream_info for \"" << info.tag_index()
                                 << "\" is given twice";
      }
      described[id.value()] = true;
      node_.back_edges[id.value()] = info.back_edge();
    }
    return absl::OkStatus();
  }

  void CheckSettings() {
    const std::string& handler = config_.output_stream_handler().output_stream_handler();
    constexpr const char* kOnlyHandler = "InOrderOutputStreamHandler";
    if (handler != kOnlyHandler) {
      Note(NotFound() << "there is no output stream handler \"" << handler << "\"; the only one is "
                      << kOnlyHandler << DidYouMean(handler, std::array{kOnlyHandler}));
    }
    if (config_.max_in_flight() < 0) Note(InvalidArgument() << "max_in_flight is negative");
  }

  const ExpandedGraph& expanded_;
  const CalculatorGraphConfig& graph_;
  const NodeConfig& config_;
  std::string name_;
  Faults& faults_;
  ValidatedNode node_;
  NodeOptions options_;
  bool has_malformed_inputs_ = false;
};

}  // namespace

std::string TagHint(const ValidatedNode& node, PortList list, const std::string& tag) {
  const PacketTypeSet& ports = node.types(list);
  Suggestion suggestion(tag);
  for (const auto& [port, type] : UnconnectedOf(ports)) suggestion.Consider(port.first);
  const std::vector<std::string> declared = DeclaredTags(*node.calculator, list);
  if (std::ranges::count(declared, tag) > 0) return suggestion.Text();
  for (const std::string& other : declared) {
    if (!ports.HasTag(other)) suggestion.Consider(other);
  }
  return suggestion.Text();
}

void ResolveNodes(ValidatedGraph& graph, Faults& faults) {
  std::vector<std::string> names = CanonicalNames(graph.expanded.config);
  graph.nodes.reserve(names.size());
  for (int i = 0; i < std::ssize(names); ++i) {
    graph.nodes.push_back(NodeResolver(graph.expanded, i, std::move(names[i]), faults).Resolve());
  }
}

}  // namespace weft::internal
