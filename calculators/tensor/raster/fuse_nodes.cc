// Turns each chain of Raster nodes into one node, so that the tensors between them are never made.

#include <tuple>
#include <vector>

#include "weft/calculators/tensor/raster/fused_rasters.pb.h"
#include "weft/framework/config/rewrite.h"

namespace weft::internal {
namespace {

bool IsRaster(const ValidatedNode& node) {
  return node.config().calculator() == "RasterCalculator";
}

const RasterCalculatorOptions& OptionsOf(const ValidatedNode& node) {
  return node.contract->Options<RasterCalculatorOptions>();
}

// Whether `second`, which alone reads `first`, would see every packet and run in the same way.
bool CanJoin(const ValidatedNode& first, const ValidatedNode& second) {
  return IsRaster(first) && IsRaster(second) && second.channels[kInputs].size() == 1 &&
         !second.back_edges[0] && second.handler == nullptr && first.executor == second.executor &&
         first.contract->GetMaxInFlight() == second.contract->GetMaxInFlight() &&
         !OptionsOf(first).output().half_precision();
}

// By node id: the node that can join it, or kNoNode.
std::vector<int> FindSuccessors(const ValidatedGraph& graph, const std::set<std::string>& kept) {
  std::vector<int> readers(graph.streams.size());
  for (const ValidatedNode& node : graph.nodes) {
    for (const int stream : node.channels[kInputs]) ++readers[stream];
  }
  std::vector<int> successors(graph.nodes.size(), kNoNode);
  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    for (const int stream : graph.nodes[id].channels[kInputs]) {
      const Channel& between = graph.streams[stream];
      if (between.producer != kNoNode && readers[stream] == 1 && !kept.contains(between.name) &&
          CanJoin(graph.nodes[between.producer], graph.nodes[id])) {
        successors[between.producer] = id;
      }
    }
  }
  return successors;
}

std::vector<Replacement> FuseRasterNodes(const ValidatedGraph& graph,
                                         const std::set<std::string>& kept) {
  std::vector<int> successors = FindSuccessors(graph, kept);
  std::vector<Replacement> chains;
  // Nodes are in topological order, so a chain is met at its head.
  for (int head = 0; head < std::ssize(graph.nodes); ++head) {
    if (successors[head] == kNoNode) continue;
    Replacement& chain = chains.emplace_back(Replacement{{head}, graph.nodes[head].config()});
    FusedRasters fused;
    for (int id = head; (id = std::exchange(successors[id], kNoNode)) != kNoNode;) {
      chain.node_ids.push_back(id);
      FusedRasters::Node& later = *fused.add_node();
      *later.mutable_options() = OptionsOf(graph.nodes[id]);
      later.set_place(graph.nodes[id].Place());
      *chain.node.mutable_output_stream() = graph.nodes[id].config().output_stream();
    }
    std::ignore = chain.node.add_node_options()->PackFrom(fused);
  }
  return chains;
}
WEFT_REGISTER_REWRITE(FuseRasterNodes, "RasterCalculator");

}  // namespace
}  // namespace weft::internal
