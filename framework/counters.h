// Named totals that calculators keep and applications read. All of it is thread-safe.

#ifndef WEFT_FRAMEWORK_COUNTERS_H_
#define WEFT_FRAMEWORK_COUNTERS_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <string>

#include "weft/framework/mutex.h"

namespace weft {

class Counter {
 public:
  void Increment() { IncrementBy(1); }
  void IncrementBy(int64_t amount) { value_.fetch_add(amount, std::memory_order_relaxed); }
  int64_t Get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<int64_t> value_ = 0;
};

// A calculator that discards packets counts them under this name, and the profile reports them.
inline constexpr char kDroppedCounter[] = "Dropped";

class CounterFactory {
 public:
  // Starts at 0 and lives as long as the factory.
  Counter* GetCounter(const std::string& name) {
    const internal::MutexLock lock(mutex_);
    return &counters_[name];
  }

  std::map<std::string, int64_t> GetCountersValues() const {
    const internal::MutexLock lock(mutex_);
    std::map<std::string, int64_t> values;
    for (const auto& [name, counter] : counters_) values.emplace(name, counter.Get());
    return values;
  }

 private:
  mutable internal::Mutex mutex_;
  std::map<std::string, Counter> counters_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_COUNTERS_H_
