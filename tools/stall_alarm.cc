#include "weft/tools/stall_alarm.h"

#include <utility>

namespace weft::internal {
namespace {

constexpr std::chrono::seconds kPatience{5};

}  // namespace

void StallAlarm::Watch(const CalculatorGraph* graph) {
  const std::lock_guard lock(mutex_);
  graph_ = graph;
}

std::optional<std::string> StallAlarm::Check() {
  const std::lock_guard lock(mutex_);
  if (graph_ == nullptr) return std::nullopt;
  if (const int64_t calls = graph_->CompletedCalls(); calls != calls_) {
    calls_ = calls;
    last_change_ = Clock::now();
    reported_ = false;
  }
  if (Clock::now() - last_change_ < kPatience || std::exchange(reported_, true)) {
    return std::nullopt;
  }
  return "the run has stalled: no call has ended for " + std::to_string(kPatience.count()) +
         " s\n" + graph_->Diagnose();
}

}  // namespace weft::internal
