#include "weft/tools/run/stall_alarm.h"

#include <utility>

namespace weft::internal {
namespace {

constexpr std::chrono::seconds kPatience{5};
constexpr std::chrono::seconds kPatienceWhileBusy{60};

}  // namespace

void StallAlarm::Watch(const CalculatorGraph* graph) {
  const MutexLock lock(mutex_);
  graph_ = graph;
}

std::optional<std::string> StallAlarm::Check() {
  const MutexLock lock(mutex_);
  if (graph_ == nullptr) return std::nullopt;
  if (const int64_t calls = graph_->CompletedCalls(); calls != calls_) {
    calls_ = calls;
    last_change_ = Clock::now();
    processor_time_ = std::clock();
    reported_ = false;
  }
  const auto quiet = std::chrono::floor<std::chrono::seconds>(Clock::now() - last_change_);
  if (quiet < kPatience || reported_) return std::nullopt;
  const std::string fact = "no call has ended for " + std::to_string(quiet.count()) + " s";
  const bool is_busy = (std::clock() - processor_time_) / CLOCKS_PER_SEC >= quiet.count() / 4;
  if (is_busy && quiet < kPatienceWhileBusy) {
    if (std::exchange(reported_busy_, true)) return std::nullopt;
    return fact + ", but the run is still computing. A GPU's driver can take this long to compile" +
           " a model that it has not run before";
  }
  reported_ = true;
  return "the run has stalled: " + fact + "\n" + graph_->Diagnose();
}

}  // namespace weft::internal
