// A fixed number of threads that take tasks from one queue.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_THREADPOOL_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_THREADPOOL_H_

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace mediapipe {

// Thread-safe once started. The destructor waits for every task.
class ThreadPool {
 public:
  explicit ThreadPool(int num_threads) : num_threads_(std::max(num_threads, 1)) {}
  ThreadPool(const std::string& /*name_prefix*/, int num_threads) : ThreadPool(num_threads) {}

  void StartWorkers() {
    while (std::ssize(workers_) < num_threads_) {
      workers_.emplace_back([this](const std::stop_token& stop) {
        while (const std::function<void()> task = NextTask(stop)) task();
      });
    }
  }

  void Schedule(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    added_.notify_one();
  }

  int num_threads() const { return num_threads_; }

 private:
  // Null once the pool is stopping and has no tasks left.
  std::function<void()> NextTask(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!added_.wait(lock, stop, [this] { return !tasks_.empty(); })) return nullptr;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  const int num_threads_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::jthread> workers_;  // Last, so that they end first.
};

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_THREADPOOL_H_
