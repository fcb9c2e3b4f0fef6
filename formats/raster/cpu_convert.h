// Moves elements and converts them on the way, with no temporary larger than the cache.

#ifndef WEFT_FORMATS_RASTER_CPU_CONVERT_H_
#define WEFT_FORMATS_RASTER_CPU_CONVERT_H_

#include <cstddef>

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// Runs a region, other than a fill, of a pass that has a conversion.
void ConvertRegion(const Pass& pass, const Region& region, const std::byte* input,
                   std::byte* output);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_CONVERT_H_
