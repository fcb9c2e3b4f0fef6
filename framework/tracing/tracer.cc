#include "weft/framework/tracing/tracer.h"

namespace weft::internal {
namespace {

thread_local Tracer current;

}  // namespace

std::vector<TraceSpan> SpanLog::Spans() {
  const MutexLock lock(mutex_);
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  while (promises_ != 0) {
    if (!kept_.WaitUntil(mutex_, deadline)) break;
  }
  return {spans_.begin(), spans_.end()};
}

const Tracer& Tracer::Current() { return current; }

void Tracer::Record(TraceSpan::Kind kind, std::string detail, Clock::time_point start,
                    Clock::time_point end) const {
  const MutexLock lock(log_->mutex_);
  if (log_->spans_.size() == log_->capacity_) log_->spans_.pop_front();
  log_->spans_.push_back({kind, node_, std::move(detail), start - log_->start_, end - start});
}

std::shared_ptr<const Tracer> Tracer::Promise() const {
  const auto keep = [](const Tracer* promised) {
    const std::unique_ptr<const Tracer> tracer(promised);
    const MutexLock lock(tracer->log_->mutex_);
    if (--tracer->log_->promises_ == 0) tracer->log_->kept_.NotifyAll();
  };
  const MutexLock lock(log_->mutex_);
  ++log_->promises_;
  return {new Tracer(*this), keep};
}

Tracer::Scope::Scope(Tracer tracer) : outer_(std::exchange(current, std::move(tracer))) {}

Tracer::Scope::~Scope() { current = std::move(outer_); }

}  // namespace weft::internal
