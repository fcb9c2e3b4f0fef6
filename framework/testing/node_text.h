// One node as a test writes it, for CalculatorRunner and Harness.

#ifndef WEFT_FRAMEWORK_TESTING_NODE_TEXT_H_
#define WEFT_FRAMEWORK_TESTING_NODE_TEXT_H_

#include <memory>
#include <string>

#include "weft/framework/graph_source.h"
#include "weft/framework/tag_map.h"

namespace weft::internal {

// These two throw StatusError.
NodeConfig ParseNodeOrThrow(const std::string& fields);
std::shared_ptr<const TagMap> PortsOrThrow(const NodeConfig& node, PortList list);

// A graph of just that node, with a graph input for each stream it reads, and no limit on queues.
CalculatorGraphConfig GraphAround(const NodeConfig& node);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_TESTING_NODE_TEXT_H_
