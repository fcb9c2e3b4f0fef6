#include "weft/formats/raster/cpu_turn.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>

#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

constexpr int64_t kDstRunBytes = 512, kMostColumns = 256;

using TiledLoops = std::vector<TiledLoop<Index>>;

// The loops of a tile whose items follow each other on one side, innermost first. All but the last
// are taken whole.
class Edge {
 public:
  Edge(TiledLoops& loops, IndexSide side, int64_t item) : loops_(loops), side_(side), item_(item) {}

  // To about `most` items, by loops that the other edge has not taken.
  void Grow(int64_t most, int64_t unit) {
    while (true) {
      if (!chain_.empty()) {
        TiledLoop<Index>& last = *chain_.back();
        const int64_t each = size() / last.tile;
        last.tile =
            std::max(last.tile, EvenTile(last.size, DivideUp(most, each), each == 1 ? unit : 1));
        if (last.tile < last.size) return;
      }
      const auto next = std::ranges::find_if(loops_, [&](const auto& loop) {
        return loop.tile == 1 && loop.size > 1 && std::abs(loop.stride.*side_) == size() * item_;
      });
      if (next == loops_.end() || 2 * size() > most) return;
      chain_.push_back(&*next);
    }
  }

  int64_t size() const {
    int64_t size = 1;
    for (const TiledLoop<Index>* loop : chain_) size *= loop->tile;
    return size;
  }

  // Makes its loops run forwards on its side. Returns where they then start.
  Index Straighten() {
    Index start;
    for (TiledLoop<Index>* loop : chain_) {
      if (loop->stride.*side_ > 0) continue;
      start = start + loop->stride * (loop->size - 1);
      loop->stride = loop->stride * -1;
    }
    return start;
  }

  std::vector<int64_t> OffsetsIn(IndexSide other) const {
    std::vector<int64_t> offsets(size());
    int64_t each = 1;
    for (const TiledLoop<Index>* loop : chain_) {
      for (int64_t i = each; i < each * loop->tile; ++i) {
        offsets[i] = offsets[i - each] + loop->stride.*other;
      }
      each *= loop->tile;
    }
    return offsets;
  }

 private:
  TiledLoops& loops_;
  const IndexSide side_;
  const int64_t item_;
  absl::InlinedVector<TiledLoop<Index>*, 4> chain_;
};

}  // namespace

std::optional<Turner> Turner::For(std::span<const Loop> loops, int64_t item) {
  if (item > 4 && item != 8) return std::nullopt;
  const int64_t lane = std::bit_ceil<uint64_t>(item), side = kVectorBytes / lane;
  Turner turner;
  for (const Loop& loop : loops) turner.loops_.push_back({loop.size, 1, loop.stride});
  Edge rows(turner.loops_, &Index::src, item), columns(turner.loops_, &Index::dst, item);
  // The rows claim their first loop, the columns get a long run, and the rows fill the tile. If the
  // rows cannot, the columns do.
  rows.Grow(side, side);
  columns.Grow(std::min(kDstRunBytes / lane, kMostColumns), 4 * side);
  rows.Grow(std::max(kTileBytes / columns.size(), kCacheLine) / lane, side);
  columns.Grow(kTileBytes / rows.size() / lane, 4 * side);
  if (rows.size() < (item == 3 ? 2 * side : side) || columns.size() < side) return std::nullopt;
  turner.start_ = rows.Straighten();
  turner.tile_ = {rows.OffsetsIn(&Index::dst), columns.OffsetsIn(&Index::src)};
  turner.is_wide_ = columns.size() * lane >= kCacheLine;
  turner.kernel_ = TurnKernelFor(item, columns.size());
  // The next tile continues this one's runs in the source.
  std::ranges::sort(turner.loops_, std::greater(),
                    [](const auto& loop) { return std::abs(loop.stride.src); });
  return turner;
}

void Turner::Run(const std::byte* src, std::byte* dst, Index after) const {
  ForEachTileLookingAhead<Index>(loops_, after, [&](Index at, Index ahead) {
    kernel_(tile_, src + start_.src + at.src, dst + start_.dst + at.dst, ahead);
  });
}

}  // namespace weft::internal::raster
