// When a wait gives up.

#ifndef WEFT_FRAMEWORK_DEADLINE_H_
#define WEFT_FRAMEWORK_DEADLINE_H_

#include <chrono>

namespace weft {

//   graph.WaitUntilDone(std::chrono::seconds(5));
class Deadline {
 public:
  using Clock = std::chrono::steady_clock;

  // Never.
  constexpr Deadline() = default;
  constexpr Deadline(Clock::time_point time) : time_(time) {}
  // That long from now.
  template <typename Rep, typename Period>
  Deadline(std::chrono::duration<Rep, Period> timeout) {
    constexpr std::chrono::duration<double> kAsGoodAsNever = std::chrono::years(100);
    if (timeout >= kAsGoodAsNever) return;
    time_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(timeout);
  }

  constexpr bool IsNever() const { return time_ == Clock::time_point::max(); }
  bool HasPassed() const { return !IsNever() && Clock::now() >= time_; }
  constexpr Clock::time_point time() const { return time_; }

 private:
  Clock::time_point time_ = Clock::time_point::max();
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_DEADLINE_H_
