// Where CopyToGPU's options put a tensor. Raster's `output` has the same fields.

#ifndef WEFT_CALCULATORS_TENSOR_COPY_PLACEMENT_H_
#define WEFT_CALCULATORS_TENSOR_COPY_PLACEMENT_H_

#include "weft/calculators/tensor/copy/copy_to_gpu_calculator.pb.h"
#include "weft/gpu/gpu.h"

namespace weft::internal {

// Fails if the options would be wrong for any tensor.
absl::Status CheckPlacement(const CopyToGPUCalculatorOptions& options);

// If AUTO storage turns out to be host memory, only half_precision is kept of the layout.
absl::StatusOr<Placement> PlacementOf(const CopyToGPUCalculatorOptions& options, Gpu& gpu);

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_TENSOR_COPY_PLACEMENT_H_
