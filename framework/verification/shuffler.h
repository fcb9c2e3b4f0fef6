// An executor that makes rare schedules common, and repeatable.

#ifndef WEFT_FRAMEWORK_VERIFICATION_SHUFFLER_H_
#define WEFT_FRAMEWORK_VERIFICATION_SHUFFLER_H_

#include <thread>
#include <vector>

#include "weft/framework/executor.h"
#include "weft/framework/mutex.h"
#include "weft/framework/verification/graph_model.h"

namespace weft::verification {

// Runs its tasks on one thread, each time picking one at random. If all but the first are
// scheduled by other tasks, the seed decides the order.
class Shuffler final : public Executor {
 public:
  explicit Shuffler(uint64_t seed) : dice_(seed), thread_([this] { Work(); }) {}
  ~Shuffler() override {
    Schedule([this] { stopping_ = true; });
    thread_.join();
  }

  void Schedule(std::function<void()> task) override {
    const internal::MutexLock lock(mutex_);
    tasks_.push_back(std::move(task));
    has_tasks_.NotifyOne();
  }

 private:
  void Work() {
    while (const std::function<void()> task = Take()) task();
  }

  std::function<void()> Take() {
    const internal::MutexLock lock(mutex_);
    while (!stopping_ && tasks_.empty()) has_tasks_.Wait(mutex_);
    if (tasks_.empty()) return nullptr;
    std::function<void()> task = std::exchange(tasks_[dice_.Below(tasks_.size())], tasks_.back());
    tasks_.pop_back();
    return task;
  }

  internal::Mutex mutex_;
  internal::CondVar has_tasks_;
  std::vector<std::function<void()>> tasks_ ABSL_GUARDED_BY(mutex_);
  Dice dice_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ = false;  // Only the thread touches it.
  std::thread thread_;
};

}  // namespace weft::verification

#endif  // WEFT_FRAMEWORK_VERIFICATION_SHUFFLER_H_
