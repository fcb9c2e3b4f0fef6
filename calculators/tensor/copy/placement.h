// Where CopyToGPU's options put a tensor. Raster's `output` has the same fields.

#ifndef WEFT_CALCULATORS_TENSOR_COPY_PLACEMENT_H_
#define WEFT_CALCULATORS_TENSOR_COPY_PLACEMENT_H_

#include "weft/calculators/tensor/copy/copy_to_gpu_calculator.pb.h"
#include "weft/gpu/gpu.h"

namespace weft::internal {

inline absl::StatusOr<Placement> PlacementOf(const CopyToGPUCalculatorOptions& options, Gpu& gpu) {
  switch (options.storage()) {
    case CopyToGPUCalculatorOptions::GL_BUFFER:
      return gpu.GetPlacement(GpuApi::kGl);
    case CopyToGPUCalculatorOptions::CL_BUFFER:
      return gpu.GetPlacement(GpuApi::kCl);
    case CopyToGPUCalculatorOptions::AUTO:
      break;
  }
  return gpu.GetPlacement(GpuApi::kAuto);
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_TENSOR_COPY_PLACEMENT_H_
