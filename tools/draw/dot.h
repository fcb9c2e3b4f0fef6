// A graph in Graphviz's DOT language.

#ifndef WEFT_TOOLS_DRAW_DOT_H_
#define WEFT_TOOLS_DRAW_DOT_H_

#include <string>

#include "weft/tools/draw/node_times.h"

namespace weft::internal {

struct ValidatedGraph;

// The graph may have faults. `times` is empty if there is no trace.
std::string ToDot(const ValidatedGraph& graph, const NodeTimes& times);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_DRAW_DOT_H_
