// Waiting without sleeping. To wake a thread can cost 60 µs, which is as long as a GPU takes for a
// dozen small kernels.

#ifndef WEFT_FRAMEWORK_THREADS_SPIN_H_
#define WEFT_FRAMEWORK_THREADS_SPIN_H_

#include <chrono>

#include "absl/functional/function_ref.h"

namespace weft::internal {

// After a longer wait than this, a wake-up hardly shows.
inline constexpr std::chrono::microseconds kLongestSpin(1000);

// How long it pays to spin for a GPU. A software driver needs the cores itself.
constexpr std::chrono::microseconds PatienceFor(bool is_software) {
  return is_software ? std::chrono::microseconds(0) : kLongestSpin;
}

// Asks `done` until it says yes, for at most `patience`, and returns its last answer. It asks only
// once if the process already has as many spinning threads as it can afford.
bool SpinUntil(absl::FunctionRef<bool()> done, std::chrono::microseconds patience);

// The same, but it leaves room for the threads that drive a GPU, which gain more from spinning.
bool SpinOnSpareCoreUntil(absl::FunctionRef<bool()> done, std::chrono::microseconds patience);

// A GL context's thread, and the worker that feeds it.
inline constexpr int kSpinnersForAGpu = 2;

// How many threads may spin at once.
int AffordableSpinners();
// The value of AffordableSpinners outside tests. Bazel picks the definition for the platform.
int SpinnersForThisMachine();

// Lets a test spin on a machine of any size.
class ScopedSpinnerLimit {
 public:
  explicit ScopedSpinnerLimit(int limit);
  ScopedSpinnerLimit(const ScopedSpinnerLimit&) = delete;
  ScopedSpinnerLimit& operator=(const ScopedSpinnerLimit&) = delete;
  ~ScopedSpinnerLimit();

 private:
  const int outer_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_THREADS_SPIN_H_
