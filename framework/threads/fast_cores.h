// How many threads can work on one job in step.

#ifndef WEFT_FRAMEWORK_THREADS_FAST_CORES_H_
#define WEFT_FRAMEWORK_THREADS_FAST_CORES_H_

#include <span>
#include <string>

namespace weft::internal {

// Counts the cores that this process may run on. A phone's little cores do not count, because the
// others would wait for them. The result is at least 1, and at most the control group's CPU quota.
int FastCores();

// The same for the cores with these numbers. It reads /proc and /sys under `root`.
int FastCoresAmong(std::span<const int> cores, const std::string& root);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_THREADS_FAST_CORES_H_
