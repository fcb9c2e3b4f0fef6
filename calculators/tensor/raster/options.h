// Reads RasterCalculatorOptions into the planner's terms.

#ifndef WEFT_CALCULATORS_TENSOR_RASTER_OPTIONS_H_
#define WEFT_CALCULATORS_TENSOR_RASTER_OPTIONS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "weft/calculators/tensor/raster/raster_calculator.pb.h"
#include "weft/formats/raster/ops.h"

namespace weft::internal::raster {

ElementType TypeOf(RasterCalculatorOptions::Cast::Type type);

// Fails only on an op that is empty. The rest is for CheckOps to judge.
absl::StatusOr<std::vector<Op>> OpsOf(const RasterCalculatorOptions& options);

}  // namespace weft::internal::raster

#endif  // WEFT_CALCULATORS_TENSOR_RASTER_OPTIONS_H_
