// Runs a calculator's or a subgraph's code on one node, outside any graph.

#ifndef WEFT_TOOLS_LOADING_LONE_NODE_H_
#define WEFT_TOOLS_LOADING_LONE_NODE_H_

#include "weft/framework/config/expand.h"
#include "weft/framework/config/validated_graph.h"

namespace weft::internal {

// The result has only a contract, as far as GetContract got, and it refers to `config`. Fails if
// the config's ports or options are malformed.
// If the calculator refuses the node, that is no failure, and `refusal` gets its error.
absl::StatusOr<ValidatedNode> ContractOf(const CalculatorType& calculator, const NodeConfig& config,
                                         absl::Status* refusal = nullptr);

absl::StatusOr<PartialGraph> GraphOf(const SubgraphBody& body, const NodeConfig& config,
                                     const ServiceObjects& services);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_LOADING_LONE_NODE_H_
