// Makes regions that users wrote, which may overlap and leave holes, cover a tensor exactly once.

#ifndef WEFT_FORMATS_RASTER_COVERAGE_H_
#define WEFT_FORMATS_RASTER_COVERAGE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// Appends a merged region as pieces whose loops nest in the output, as a plan's must. It is one
// piece unless its loops interleave. Fails if it writes an element twice.
absl::Status AppendNested(Region region, std::vector<Region>& pieces);

// What shows of nested regions when each is written over those before it.
absl::StatusOr<std::vector<Region>> VisibleParts(std::vector<Region> regions);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_COVERAGE_H_
