// `weft draw`: a picture of a graph.

#ifndef WEFT_TOOLS_DRAW_DRAW_H_
#define WEFT_TOOLS_DRAW_DRAW_H_

#include <string>

#include "weft/tools/loading/graph_file.h"

namespace weft::internal {

struct DrawOptions {
  GraphFlags graph;
  std::string output;  // .svg, or else DOT.
  std::string trace_file;
};

// A graph with faults is drawn too, with a warning for each.
absl::Status DrawCommand(const DrawOptions& options, const Environment& environment);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_DRAW_DRAW_H_
