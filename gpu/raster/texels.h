// Sees a pass's output as texels of four elements, so that pixels of fewer channels are written
// together with their padding, and a texture can be written at all.

#ifndef WEFT_GPU_RASTER_TEXELS_H_
#define WEFT_GPU_RASTER_TEXELS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// It writes whole texels. Past `lanes`, it reads nothing and writes `spare`.
struct TexelRegion {
  Region region;
  int lanes = 4;
  uint64_t spare = 0;
  bool spare_is_readable = true;  // Whether those lanes are in bounds in the source.
};

// Nothing unless each texel is written by one region, or by one and a fill of its last lanes.
std::optional<std::vector<TexelRegion>> AsTexels(const Pass& pass);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_TEXELS_H_
