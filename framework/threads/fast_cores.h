// How many threads can work on one job in step.

#ifndef WEFT_FRAMEWORK_THREADS_FAST_CORES_H_
#define WEFT_FRAMEWORK_THREADS_FAST_CORES_H_

#include <span>
#include <string>

namespace weft::internal {

// The cores that this process may run on, without a phone's little ones, for which the others would
// wait. No more than its control group's quota pays for, and at least one.
int FastCores();

// The same among the cores with these numbers, by the /proc and /sys under `root`.
int FastCoresAmong(std::span<const int> cores, const std::string& root);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_THREADS_FAST_CORES_H_
