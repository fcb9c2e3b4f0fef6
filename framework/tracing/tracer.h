// How code below a calculator adds to the run's trace, with no context passed down to it.

#ifndef WEFT_FRAMEWORK_TRACING_TRACER_H_
#define WEFT_FRAMEWORK_TRACING_TRACER_H_

#include <chrono>
#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "weft/framework/mutex.h"
#include "weft/framework/profile.h"

namespace weft::internal {

// A run's latest spans. Thread-safe, and may outlive the run.
class SpanLog {
 public:
  using Clock = std::chrono::steady_clock;

  SpanLog(Clock::time_point run_start, size_t capacity) : start_(run_start), capacity_(capacity) {}

  // Waits up to a second for the spans that have been promised.
  std::vector<TraceSpan> Spans();

 private:
  friend class Tracer;

  const Clock::time_point start_;
  const size_t capacity_;
  Mutex mutex_;
  CondVar kept_;
  std::deque<TraceSpan> spans_ ABSL_GUARDED_BY(mutex_);
  int promises_ ABSL_GUARDED_BY(mutex_) = 0;
};

// Records spans on behalf of one node. A cheap value, which is false when nothing is traced.
class Tracer {
 public:
  using Clock = SpanLog::Clock;
  class Scope;

  Tracer() = default;
  Tracer(std::shared_ptr<SpanLog> log, int node) : log_(std::move(log)), node_(node) {}

  // That of the call which this thread is in.
  static const Tracer& Current();

  explicit operator bool() const { return log_ != nullptr; }

  // These two require a true tracer.
  void Record(TraceSpan::Kind kind, std::string detail, Clock::time_point start,
              Clock::time_point end = Clock::now()) const;
  // For work that goes on after its call. A profile waits until every copy of the result is gone.
  std::shared_ptr<const Tracer> Promise() const;

 private:
  std::shared_ptr<SpanLog> log_;
  int node_ = 0;
};

// Makes a tracer this thread's current one.
class Tracer::Scope {
 public:
  explicit Scope(Tracer tracer);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  Tracer outer_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_TRACING_TRACER_H_
