// Runs one pass of a plan over raw host memory. A large one is shared with the graph's idle
// workers.

#ifndef WEFT_FORMATS_RASTER_CPU_PASS_H_
#define WEFT_FORMATS_RASTER_CPU_PASS_H_

#include <cstddef>
#include <span>

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// The output overlaps no input.
void RunOnCpu(const Pass& pass, std::span<const std::byte* const> inputs, std::byte* output);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_PASS_H_
