#include "weft/gpu/driver/task_thread.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

absl::Status Guarded(absl::FunctionRef<absl::Status()> task) {
  try {
    return task();
  } catch (...) {
    return CurrentExceptionStatus();
  }
}

}  // namespace

struct TaskThread::Queue {
  // Empty once the queue is closed and drained.
  std::function<void()> Pop() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [this] { return closed || !tasks.empty(); });
    if (tasks.empty()) return nullptr;
    std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
    return task;
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::condition_variable finished;  // Some call of Run has its result.
  std::deque<std::function<void()>> tasks;
  bool closed = false;
};

TaskThread::TaskThread()
    : queue_(std::make_shared<Queue>()), thread_([queue = queue_] {
        while (const std::function<void()> task = queue->Pop()) task();
      }) {}

TaskThread::~TaskThread() {
  {
    const std::lock_guard lock(queue_->mutex);
    queue_->closed = true;
  }
  queue_->changed.notify_one();
  if (IsCurrent()) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

void TaskThread::Post(std::function<void()> task) {
  const std::lock_guard lock(queue_->mutex);
  queue_->tasks.push_back(std::move(task));
  queue_->changed.notify_one();
}

absl::Status TaskThread::Run(absl::FunctionRef<absl::Status()> task) {
  if (IsCurrent()) return Guarded(task);
  Queue& queue = *queue_;
  std::optional<absl::Status> result;
  Post([&queue, &result, task] {
    absl::Status status = Guarded(task);
    const std::lock_guard lock(queue.mutex);
    result = std::move(status);
    queue.finished.notify_all();
  });
  std::unique_lock lock(queue.mutex);
  queue.finished.wait(lock, [&result] { return result.has_value(); });
  return *std::move(result);
}

}  // namespace weft::internal
