// Runs one pass of a plan over raw host memory. A large one is shared with the graph's idle
// workers.

#ifndef WEFT_FORMATS_RASTER_CPU_PASS_H_
#define WEFT_FORMATS_RASTER_CPU_PASS_H_

#include <cstddef>
#include <span>

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// The output overlaps no input. The work is cut into `shares`; 0 leaves that to its size.
void RunOnCpu(const Pass& pass, std::span<const std::byte* const> inputs, std::byte* output,
              int64_t shares = 0);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_PASS_H_
