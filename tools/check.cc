#include "weft/tools/check.h"

#include <iostream>

#include "weft/framework/calculator_graph.h"

namespace weft::internal {

absl::Status CheckCommand(const std::string& graph_file) {
  WEFT_ASSIGN_OR_RETURN(GraphSource source, LoadGraphFile(graph_file));
  CalculatorGraph graph;
  WEFT_RETURN_IF_ERROR(graph.Initialize(std::move(source)));

  // Such a graph is valid, as it is in MediaPipe, until somebody asks for that output.
  for (const std::string& output : graph.OutputStreamNames()) {
    if (const absl::Status missing = graph.StreamType(output).status(); !missing.ok()) {
      std::cerr << "weft: warning: " << graph_file << ": output_stream: " << missing.message()
                << '\n';
    }
  }
  const int nodes = graph.Config().node_size();
  std::cout << graph_file << ": valid, " << nodes << (nodes == 1 ? " node\n" : " nodes\n");
  return absl::OkStatus();
}

}  // namespace weft::internal
