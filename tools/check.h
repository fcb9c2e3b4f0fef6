// `weft check`: a graph's faults, found without running it.

#ifndef WEFT_TOOLS_CHECK_H_
#define WEFT_TOOLS_CHECK_H_

#include <string>

#include "absl/status/status.h"

namespace weft::internal {

absl::Status CheckCommand(const std::string& graph_file);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_CHECK_H_
