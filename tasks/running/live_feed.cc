#include "weft/tasks/running/live_feed.h"

#include <utility>

namespace weft::internal::task {

LiveFeed::~LiveFeed() {
  {
    const MutexLock lock(mutex_);
    is_closing_ = true;
  }
  changed_.NotifyOne();
  thread_.join();
}

LiveFeed::Job LiveFeed::Offer(Job job) {
  const MutexLock lock(mutex_);
  if (is_busy_) return std::exchange(waiting_, std::move(job));
  is_busy_ = true;
  started_ = std::move(job);
  changed_.NotifyOne();
  return nullptr;
}

void LiveFeed::Work() {
  const MutexLock lock(mutex_);
  while (true) {
    while (!is_busy_ && !is_closing_) changed_.Wait(mutex_);
    if (!is_busy_) return;
    Job job = std::exchange(started_, nullptr);
    {
      const MutexUnlock unlock(mutex_);
      job();
      job = nullptr;  // A frame's release callback must not run under the lock.
    }
    started_ = std::exchange(waiting_, nullptr);
    is_busy_ = started_ != nullptr;
  }
}

}  // namespace weft::internal::task
