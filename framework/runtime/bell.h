// Ends a nap early, without the sleeper having to take a lock that others are busy with.

#ifndef WEFT_FRAMEWORK_RUNTIME_BELL_H_
#define WEFT_FRAMEWORK_RUNTIME_BELL_H_

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace weft::internal {

// Thread-safe.
class Bell {
 public:
  void Ring() {
    std::unique_lock lock(mutex_);
    has_rung_ = true;
    lock.unlock();
    rung_.notify_one();
  }

  // Returns whether it has rung since the last call, as soon as it has.
  bool WaitFor(std::chrono::nanoseconds time) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, time, [this] { return has_rung_; });
    return std::exchange(has_rung_, false);
  }

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool has_rung_ = false;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_BELL_H_
