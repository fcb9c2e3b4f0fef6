// Cuts a region along the edges of what another region writes. Fusion and coverage both rest on it.

#ifndef WEFT_FORMATS_RASTER_SPLIT_H_
#define WEFT_FORMATS_RASTER_SPLIT_H_

#include <cstdint>
#include <vector>

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// Regions whose strides do not divide each other can shatter into as many pieces as they have
// elements. So both functions draw on a `budget` of steps, and return false, with their work half
// done, when it runs out. They take merged regions that write no element twice, and append such.

// The parts of `reader` that read what `writer` wrote, restated to read what `writer` read.
bool Compose(const Region& reader, const Region& writer, int64_t& budget,
             std::vector<Region>& pieces);

// The parts of `region` that write where `cutter` does not.
bool Subtract(const Region& region, const Region& cutter, int64_t& budget,
              std::vector<Region>& pieces);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_SPLIT_H_
