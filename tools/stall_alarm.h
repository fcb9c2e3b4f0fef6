// Notices that a run has stopped getting on.

#ifndef WEFT_TOOLS_STALL_ALARM_H_
#define WEFT_TOOLS_STALL_ALARM_H_

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "weft/framework/calculator_graph.h"

namespace weft::internal {

// Thread-safe.
class StallAlarm {
 public:
  // Null stops the watch, and the earlier graph may then be destroyed.
  void Watch(const CalculatorGraph* graph);

  // To be called now and then. Gives a warning with the diagnosis, once for each stall.
  std::optional<std::string> Check();

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  const CalculatorGraph* graph_ = nullptr;
  int64_t calls_ = -1;
  Clock::time_point last_change_;
  bool reported_ = false;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_STALL_ALARM_H_
