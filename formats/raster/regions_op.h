// The `regions` op. Other ops make sound regions by construction; these are whatever a user wrote.

#ifndef WEFT_FORMATS_RASTER_REGIONS_OP_H_
#define WEFT_FORMATS_RASTER_REGIONS_OP_H_

#include <span>

#include "absl/status/statusor.h"
#include "weft/formats/raster/ops.h"
#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// Checks all but what the regions read.
absl::Status CheckRegions(const Regions& op);

// `op` must have passed CheckRegions, and the inputs must have one type.
absl::StatusOr<Pass> LowerRegions(const Regions& op, std::span<const Operand> inputs);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_REGIONS_OP_H_
