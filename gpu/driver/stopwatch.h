// Times a queue's work for the trace. It watches fences from the host, so it needs no extension,
// and is as exact as waking a thread.

#ifndef WEFT_GPU_DRIVER_STOPWATCH_H_
#define WEFT_GPU_DRIVER_STOPWATCH_H_

#include <functional>
#include <string>

#include "weft/framework/tracing/tracer.h"
#include "weft/gpu/driver/fence.h"
#include "weft/gpu/driver/task_thread.h"

namespace weft::internal {

// Thread-safe.
class Stopwatch {
 public:
  // Before the commands are queued, since some drivers run them at once. Call the result once, with
  // the fence that follows them, or with null.
  std::function<void(FencePtr)> Start(const Tracer& tracer, TraceSpan::Kind kind,
                                      std::string detail, Fenced::Fences awaited);

 private:
  Tracer::Clock::time_point last_end_;  // Touched only by the thread.
  TaskThread thread_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_STOPWATCH_H_
