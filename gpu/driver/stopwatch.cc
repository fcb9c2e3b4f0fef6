#include "weft/gpu/driver/stopwatch.h"

#include <algorithm>
#include <future>
#include <utility>

namespace weft::internal {

std::function<void(FencePtr)> Stopwatch::Start(const Tracer& tracer, TraceSpan::Kind kind,
                                               std::string detail, Fenced::Fences awaited) {
  using Clock = Tracer::Clock;
  const auto promise = std::make_shared<std::promise<FencePtr>>();
  thread_.Post([this, kind, queued = Clock::now(), tracer = tracer.Promise(),
                detail = std::move(detail), awaited = std::move(awaited),
                future = promise->get_future().share()] {
    Clock::time_point start = std::max(queued, last_end_);
    for (const FencePtr& fence : awaited) {
      if (!fence->Passed() && fence->Wait().ok()) start = Clock::now();
    }
    const FencePtr& fence = future.get();
    if (fence == nullptr || !fence->Wait().ok()) return;
    last_end_ = Clock::now();
    if (start > queued) tracer->Record(TraceSpan::Kind::kWait, detail, queued, start);
    tracer->Record(kind, detail, start, last_end_);
  });
  return [promise](FencePtr fence) { promise->set_value(std::move(fence)); };
}

}  // namespace weft::internal
