// A node's `option_value` entries, which copy options of the enclosing graph into the node.

#ifndef WEFT_FRAMEWORK_CONFIG_OPTION_VALUE_H_
#define WEFT_FRAMEWORK_CONFIG_OPTION_VALUE_H_

#include "weft/framework/graph_source.h"

namespace weft::internal {

// The options that a graph's nodes read: its own, with `overrides` merged on top. Those are the
// options of the node that uses the graph as a subgraph.
absl::StatusOr<NodeOptions::Messages> MergeGraphOptions(const CalculatorGraphConfig& graph,
                                                        const NodeOptions& overrides);

// Applies and clears the node's entries, leaving all its options in `node_options`.
absl::Status ApplyOptionValues(const NodeOptions::Messages& graph_options, NodeConfig& node);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_OPTION_VALUE_H_
