// Where a resource came from, for a file that names others beside it.

#ifndef WEFT_FRAMEWORK_AUTHORING_RESOURCE_PATH_H_
#define WEFT_FRAMEWORK_AUTHORING_RESOURCE_PATH_H_

#include <string>

#include "weft/framework/resources.h"

namespace weft::internal {

// The file that the default resources read it from. Empty if it came from anywhere else.
std::string PathOf(const Resource& resource);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_AUTHORING_RESOURCE_PATH_H_
