#include "weft/gpu/driver/task_thread.h"

#include <atomic>
#include <deque>
#include <utility>

#include "weft/framework/mutex.h"
#include "weft/framework/status.h"
#include "weft/framework/threads/spin.h"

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

// Whoever spins watches an atomic, and never the mutex: to meet that locked would mean sleeping.
struct TaskThread::Queue {
  // Empty once the queue is closed and drained.
  std::function<void()> Pop() {
    const auto has_task = [this] { return announced > 0; };
    if (pastime && !has_task()) pastime(has_task);
    const MutexLock lock(mutex);
    while (tasks.empty()) {
      if (closed) return nullptr;
      is_asleep = true;
      changed.Wait(mutex);
      is_asleep = false;
    }
    std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
    --announced;
    return task;
  }

  Mutex mutex;
  CondVar changed;
  CondVar finished;  // Some call of Run has its result.
  std::deque<std::function<void()>> tasks ABSL_GUARDED_BY(mutex);
  bool closed ABSL_GUARDED_BY(mutex) = false;
  std::atomic<int> announced = 0;  // The tasks whose posters have released the mutex.
  std::atomic<bool> is_asleep = false;
  Pastime pastime;  // Touched only by the thread.
};

TaskThread::TaskThread()
    : queue_(std::make_shared<Queue>()), thread_([queue = queue_] {
        while (const std::function<void()> task = queue->Pop()) task();
      }) {}

TaskThread::~TaskThread() {
  {
    const MutexLock lock(queue_->mutex);
    queue_->closed = true;
  }
  queue_->changed.NotifyOne();
  if (IsCurrent()) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

void TaskThread::Post(std::function<void()> task) {
  const std::shared_ptr<Queue> queue = queue_;  // The task may end this object's life.
  {
    const MutexLock lock(queue->mutex);
    queue->tasks.push_back(std::move(task));
  }
  ++queue->announced;
  queue->changed.NotifyOne();
}

absl::Status TaskThread::Run(absl::FunctionRef<absl::Status()> task,
                             std::chrono::microseconds patience) {
  if (IsCurrent()) return Guarded(task);
  enum class State { kCallerSpins, kCallerSleeps, kFinished };
  struct {
    absl::FunctionRef<absl::Status()> task;
    absl::Status result;
    std::atomic<State> state = State::kCallerSpins;
  } call{task};
  Queue& queue = *queue_;
  Post([&queue, &call] {
    call.result = Guarded(call.task);
    if (call.state.exchange(State::kFinished) == State::kCallerSpins) return;
    const MutexLock lock(queue.mutex);
    queue.finished.NotifyAll();
  });
  const auto is_finished = [&call] { return call.state == State::kFinished; };
  if (!SpinUntil(is_finished, patience)) {
    const MutexLock lock(queue.mutex);
    if (call.state.exchange(State::kCallerSleeps) != State::kFinished) {
      while (!is_finished()) queue.finished.Wait(queue.mutex);
    }
  }
  return std::move(call.result);
}

void TaskThread::SetPastime(Pastime pastime) { queue_->pastime = std::move(pastime); }

bool TaskThread::IsAsleep() const { return queue_->is_asleep; }

}  // namespace weft::internal
