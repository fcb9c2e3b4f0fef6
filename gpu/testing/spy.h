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
