// What each op means, as regions. A new op needs a struct in ops.h, and an overload in lower.cc and
// in check.cc.

#ifndef WEFT_FORMATS_RASTER_LOWER_H_
#define WEFT_FORMATS_RASTER_LOWER_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/raster/ops.h"
#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// Finds the faults that show before any shape is known.
absl::Status Check(const Op& op, size_t inputs);

struct Lowered {
  // To be run in order; none if the op changes nothing. Their regions are as in a plan, except that
  // they are neither sorted nor classified.
  std::vector<Pass> passes;
  bool keeps_channels = true;
};

// `op` must have passed Check.
absl::StatusOr<Lowered> Lower(const Op& op, std::span<const Operand> inputs);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_LOWER_H_
