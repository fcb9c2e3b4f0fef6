// Stands between a test program and its EGL, GL and OpenCL libraries. Any GL debug message, and any
// fence that follows a dispatch without a barrier, fails the test.

#ifndef WEFT_GPU_TESTING_SPY_H_
#define WEFT_GPU_TESTING_SPY_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "weft/gpu/gpu.h"

namespace weft {

// Options under which OpenCL is called through the spy, as GL always is.
GpuOptions SpiedOptions(GpuBudget budget = {});

// While one lives, drivers report these limits, and OpenCL holds kernels to them. 0 is no change.
struct SpiedLimits {
  size_t cl_group_items = 0;
  size_t cl_group_width = 0;  // Along the first dimension.
  size_t cl_kernel_group_items = 0;
  int64_t gl_binding_bytes = 0;
};
class ScopedLimits {
 public:
  explicit ScopedLimits(const SpiedLimits& limits);
  ScopedLimits(const ScopedLimits&) = delete;
  ~ScopedLimits();
};

// Objects made and not yet deleted, by kind, once deletions have had time to bring them to
// `expected`, if that is given.
using ObjectCounts = std::map<std::string, int64_t>;
ObjectCounts LiveObjects(const ObjectCounts* expected = nullptr);

// How many GL debug messages `misuse` causes. They do not fail the test.
int DebugMessagesFrom(const std::function<void()>& misuse);

// Calls of glFinish and clFinish so far.
int64_t Finishes();
// Waits that were queued on a GL or OpenCL device so far.
int64_t DeviceWaits();

}  // namespace weft

#endif  // WEFT_GPU_TESTING_SPY_H_
