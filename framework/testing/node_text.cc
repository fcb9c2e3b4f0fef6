#include "weft/framework/testing/node_text.h"

#include <set>

#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft::internal {

NodeConfig ParseNodeOrThrow(const std::string& fields) {
  return ValueOrThrow(ParseGraph("node { " + fields + "\n}")).config.node(0);
}

std::shared_ptr<const TagMap> PortsOrThrow(const NodeConfig& node, PortList list) {
  return std::make_shared<const TagMap>(ValueOrThrow(CreateTagMap(PortEntries(node, list))));
}

CalculatorGraphConfig GraphAround(const NodeConfig& node) {
  CalculatorGraphConfig config;
  *config.add_node() = node;
  config.set_max_queue_size(-1);
  const std::shared_ptr<const TagMap> inputs = PortsOrThrow(node, kInputs);
  for (const std::string& name : std::set(inputs->Names().begin(), inputs->Names().end())) {
    config.add_input_stream(name);
  }
  return config;
}

}  // namespace weft::internal
