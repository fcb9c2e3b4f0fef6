#include "weft/framework/config/expanded_graph.h"

#include <unordered_map>

namespace weft::internal {

std::string NodeOrigin::Place(const std::string& node_name, int line) const {
  std::string place = Location(instance->file, line != 0 ? line : lines.node);
  place += (place.empty() ? "node \"" : ": node \"") + node_name + "\"";
  return instance->used_at.empty() ? place : place + " (" + instance->used_at + ")";
}

std::string NodeOrigin::Place(const std::string& node_name, PortList list, int position) const {
  return Place(node_name,
               position < std::ssize(lines.ports[list]) ? lines.ports[list][position] : 0);
}

std::string Location(const std::string& file, int line) {
  return file.empty() || line == 0 ? file : file + ":" + std::to_string(line);
}

std::string Location(const std::string& file, const std::vector<int>& lines, int index) {
  return Location(file, index < std::ssize(lines) ? lines[index] : 0);
}

std::vector<std::string> CanonicalNames(const CalculatorGraphConfig& config) {
  struct Use {
    int total = 0;
    int seen = 0;
  };
  const auto base_name = [](const NodeConfig& node) -> const std::string& {
    return node.name().empty() ? node.calculator() : node.name();
  };
  std::unordered_map<std::string_view, Use> uses;
  for (const NodeConfig& node : config.node()) ++uses[base_name(node)].total;

  std::vector<std::string> names;
  names.reserve(config.node_size());
  for (const NodeConfig& node : config.node()) {
    Use& use = uses[base_name(node)];
    names.push_back(base_name(node));
    if (use.total > 1) names.back() += "_" + std::to_string(++use.seen);
  }
  return names;
}

const char* PortKindName(PortList list) {
  constexpr const char* kNames[] = {"input stream", "output stream", "input side packet",
                                    "output side packet"};
  return kNames[list];
}

absl::StatusOr<TagMap> CreateTagMap(
    const google::protobuf::RepeatedPtrField<std::string>& entries) {
  return TagMap::Create(std::vector<std::string_view>(entries.begin(), entries.end()));
}

}  // namespace weft::internal
