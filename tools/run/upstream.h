// Where a stream's packets come from.

#ifndef WEFT_TOOLS_RUN_UPSTREAM_H_
#define WEFT_TOOLS_RUN_UPSTREAM_H_

#include <string>
#include <vector>

#include "weft/framework/node_options.h"

namespace weft::internal {

// `stream` and all that feed it in an expanded graph, the likeliest origin of its pictures first.
// That is found by following each node's input in the same position as the output, or else its
// first.
std::vector<std::string> StreamsUpstreamOf(const std::string& stream,
                                           const CalculatorGraphConfig& graph);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_UPSTREAM_H_
