// The standard mutex and condition variable, in a form that Clang's thread-safety analysis follows.
// Mark what a mutex protects with ABSL_GUARDED_BY. `./dev lint` runs the analysis.

#ifndef WEFT_FRAMEWORK_MUTEX_H_
#define WEFT_FRAMEWORK_MUTEX_H_

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "absl/base/thread_annotations.h"

// Abseil's annotation for unlocking does not say that the lock was exclusive, which a scope that
// takes it again needs to know.
#ifdef __clang__
#define WEFT_INTERNAL_RELEASES(...) __attribute__((release_capability(__VA_ARGS__)))
#else
#define WEFT_INTERNAL_RELEASES(...)
#endif

namespace weft::internal {

class ABSL_LOCKABLE Mutex {
 public:
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { mutex_.lock(); }
  void Unlock() ABSL_UNLOCK_FUNCTION() { mutex_.unlock(); }

 private:
  friend class CondVar;

  std::mutex mutex_;
};

// Holds a mutex for a scope.
class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : mutex_(mutex) {
    mutex_.Lock();
  }
  MutexLock(const MutexLock&) = delete;
  ~MutexLock() ABSL_UNLOCK_FUNCTION() { mutex_.Unlock(); }

 private:
  Mutex& mutex_;
};

// Lets go of a held mutex for a scope.
class ABSL_SCOPED_LOCKABLE MutexUnlock {
 public:
  explicit MutexUnlock(Mutex& mutex) WEFT_INTERNAL_RELEASES(mutex) : mutex_(mutex) {
    mutex_.Unlock();
  }
  MutexUnlock(const MutexUnlock&) = delete;
  // To the analysis, this ends the scope, which takes the mutex again.
  ~MutexUnlock() ABSL_UNLOCK_FUNCTION() { mutex_.Lock(); }

 private:
  Mutex& mutex_;
};

// A wait may end for no reason, so call it in a loop.
class CondVar {
 public:
  void NotifyOne() { condition_.notify_one(); }
  void NotifyAll() { condition_.notify_all(); }

  void Wait(Mutex& mutex) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    condition_.wait(lock);
    lock.release();
  }

  // False if the time has come.
  bool WaitUntil(Mutex& mutex, std::chrono::steady_clock::time_point time)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    const std::cv_status status = condition_.wait_until(lock, time);
    lock.release();
    return status == std::cv_status::no_timeout;
  }

 private:
  std::condition_variable condition_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_MUTEX_H_
