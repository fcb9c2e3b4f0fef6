#include "weft/framework/config/misspelt_side_packets.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {
namespace {

using Names = std::set<std::string>;

constexpr size_t kMostComparisons = 1'000'000;

Names DeclaredInputs(const CalculatorGraphConfig& config) {
  Names names;
  for (const std::string& entry : config.input_side_packet()) {
    names.emplace(NameOfPortEntry(entry));
  }
  return names;
}

// Compares names as they are written in the file whose names gained `prefix`.
std::string NearestAsWritten(const std::string& name, const std::string& prefix,
                             const Names& candidates) {
  const auto as_written = [&](std::string_view full) {
    return full.substr(full.starts_with(prefix) ? prefix.size() : 0);
  };
  Suggestion suggestion(as_written(name));
  std::map<std::string_view, std::string> full_names;
  for (const std::string& candidate : candidates) {
    const std::string_view written = as_written(candidate);
    const bool is_of_another_subgraph = written.find("__") != std::string_view::npos;
    if (is_of_another_subgraph) continue;
    suggestion.Consider(written);
    full_names.emplace(written, candidate);
  }
  return full_names[suggestion.nearest()];
}

}  // namespace

std::vector<Misspelling> FindMisspeltSidePackets(const ValidatedGraph& graph,
                                                 const Names& supplied) {
  const Names declared = DeclaredInputs(graph.expanded.config);
  Names given = supplied, read;
  for (const ValidatedNode& node : graph.nodes) {
    for (const int id : node.channels[kSideOutputs]) given.insert(graph.side_packets[id].name);
    for (const int id : node.channels[kSideInputs]) read.insert(graph.side_packets[id].name);
  }
  Names known = given, strays;
  known.insert(declared.begin(), declared.end());
  for (const std::string& name : supplied) {
    if (!read.contains(name) && !declared.contains(name)) strays.insert(name);
  }

  std::vector<Misspelling> found;
  size_t comparisons = 0;
  for (const ValidatedNode& node : graph.nodes) {
    for (int port = 0; port < std::ssize(node.channels[kSideInputs]); ++port) {
      const std::string& name = graph.side_packets[node.channels[kSideInputs][port]].name;
      if (given.contains(name) || !node.types(kSideInputs).begin()[port].IsOptional()) continue;
      comparisons += known.size();
      if (comparisons > kMostComparisons) return found;
      // A declared name is spelt as it was meant, so only what is supplied for it can be wrong.
      const std::string nearest = NearestAsWritten(name, node.origin->instance->prefix,
                                                   declared.contains(name) ? strays : known);
      if (nearest.empty()) continue;
      const char* origin = supplied.contains(nearest) ? "supplied"
                           : given.contains(nearest)  ? "produced"
                                                      : "declared";
      const bool is_read = read.contains(nearest);
      found.push_back({absl::StrCat(node.Place(kSideInputs, port), ": the optional side packet \"",
                                    name, "\" gets no value, but \"", nearest, "\" is ", origin,
                                    is_read ? "" : " and never read", "; is one of them misspelt?"),
                       !is_read && given.contains(nearest)});
    }
  }
  for (const std::string& name : strays) {
    found.push_back({"no node reads the supplied side packet \"" + name + "\"", false});
  }
  return found;
}

}  // namespace weft::internal
