// Notices that a run has stopped getting on.

#ifndef WEFT_TOOLS_RUN_STALL_ALARM_H_
#define WEFT_TOOLS_RUN_STALL_ALARM_H_

#include <chrono>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>

#include "weft/framework/calculator_graph.h"
#include "weft/framework/mutex.h"

namespace weft::internal {

// Thread-safe.
class StallAlarm {
 public:
  // Null stops the watch, and the earlier graph may then be destroyed.
  void Watch(const CalculatorGraph* graph);

  // To be called now and then. Gives a warning with the diagnosis, once for each stall. A process
  // that is computing gets a milder one at first, once in all.
  std::optional<std::string> Check();

 private:
  using Clock = std::chrono::steady_clock;

  Mutex mutex_;
  const CalculatorGraph* graph_ ABSL_GUARDED_BY(mutex_) = nullptr;
  int64_t calls_ ABSL_GUARDED_BY(mutex_) = -1;
  Clock::time_point last_change_ ABSL_GUARDED_BY(mutex_);
  std::clock_t processor_time_ ABSL_GUARDED_BY(mutex_) = 0;  // At the last change.
  bool reported_ ABSL_GUARDED_BY(mutex_) = false;
  bool reported_busy_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_STALL_ALARM_H_
