// Wakes one thread, without that thread having to take a lock that others are busy with.

#ifndef WEFT_FRAMEWORK_RUNTIME_BELL_H_
#define WEFT_FRAMEWORK_RUNTIME_BELL_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "weft/framework/threads/spin.h"

namespace weft::internal {

// Any thread may ring, and one at a time may wait.
class Bell {
 public:
  void Ring() {
    std::unique_lock lock(mutex_);
    has_rung_ = true;
    lock.unlock();
    rung_.notify_one();
  }

  // Returns once it has rung since the last wait. Rings that come before it returns count as one.
  void Wait() {
    constexpr std::chrono::microseconds kSpin(100);  // About as long as being woken would take.
    const auto has_rung = [this] { return has_rung_.load(); };
    if (!SpinOnSpareCoreUntil(has_rung, kSpin)) {
      std::unique_lock lock(mutex_);
      rung_.wait(lock, has_rung);
    }
    has_rung_ = false;
  }

  // Returns whether it has rung since the last wait, as soon as it has.
  bool WaitFor(std::chrono::nanoseconds time) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, time, [this] { return has_rung_.load(); });
    return has_rung_.exchange(false);
  }

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  std::atomic<bool> has_rung_ = false;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_BELL_H_
