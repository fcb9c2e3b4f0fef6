#include "weft/tools/check/check.h"

#include <iostream>

#include "weft/framework/config/misspelt_side_packets.h"
#include "weft/framework/config/validated_graph.h"
#include "weft/tools/terminal/console.h"

namespace weft::internal {

absl::Status CheckCommand(const GraphFlags& flags, const Environment& environment) {
  WEFT_ASSIGN_OR_RETURN(const auto graph, ExamineGraph(flags, environment));
  // Such a graph is valid, as it is in MediaPipe, until somebody asks for that output.
  for (const std::string& output : graph->output_names) {
    if (graph->streams.Find(output) >= 0) continue;
    Warn(flags.file + ": nothing produces the output_stream \"" + output + "\"" +
         graph->streams.DidYouMean(output));
  }
  // Whether a run is refused for one of these depends on what is supplied to it.
  for (const Misspelling& doubt : FindMisspeltSidePackets(*graph, {})) Warn(doubt.message);
  WEFT_RETURN_IF_ERROR(AllFaults(graph->expanded.faults));
  const size_t nodes = graph->nodes.size();
  std::cout << flags.file << ": valid, " << nodes << (nodes == 1 ? " node\n" : " nodes\n");
  return absl::OkStatus();
}

}  // namespace weft::internal
