#include "weft/framework/threads/spin.h"

#include <atomic>
#include <thread>

#include "absl/cleanup/cleanup.h"

namespace weft::internal {
namespace {

using Clock = std::chrono::steady_clock;

// The awaited thread may need this very core.
constexpr std::chrono::microseconds kBetweenYields(5);

std::atomic<int> spinners = 0;
std::atomic<int> on_spare_cores = 0;  // The spinners that came through SpinOnSpareCoreUntil.

std::atomic<int>& Limit() {
  static std::atomic<int> limit = SpinnersForThisMachine();
  return limit;
}

}  // namespace

bool SpinUntil(absl::FunctionRef<bool()> done, std::chrono::microseconds patience) {
  if (done()) return true;
  if (patience.count() <= 0) return false;
  const absl::Cleanup leave = [] { --spinners; };
  if (++spinners > AffordableSpinners()) return false;

  const Clock::time_point start = Clock::now();
  for (Clock::time_point yielded = start; !done();) {
    const Clock::time_point now = Clock::now();
    if (now - start >= patience) return false;
    if (now - yielded < kBetweenYields) continue;
    std::this_thread::yield();
    yielded = now;
  }
  return true;
}

bool SpinOnSpareCoreUntil(absl::FunctionRef<bool()> done, std::chrono::microseconds patience) {
  const absl::Cleanup leave = [] { --on_spare_cores; };
  if (++on_spare_cores > AffordableSpinners() - kSpinnersForAGpu) return done();
  return SpinUntil(done, patience);
}

int AffordableSpinners() { return Limit(); }

ScopedSpinnerLimit::ScopedSpinnerLimit(int limit) : outer_(Limit().exchange(limit)) {}

ScopedSpinnerLimit::~ScopedSpinnerLimit() { Limit() = outer_; }

}  // namespace weft::internal
