#include "weft/gpu/raster/shuffle_tiles.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "weft/formats/raster/tiles.h"
#include "weft/formats/shapes/sizes.h"

namespace weft::internal::raster {
namespace {

// At most `most`. It nearly divides `size`, so that the last tile repeats little. It is a multiple
// of as high a power of two as that allows, so that the tiles are aligned alike.
int64_t EvenExtent(int64_t size, int64_t most) {
  for (int64_t unit = 16; unit > 1; unit /= 2) {
    if (most < unit) continue;
    const int64_t extent = EvenTile(size, most, unit);
    if (extent * DivideUp(size, extent) <= size + size / 16) return extent;
  }
  return EvenTile(size, most);
}

}  // namespace

// It keeps doubling the shorter of the tile's two runs. A run in the source counts for half as
// much again, since short reads cost less than short writes.
TileShape ChooseTileShape(const Pass& pass, const Cells& cells, int64_t most_elements) {
  const std::span<const Loop> loops = cells.loops();
  TileShape shape = {std::vector<int64_t>(loops.size(), 1)};
  std::vector<int64_t>& extents = shape.extents;
  int64_t volume = cells.volume();
  const auto room = [&](size_t i) { return most_elements / (volume / extents[i]); };
  const auto set = [&](size_t i, int64_t extent) {
    volume = volume / std::exchange(extents[i], extent) * extent;
  };
  while (true) {
    std::optional<size_t> shortest;
    shape.run_bytes = INT64_MAX;
    for (size_t i = 0; i < loops.size(); ++i) {
      const int64_t src = std::abs(loops[i].stride.src) * ElementSize(pass.source_type);
      const int64_t dst = loops[i].stride.dst * ElementSize(pass.type);
      const int64_t run =
          src == 0 ? extents[i] * dst : std::min(extents[i] * src * 3 / 2, extents[i] * dst);
      if (extents[i] == loops[i].size || run > shape.run_bytes) continue;
      shortest = i;
      shape.run_bytes = run;
    }
    if (!shortest || room(*shortest) <= extents[*shortest]) break;
    set(*shortest, std::min({2 * extents[*shortest], loops[*shortest].size, room(*shortest)}));
  }
  for (size_t i = 0; i < loops.size(); ++i) set(i, EvenExtent(loops[i].size, extents[i]));
  for (size_t i = loops.size(); i-- > 0;) {  // That may have left room.
    if (extents[i] > 1) set(i, EvenExtent(loops[i].size, room(i)));
  }
  return shape;
}

std::vector<TileOrigin> TileOrigins(const Cells& cells, const TileShape& shape) {
  std::vector<TileOrigin> origins(1);
  for (size_t i = 0; i < shape.extents.size(); ++i) {
    const int64_t size = cells.loops()[i].size, extent = shape.extents[i];
    std::vector<TileOrigin> finer;
    for (const TileOrigin& outer : origins) {
      for (int64_t first = 0; first < size; first += extent) {
        TileOrigin& origin = finer.emplace_back();
        for (size_t k = 0; k < cells.streams.size(); ++k) {
          origin[k] = outer[k] + cells.streams[k].loops[i].stride * std::min(first, size - extent);
        }
      }
    }
    origins = std::move(finer);
  }
  return origins;
}

}  // namespace weft::internal::raster
