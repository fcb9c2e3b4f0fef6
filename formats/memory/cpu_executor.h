// Runs plans in host memory.

#ifndef WEFT_FORMATS_MEMORY_CPU_EXECUTOR_H_
#define WEFT_FORMATS_MEMORY_CPU_EXECUTOR_H_

#include <span>

#include "absl/status/statusor.h"
#include "weft/formats/raster/plan.h"
#include "weft/formats/tensor.h"

namespace weft::internal::raster {

// The inputs must have the types and shapes that the plan was made for. `shares` is as in
// cpu_pass.h.
absl::StatusOr<Tensor> RunOnCpu(const Plan& plan, std::span<const Tensor> inputs,
                                int64_t shares = 0);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_MEMORY_CPU_EXECUTOR_H_
