// Resources that are read from files.

#ifndef WEFT_FRAMEWORK_AUTHORING_FILE_RESOURCES_H_
#define WEFT_FRAMEWORK_AUTHORING_FILE_RESOURCES_H_

#include <memory>
#include <string>
#include <vector>

#include "weft/framework/resources.h"

namespace weft::internal {

// Like CreateDefaultResources, with several roots that are tried in order.
std::unique_ptr<Resources> CreateFileResources(std::vector<std::string> roots);

// The file that it was read from, for one that names others beside it. Empty if it is not a file.
std::string PathOf(const Resource& resource);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_AUTHORING_FILE_RESOURCES_H_
