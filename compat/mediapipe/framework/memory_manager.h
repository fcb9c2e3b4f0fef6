// What MediaPipe pools tensors with. Weft pools them all, and so this holds nothing.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_MEMORY_MANAGER_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_MEMORY_MANAGER_H_

#include "mediapipe/framework/graph_service.h"

namespace mediapipe {

class MemoryManager {};

inline constexpr GraphService<MemoryManager> kMemoryManagerService{"MemoryManagerService"};

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_MEMORY_MANAGER_H_
