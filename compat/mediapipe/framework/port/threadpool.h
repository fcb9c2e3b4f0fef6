// A fixed number of threads that take tasks from one queue.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_THREADPOOL_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_THREADPOOL_H_

#include <algorithm>
#include <deque>
#include <functional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "weft/framework/mutex.h"

namespace mediapipe {

// Thread-safe once started. The destructor waits for every task.
class ThreadPool {
 public:
  explicit ThreadPool(int num_threads) : num_threads_(std::max(num_threads, 1)) {}
  ThreadPool(const std::string& /*name_prefix*/, int num_threads) : ThreadPool(num_threads) {}
  ~ThreadPool() {
    const weft::internal::MutexLock lock(mutex_);
    stopping_ = true;
    added_.NotifyAll();
  }

  void StartWorkers() {
    while (std::ssize(workers_) < num_threads_) {
      workers_.emplace_back([this] {
        while (const std::function<void()> task = NextTask()) task();
      });
    }
  }

  void Schedule(std::function<void()> task) {
    const weft::internal::MutexLock lock(mutex_);
    tasks_.push_back(std::move(task));
    added_.NotifyOne();
  }

  int num_threads() const { return num_threads_; }

 private:
  // Null once the pool is stopping and has no tasks left.
  std::function<void()> NextTask() {
    const weft::internal::MutexLock lock(mutex_);
    while (!stopping_ && tasks_.empty()) added_.Wait(mutex_);
    if (tasks_.empty()) return nullptr;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  const int num_threads_;
  weft::internal::Mutex mutex_;
  weft::internal::CondVar added_;
  std::deque<std::function<void()>> tasks_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> workers_;  // Last, so that they are joined first.
};

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_THREADPOOL_H_
