// Cuts cells into tiles that lie in long runs in both the source and the output.

#ifndef WEFT_GPU_RASTER_SHUFFLE_TILES_H_
#define WEFT_GPU_RASTER_SHUFFLE_TILES_H_

#include <array>
#include <cstdint>
#include <vector>

#include "weft/formats/raster/cells.h"

namespace weft::internal::raster {

struct TileShape {
  std::vector<int64_t> extents;  // Its steps of each loop.
  int64_t run_bytes = 0;         // Roughly the shortest run that a larger tile would lengthen.
};

TileShape ChooseTileShape(const Pass& pass, const Cells& cells, int64_t most_elements);

// How far a tile is from the first, for each stream.
using TileOrigin = std::array<Index, Cells::kMaxStreams>;

// In the order of the output. All tiles have one shape, so the last along a loop may overlap the
// one before.
std::vector<TileOrigin> TileOrigins(const Cells& cells, const TileShape& shape);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_SHUFFLE_TILES_H_
