// Where CopyToGPU's options put a tensor. Raster's `output` has the same fields.

#ifndef WEFT_CALCULATORS_TENSOR_COPY_PLACEMENT_H_
#define WEFT_CALCULATORS_TENSOR_COPY_PLACEMENT_H_

#include "weft/calculators/tensor/copy/copy_to_gpu_calculator.pb.h"
#include "weft/gpu/gpu.h"

namespace weft::internal {

// Finds what is wrong whatever the tensor.
absl::Status CheckPlacement(const CopyToGPUCalculatorOptions& options);

// Of the layout, only half_precision holds where AUTO is the host.
absl::StatusOr<Placement> PlacementOf(const CopyToGPUCalculatorOptions& options, Gpu& gpu);

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_TENSOR_COPY_PLACEMENT_H_
