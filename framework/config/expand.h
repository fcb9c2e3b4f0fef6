// Replaces subgraph nodes with the nodes they stand for.

#ifndef WEFT_FRAMEWORK_CONFIG_EXPAND_H_
#define WEFT_FRAMEWORK_CONFIG_EXPAND_H_

#include <functional>
#include <span>
#include <string>

#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/config/partial_graph.h"
#include "weft/framework/graph_service.h"
#include "weft/framework/subgraph.h"

namespace weft::internal {

// Changes nodes as expansion comes to them, subgraph nodes included. Their option values have been
// applied.
class NodeEditor {
 public:
  virtual ~NodeEditor() = default;

  // Called for each level of nesting, outermost first. That level's nodes start at `first`.
  virtual void Edit(ExpandedGraph& graph, int first) = 0;
  virtual void Finish(ExpandedGraph& graph) = 0;
};
inline constexpr GraphService<NodeEditor> kNodeEditorService{"weft.NodeEditor"};

using SubgraphBody = std::function<absl::StatusOr<PartialGraph>(SubgraphContext*)>;

// Looks in kGraphFilesService, then in the registry. Empty unless `type` is a subgraph; a fault in
// finding or reading one shows when it is called.
SubgraphBody FindSubgraph(const std::string& type, const ExpandedGraph& user,
                          const ServiceObjects& services);

// Subgraphs are looked for among `offered` by their `type`, and then by FindSubgraph.
// Inner nodes, streams and side packets are renamed "<subgraph node>__<name>".
// Fails only at a limit; other faults are in the result.
absl::StatusOr<ExpandedGraph> Expand(PartialGraph partial,
                                     std::span<const GraphSource> offered = {},
                                     const ServiceObjects& services = {});
absl::StatusOr<ExpandedGraph> Expand(GraphSource source, std::span<const GraphSource> offered = {},
                                     const ServiceObjects& services = {});

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_EXPAND_H_
