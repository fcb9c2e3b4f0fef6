// A thread that runs tasks in the order they were given.

#ifndef WEFT_GPU_DRIVER_TASK_THREAD_H_
#define WEFT_GPU_DRIVER_TASK_THREAD_H_

#include <chrono>
#include <functional>
#include <memory>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace weft::internal {

// Thread-safe.
class TaskThread {
 public:
  // What the thread does between its last task and its sleep. It must not throw, and should return
  // as soon as `has_task` says so.
  using Pastime = std::function<void(absl::FunctionRef<bool()> has_task)>;

  TaskThread();
  TaskThread(const TaskThread&) = delete;
  TaskThread& operator=(const TaskThread&) = delete;
  // Finishes the queued tasks. If one of them is the caller, the rest finish after it.
  ~TaskThread();

  // `task` must not throw.
  void Post(std::function<void()> task);

  // Waits for `task`, which runs at once if this is the thread. An exception becomes the status.
  // The caller spins for up to `patience` before it sleeps.
  absl::Status Run(absl::FunctionRef<absl::Status()> task, std::chrono::microseconds patience = {});

  // Only from a task. Null is none.
  void SetPastime(Pastime pastime);

  bool IsCurrent() const { return std::this_thread::get_id() == thread_.get_id(); }
  bool IsAsleep() const;

 private:
  struct Queue;

  const std::shared_ptr<Queue> queue_;
  std::thread thread_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_TASK_THREAD_H_
