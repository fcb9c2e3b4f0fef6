// Waiting without sleeping. To wake a thread can cost 60 µs, which is as long as a GPU takes for a
// dozen small kernels.

#ifndef WEFT_GPU_DRIVER_SPIN_H_
#define WEFT_GPU_DRIVER_SPIN_H_

#include <chrono>

#include "absl/functional/function_ref.h"

namespace weft::internal {

// How long it pays to spin for a GPU: after a longer wait, a wake-up hardly shows. A software
// driver needs the cores itself.
constexpr std::chrono::microseconds PatienceFor(bool is_software) {
  return std::chrono::microseconds(is_software ? 0 : 1000);
}

// Asks `done` until it says yes, for at most `patience`, and returns its last answer. It asks only
// once if the process already has as many spinning threads as it can afford.
bool SpinUntil(absl::FunctionRef<bool()> done, std::chrono::microseconds patience);

// How many that is. Bazel picks the definition.
int AffordableSpinners();

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_SPIN_H_
