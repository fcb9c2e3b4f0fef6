// Replaces subgraph nodes with the nodes they stand for.

#ifndef WEFT_FRAMEWORK_CONFIG_EXPAND_H_
#define WEFT_FRAMEWORK_CONFIG_EXPAND_H_

#include <span>

#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/graph_service.h"

namespace weft::internal {

inline constexpr int kMaxNodes = 100'000;
inline constexpr int kMaxSubgraphDepth = 64;

// `offered` subgraphs are found by their `type`, ahead of registered ones. Inner nodes, streams and
// side packets are renamed "<subgraph node>__<name>".
absl::StatusOr<ExpandedGraph> Expand(GraphSource source, std::span<const GraphSource> offered = {},
                                     const ServiceObjects& services = {});

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_EXPAND_H_
