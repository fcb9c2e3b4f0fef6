// `weft describe`: what a node can be, and what each of those takes.

#ifndef WEFT_TOOLS_DESCRIBE_DESCRIBE_H_
#define WEFT_TOOLS_DESCRIBE_DESCRIBE_H_

#include <string>

#include "weft/tools/loading/environment.h"

namespace weft::internal {

// Lists every name if `name` is empty.
absl::Status DescribeCommand(const std::string& name, const Environment& environment);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_DESCRIBE_DESCRIBE_H_
