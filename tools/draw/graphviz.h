// Laying a graph out, with Graphviz's `dot` program.

#ifndef WEFT_TOOLS_DRAW_GRAPHVIZ_H_
#define WEFT_TOOLS_DRAW_GRAPHVIZ_H_

#include <string>

#include "absl/status/statusor.h"

namespace weft::internal {

absl::StatusOr<std::string> DotToSvg(const std::string& dot);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_DRAW_GRAPHVIZ_H_
