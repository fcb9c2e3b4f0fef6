// An executor that makes rare schedules common, and repeatable.

#ifndef WEFT_FRAMEWORK_VERIFICATION_SHUFFLER_H_
#define WEFT_FRAMEWORK_VERIFICATION_SHUFFLER_H_

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "weft/framework/executor.h"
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
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    has_tasks_.notify_one();
  }

 private:
  void Work() {
    while (const std::function<void()> task = Take()) task();
  }

  std::function<void()> Take() {
    std::unique_lock lock(mutex_);
    has_tasks_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return nullptr;
    std::function<void()> task = std::exchange(tasks_[dice_.Below(tasks_.size())], tasks_.back());
    tasks_.pop_back();
    return task;
  }

  std::mutex mutex_;
  std::condition_variable has_tasks_;
  std::vector<std::function<void()>> tasks_;
  Dice dice_;
  bool stopping_ = false;  // Only the thread touches it.
  std::thread thread_;
};

}  // namespace weft::verification

#endif  // WEFT_FRAMEWORK_VERIFICATION_SHUFFLER_H_
