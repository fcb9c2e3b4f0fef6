// When a thread is worth waking. It only decides: the scheduler has the threads and the lock.
//
// Waking a thread costs more than a trivial call, so a worker in a *quick* call is left to do all
// that is ready. Calls are timed now and then to tell quick nodes from slow ones. In case that
// guess is wrong, one spare worker, the *watchdog*, naps a millisecond at a time and takes over
// what is left waiting. While it is there, nobody is woken for a call that is shorter than waking.

#ifndef WEFT_FRAMEWORK_RUNTIME_WAKE_POLICY_H_
#define WEFT_FRAMEWORK_RUNTIME_WAKE_POLICY_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace weft::internal {

// A call is slow if it takes this long, which is about what it costs to wake a thread. In a virtual
// machine waking may cost far more, so WakeTimes measures it too.
inline constexpr std::chrono::microseconds kSlowCall(5);
// If waking a thread seems to take longer than this, the waker was probably preempted.
inline constexpr std::chrono::microseconds kDearestWake(150);
inline constexpr std::chrono::milliseconds kNap(1);

// What a node's past calls say of its next one.
class CallTimes {
 public:
  bool is_slow() const { return slow_calls_ > 0; }
  bool is_due_for_timing() const { return untimed_calls_ == 0; }
  std::chrono::nanoseconds last() const { return last_; }

  // Requires that it is not due for timing.
  void NoteUntimedCall() { --untimed_calls_; }
  void NoteTimedCall(std::chrono::nanoseconds time) {
    last_ = time;
    slow_calls_ = time >= kSlowCall ? kQuickCallsToTrust : std::max(slow_calls_ - 1, 0);
    untimed_calls_ = is_slow() ? 0 : kUntimedCalls;
  }
  void TimeNextCall() { untimed_calls_ = 0; }

 private:
  static constexpr int kQuickCallsToTrust = 4;  // In a row.
  static constexpr int kUntimedCalls = 127;

  int slow_calls_ = kQuickCallsToTrust;
  int untimed_calls_ = 0;
  std::chrono::nanoseconds last_ = std::chrono::seconds(1);
};

// What waking one thread costs the waker, as a moving average. Thread-safe.
class WakeTimes {
 public:
  std::chrono::nanoseconds mean() const { return mean_.load(std::memory_order_relaxed); }
  void Note(std::chrono::nanoseconds time) {
    mean_.store((3 * mean() + std::min<std::chrono::nanoseconds>(time, kDearestWake)) / 4,
                std::memory_order_relaxed);
  }

 private:
  std::atomic<std::chrono::nanoseconds> mean_ = {};
};

// For one pool of threads. It is used under the scheduler's lock.
class WakePolicy {
 public:
  // Two workers that share quick calls only fight over the lock.
  bool IsWorthAFreeWorker(const CallTimes& next) const {
    return in_quick_calls_ == 0 || next.is_slow();
  }
  // Whether ready nodes may wait through this call, with nobody woken for them.
  bool OthersCanWaitFor(const CallTimes& call, const WakeTimes& wakes) const {
    return (!call.is_slow() || call.last() < wakes.mean()) && has_watchdog_;
  }

  // Behind a quick call, the thread is needed as the watchdog.
  bool NeedsAnotherThread(bool has_work) const {
    return in_quick_calls_ > 0 ? !has_watchdog_ : has_work;
  }

  // --- Quick calls. A row of them by one worker may be booked as one.

  struct QuickCall {
    uint32_t epoch;
  };
  [[nodiscard]] QuickCall BeginQuickCall() {
    ++in_quick_calls_;
    return {epoch_};
  }
  bool IsWatched(QuickCall call) const { return has_watchdog_ && call.epoch == epoch_; }
  // If the epoch has passed, the watchdog found the call stuck, and has already written it off.
  void EndQuickCall(QuickCall call, CallTimes& times) {
    if (call.epoch == epoch_) {
      --in_quick_calls_;
    } else {
      times.NoteTimedCall(kNap);
    }
  }

  // --- The watchdog.

  bool has_watchdog() const { return has_watchdog_; }
  // For a worker with nothing to do: otherwise it sleeps.
  bool ShouldWatch(bool others_are_working) const {
    const bool lingers = others_are_working && quiet_naps_ < kMostQuietNaps;
    return (in_quick_calls_ > 0 || lingers) && !has_watchdog_;
  }
  // Gives the most naps to take before looking for work.
  int BeginWatch() {
    has_watchdog_ = true;
    return naps_in_a_row_;
  }
  // Taking the lock from a busy worker costs that worker system calls, so the watchdog stays away
  // while calls begin as often as quick ones do.
  static bool MayNapAgain(uint64_t calls_in_nap) { return calls_in_nap * kSlowCall >= kNap; }
  void EndWatch(uint64_t calls_in_nap) {
    has_watchdog_ = false;
    quiet_naps_ = calls_in_nap == 0 ? quiet_naps_ + 1 : 0;
  }
  // The quick calls in progress have outlasted a nap.
  void WriteOffQuickCalls() {
    in_quick_calls_ = 0;
    ++epoch_;
  }
  void NoteSearch(bool found_waiting_node) {
    naps_in_a_row_ = found_waiting_node ? 1 : std::min(2 * naps_in_a_row_, kMostNapsInARow);
  }
  void NoteSleeperWoken() { quiet_naps_ = 0; }

 private:
  // How long an endless loop of quick calls can starve another node.
  static constexpr int kMostNapsInARow = 16;
  // The watchdog stays through a slow call for this long, so as not to need waking after it.
  static constexpr int kMostQuietNaps = 4;

  int in_quick_calls_ = 0;
  uint32_t epoch_ = 0;
  bool has_watchdog_ = false;
  int naps_in_a_row_ = 1;
  int quiet_naps_ = 0;  // Those in a row in which no call began.
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_WAKE_POLICY_H_
