// A thread with the name, stack size and priority that an executor asks for.

#ifndef WEFT_FRAMEWORK_RUNTIME_THREAD_H_
#define WEFT_FRAMEWORK_RUNTIME_THREAD_H_

#include <pthread.h>

#include <functional>

#include "weft/framework/config/validated_graph.h"

namespace weft::internal {

// std::thread cannot set a stack size. The caller must pthread_join the result.
absl::StatusOr<pthread_t> StartThread(const ExecutorSpec& spec, std::function<void()> body);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_THREAD_H_
