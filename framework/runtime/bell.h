// Wakes one thread, without that thread having to take a lock that others are busy with.

#ifndef WEFT_FRAMEWORK_RUNTIME_BELL_H_
#define WEFT_FRAMEWORK_RUNTIME_BELL_H_

#include <atomic>
#include <chrono>

#include "weft/framework/mutex.h"
#include "weft/framework/threads/spin.h"

namespace weft::internal {

// Any thread may ring, and one at a time may wait.
class Bell {
 public:
  void Ring() {
    {
      const MutexLock lock(mutex_);
      has_rung_ = true;
    }
    rung_.NotifyOne();
  }

  // Returns once it has rung since the last wait. Rings that come before it returns count as one.
  void Wait() {
    constexpr std::chrono::microseconds kSpin(100);  // About as long as being woken would take.
    const auto has_rung = [this] { return has_rung_.load(); };
    if (!SpinOnSpareCoreUntil(has_rung, kSpin)) {
      const MutexLock lock(mutex_);
      while (!has_rung_) rung_.Wait(mutex_);
    }
    has_rung_ = false;
  }

  // Returns whether it has rung since the last wait, as soon as it has.
  bool WaitFor(std::chrono::nanoseconds time) {
    const auto end = std::chrono::steady_clock::now() + time;
    const MutexLock lock(mutex_);
    while (!has_rung_ && rung_.WaitUntil(mutex_, end)) {
    }
    return has_rung_.exchange(false);
  }

 private:
  Mutex mutex_;  // Keeps a ring from coming between a waiter's check and its sleep.
  CondVar rung_;
  std::atomic<bool> has_rung_ = false;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_BELL_H_
