#include "weft/tools/draw/draw.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "weft/framework/config/validated_graph.h"
#include "weft/media/io/file.h"
#include "weft/media/io/overlap.h"
#include "weft/media/io/pending_outputs.h"
#include "weft/tools/draw/dot.h"
#include "weft/tools/draw/graphviz.h"
#include "weft/tools/draw/node_times.h"
#include "weft/tools/terminal/console.h"

namespace weft::internal {
namespace {

// Graphviz can take hours over more.
constexpr size_t kMostLaidOutNodes = 2000;

absl::StatusOr<NodeTimes> TimesFor(const ValidatedGraph& graph, const std::string& trace_file) {
  if (trace_file.empty()) return NodeTimes();
  WEFT_ASSIGN_OR_RETURN(NodeTimes strangers, ReadNodeTimes(trace_file));
  NodeTimes times;
  for (const ValidatedNode& node : graph.nodes) times.insert(strangers.extract(node.name()));
  if (times.empty()) {
    return InvalidArgument() << trace_file << ": it has no node of " << graph.expanded.file;
  }
  for (const auto& [name, time] : strangers) {
    Warn(absl::StrCat(trace_file, ": the graph has no node \"", name, "\""));
  }
  return times;
}

absl::Status Save(const std::string& text, const std::string& path) {
  PendingOutputs pending;
  WEFT_ASSIGN_OR_RETURN(const std::string staged, pending.Stage(path));
  WEFT_ASSIGN_OR_RETURN(File file, File::Create(staged));
  WEFT_RETURN_IF_ERROR(file.Write(text));
  WEFT_RETURN_IF_ERROR(file.Close());
  return pending.Commit();
}

}  // namespace

absl::Status DrawCommand(const DrawOptions& options, const Environment& environment) {
  for (const std::string& source : {options.graph.file, options.trace_file}) {
    if (source.empty() || !Overlap(options.output, source)) continue;
    return InvalidArgument() << "the drawing " << options.output << " would overwrite " << source;
  }
  WEFT_ASSIGN_OR_RETURN(const auto graph, ExamineGraph(options.graph, environment));
  WEFT_ASSIGN_OR_RETURN(const NodeTimes times, TimesFor(*graph, options.trace_file));
  for (const absl::Status& fault : graph->expanded.faults.list())
    Warn(std::string(fault.message()));

  std::string drawing = ToDot(*graph, times);
  if (absl::EndsWithIgnoreCase(options.output, ".svg")) {
    if (graph->nodes.size() > kMostLaidOutNodes) {
      return ResourceExhausted() << options.graph.file << ": an SVG may have at most "
                                 << kMostLaidOutNodes << " nodes; write a .dot file";
    }
    WEFT_ASSIGN_OR_RETURN(drawing, DotToSvg(drawing), _ << options.output);
  }
  WEFT_RETURN_IF_ERROR(Save(drawing, options.output)) << options.output;
  return absl::OkStatus();
}

}  // namespace weft::internal
