// Where calculators get files from.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_RESOURCES_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_RESOURCES_H_

#include "mediapipe/framework/graph_service.h"
#include "weft/framework/resources.h"

namespace mediapipe {

using ::weft::CreateDefaultResources;
using ::weft::kResourcesService;
using ::weft::MakeStringResource;
using ::weft::Resource;
using ::weft::Resources;

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_RESOURCES_H_
