// Objects that all of a graph's calculators share.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_GRAPH_SERVICE_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_GRAPH_SERVICE_H_

#include "mediapipe/framework/packet.h"
#include "weft/framework/graph_service.h"

namespace mediapipe {

using ::weft::GraphService;
using ::weft::ServiceBinding;

struct GraphServiceBase {
  using DefaultInitSupport = weft::DefaultInitialization;
  using enum weft::DefaultInitialization;
};

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_GRAPH_SERVICE_H_
