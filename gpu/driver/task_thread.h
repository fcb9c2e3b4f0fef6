// A thread that runs tasks in the order they were given.

#ifndef WEFT_GPU_DRIVER_TASK_THREAD_H_
#define WEFT_GPU_DRIVER_TASK_THREAD_H_

#include <functional>
#include <memory>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace weft::internal {

// Thread-safe.
class TaskThread {
 public:
  TaskThread();
  TaskThread(const TaskThread&) = delete;
  TaskThread& operator=(const TaskThread&) = delete;
  // Finishes the queued tasks. If one of them is the caller, the rest finish after it.
  ~TaskThread();

  // `task` must not throw.
  void Post(std::function<void()> task);

  // Waits for `task`, which runs at once if this is the thread. An exception becomes the status.
  absl::Status Run(absl::FunctionRef<absl::Status()> task);

  bool IsCurrent() const { return std::this_thread::get_id() == thread_.get_id(); }

 private:
  struct Queue;

  const std::shared_ptr<Queue> queue_;
  std::thread thread_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_TASK_THREAD_H_
