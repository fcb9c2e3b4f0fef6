// Works on numbered items side by side, and takes their results in order.

#ifndef WEFT_TOOLS_RUN_IN_ORDER_H_
#define WEFT_TOOLS_RUN_IN_ORDER_H_

#include <cstddef>
#include <map>
#include <optional>
#include <utility>

#include "weft/framework/mutex.h"

namespace weft::internal {

// Thread-safe. At most `most_ahead` results wait for an earlier one.
template <typename Result>
class InOrder {
 public:
  InOrder(size_t count, size_t most_ahead) : end_(count), most_ahead_(most_ahead) {}

  // For workers. Each item that Claim gives must be given to Put. Nothing if none is left.
  std::optional<size_t> Claim() ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    while (claimed_ < end_ && claimed_ >= taken_ + most_ahead_) changed_.Wait(mutex_);
    return claimed_ < end_ ? std::optional(claimed_++) : std::nullopt;
  }
  void Put(size_t item, Result result) ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    results_.emplace(item, std::move(result));
    changed_.NotifyAll();
  }

  // Waits for the next item's result. Nothing once all have been taken.
  std::optional<Result> Take() ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    while (taken_ < end_ && !results_.contains(taken_)) changed_.Wait(mutex_);
    if (taken_ == end_) return std::nullopt;
    changed_.NotifyAll();
    return std::move(results_.extract(taken_++).mapped());
  }

  // Leaves out the items that have not been claimed.
  void Stop() ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    end_ = claimed_;
    changed_.NotifyAll();
  }

 private:
  Mutex mutex_;
  CondVar changed_;
  size_t end_ ABSL_GUARDED_BY(mutex_);
  const size_t most_ahead_;
  size_t claimed_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t taken_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<size_t, Result> results_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_IN_ORDER_H_
