#include "weft/framework/threads/workers.h"

#include <sched.h>

#include <algorithm>
#include <thread>

namespace weft::internal {
namespace {

thread_local Workers* colleagues = nullptr;

}  // namespace

void Workers::Enlist() { colleagues = this; }

int AvailableWorkers() { return colleagues != nullptr ? colleagues->Size() : 1; }

// The caller pays for waking a helper, the helper joins late, and it has to wake the caller.
bool IsWorthSharing(std::chrono::nanoseconds alone) {
  return AvailableWorkers() > 1 && alone > 6 * colleagues->WakeTime();
}

int AvailableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void ParallelFor(int64_t count, Part part) {
  if (count > 1 && AvailableWorkers() > 1) return colleagues->Share(count, part);
  for (int64_t i = 0; i < count; ++i) part(i);
}

}  // namespace weft::internal
