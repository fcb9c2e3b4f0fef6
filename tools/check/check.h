// `weft check`: a graph's faults, found without running it.

#ifndef WEFT_TOOLS_CHECK_CHECK_H_
#define WEFT_TOOLS_CHECK_CHECK_H_

#include "weft/tools/loading/graph_file.h"

namespace weft::internal {

absl::Status CheckCommand(const GraphFlags& flags, const Environment& environment);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_CHECK_CHECK_H_
