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

bool Spin(absl::FunctionRef<bool()> done, std::chrono::microseconds patience, int most_spinners) {
  if (done()) return true;
  if (patience.count() <= 0 || most_spinners <= 0) return false;
  const absl::Cleanup leave = [] { --spinners; };
  if (++spinners > most_spinners) return false;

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

}  // namespace

bool SpinUntil(absl::FunctionRef<bool()> done, std::chrono::microseconds patience) {
  return Spin(done, patience, AffordableSpinners());
}

bool SpinOnSpareCoreUntil(absl::FunctionRef<bool()> done, std::chrono::microseconds patience) {
  return Spin(done, patience, AffordableSpinners() - kSpinnersForAGpu);
}

}  // namespace weft::internal
