// A config that has no subgraph nodes left, and where each of its nodes came from.

#ifndef WEFT_FRAMEWORK_CONFIG_EXPANDED_GRAPH_H_
#define WEFT_FRAMEWORK_CONFIG_EXPANDED_GRAPH_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "weft/framework/config/faults.h"
#include "weft/framework/declaration.h"
#include "weft/framework/graph_source.h"
#include "weft/framework/tag_map.h"

namespace weft::internal {

// One use of a graph file.
struct Instance {
  std::string file;
  std::string used_at;  // Such as "in Sub at top.pbtxt:3". Empty for the top graph.
  // Only for a subgraph: the graph that uses it, the name and `calculator` of the node that it
  // replaced, and the prefix that its inner names were given.
  std::shared_ptr<const Instance> outer;
  std::string node_name;
  std::string type;
  std::string prefix;
};

struct NodeOrigin {
  // What a fault that is already noted did to the node. Checks that it would fail are skipped.
  enum class Damage {
    kNone,
    kIncomplete,  // It may lack a field or a port.
    kUnexpanded,  // It stands in for the ports of a subgraph.
  };

  // Such as `sub.pbtxt:7: node "blur" (in Sub at top.pbtxt:3)`. Line 0 stands for the node's own.
  std::string Place(const std::string& node_name, int line = 0) const;
  // Likewise at the entry in that position of a port list.
  std::string Place(const std::string& node_name, PortList list, int position) const;

  std::shared_ptr<const Instance> instance;
  NodeLines lines;
  Damage damage = Damage::kNone;
};

struct ExpandedGraph {
  CalculatorGraphConfig config;
  std::vector<NodeOrigin> origins;  // One for each node.
  std::string file;
  std::vector<int> input_lines;
  std::vector<int> executor_lines;
  // The subgraphs that it could have used, beside registered ones.
  std::vector<std::string> offered_names;
  // The faults that did not stop parsing or expansion. Validate reports them.
  Faults faults;
};

// "file:line", or as much of it as is known.
std::string Location(const std::string& file, int line);
std::string Location(const std::string& file, const std::vector<int>& lines, int index);

// Each node's `name`, or else its calculator's, with _1, _2, ... where several share it.
std::vector<std::string> CanonicalNames(const CalculatorGraphConfig& config);

// For a node or, as a subgraph's interface, for a graph.
template <typename Config>
auto& PortEntries(Config& config, PortList list) {
  if constexpr (std::is_const_v<Config>) {
    return list == kInputs       ? config.input_stream()
           : list == kOutputs    ? config.output_stream()
           : list == kSideInputs ? config.input_side_packet()
                                 : config.output_side_packet();
  } else {
    return list == kInputs       ? *config.mutable_input_stream()
           : list == kOutputs    ? *config.mutable_output_stream()
           : list == kSideInputs ? *config.mutable_input_side_packet()
                                 : *config.mutable_output_side_packet();
  }
}

// The name in "name", "TAG:name" or "TAG:index:name". The entry need not be well formed.
inline std::string_view NameOfPortEntry(std::string_view entry) {
  return entry.substr(entry.rfind(':') + 1);
}

// The two enums have the same order.
inline PortList PortListOf(PortKind kind) { return static_cast<PortList>(kind); }
inline bool IsStreamList(PortList list) { return list == kInputs || list == kOutputs; }
inline bool IsInputList(PortList list) { return list == kInputs || list == kSideInputs; }
// "input stream", "output side packet" and so on.
const char* PortKindName(PortList list);

absl::StatusOr<TagMap> CreateTagMap(const google::protobuf::RepeatedPtrField<std::string>& entries);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_EXPANDED_GRAPH_H_
