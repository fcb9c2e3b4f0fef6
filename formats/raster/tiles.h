// Cuts a nest of loops into tiles of one shape, so that a kernel is planned once and has no tails.
//
// A kernel prefetches the next tile as it works: beside each access, the same one in that tile. A
// processor foresees only long runs forwards by itself, and it stalls on a burst of requests.

#ifndef WEFT_FORMATS_RASTER_TILES_H_
#define WEFT_FORMATS_RASTER_TILES_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "weft/formats/shapes/sizes.h"

namespace weft::internal::raster {

inline constexpr int64_t kCacheLine = 64;

// Less work than this does not repay the planning of tiles.
inline constexpr int64_t kLeastPlannedBytes = 2048;
// Both sides of a tile and of the next one fit the first level of the cache.
inline constexpr int64_t kTileBytes = 8192;

// The last tile overlaps the one before.
template <typename Stride>
struct TiledLoop {
  int64_t size = 1;
  int64_t tile = 1;
  Stride stride;
};

// A tile's size that leaves little overlap. It is the whole size, or else whole units. It is at
// least one unit, and otherwise at most `most`.
inline int64_t EvenTile(int64_t size, int64_t most, int64_t unit = 1) {
  if (size <= most) return size;
  const int64_t tiles = DivideUp(size, std::max(most - most % unit, unit));
  return std::min(size, DivideUp(size, tiles * unit) * unit);
}

template <typename Stride>
void ForEachTile(const Stride& at, std::span<const TiledLoop<Stride>> loops, const auto& visit) {
  if (loops.empty()) return visit(at);
  const auto& [size, tile, stride] = loops.front();
  for (int64_t first = 0; first < size; first += tile) {
    ForEachTile(at + stride * std::min(first, size - tile), loops.subspan(1), visit);
  }
}

// Calls visit(at, ahead) with each tile's offsets, and with the way from there to the next tile.
// After the last one, the caller's next work starts at `after`.
template <typename Stride>
void ForEachTileLookingAhead(std::span<const TiledLoop<Stride>> loops, const Stride& after,
                             const auto& visit) {
  std::optional<Stride> waiting;
  const auto arrive = [&](const Stride& next) {
    if (waiting) visit(*waiting, next + *waiting * -1);
    waiting = next;
  };
  ForEachTile(Stride{}, loops, arrive);
  arrive(after);
}

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_TILES_H_
