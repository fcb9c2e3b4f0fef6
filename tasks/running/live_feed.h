// Works through a live source's frames on a thread of its own, and drops frames to keep up.

#ifndef WEFT_TASKS_RUNNING_LIVE_FEED_H_
#define WEFT_TASKS_RUNNING_LIVE_FEED_H_

#include <functional>
#include <thread>

#include "weft/framework/mutex.h"

namespace weft::internal::task {

// It holds one job that has been started, and one that waits. Thread-safe.
class LiveFeed {
 public:
  using Job = std::function<void()>;

  // Finishes both jobs.
  ~LiveFeed();

  // Returns the waiting job that this one replaces, if any, for the caller to destroy.
  [[nodiscard]] Job Offer(Job job) ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  void Work() ABSL_LOCKS_EXCLUDED(mutex_);

  Mutex mutex_;
  CondVar changed_;
  bool is_busy_ ABSL_GUARDED_BY(mutex_) = false;
  Job started_ ABSL_GUARDED_BY(mutex_);  // Until the thread has woken and taken it.
  Job waiting_ ABSL_GUARDED_BY(mutex_);
  bool is_closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_{&LiveFeed::Work, this};
};

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_RUNNING_LIVE_FEED_H_
