// The conversion kernel takes contiguous rows. So a region is cut into tiles, and whichever of a
// tile's source, output and terms does not lie in long rows is staged through a dense buffer.

#include "weft/formats/raster/cpu_convert.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <optional>
#include <utility>

#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/raster/cpu_move.h"
#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

constexpr int64_t kTileElements = kMaxConvertRow;
constexpr int64_t kLongRow = 64;

// A side that is dense, in the order of the tile's loops.
constexpr IndexSide kStaged = nullptr;

// The tile, moving from one side to another.
Region Between(const Region& tile, IndexSide from, IndexSide to) {
  Region region = tile;
  int64_t dense = 1;
  for (size_t i = region.loops.size(); i-- > 0;) {
    Index& stride = region.loops[i].stride;
    stride = {from ? stride.*from : dense, to ? stride.*to : dense};
    dense *= region.loops[i].size;
  }
  return region;
}

Mover MoverBetween(const Region& tile, IndexSide from, IndexSide to, int element_size) {
  Region region = Between(tile, from, to);
  MergeLoops(region);
  return {region.loops, element_size};
}

// Whether one side of the tile lies in long rows, whose neighbours are `step` apart.
bool HasLongRows(const Region& tile, IndexSide side, int64_t step) {
  int64_t row = 1;
  for (size_t i = tile.loops.size(); i-- > 0 && row < kLongRow;) {
    if (tile.loops[i].size > 1 && tile.loops[i].stride.*side != row * step) return false;
    row *= tile.loops[i].size;
  }
  return true;
}

// The first of two steps for a picture that is turned. Each step of the tile's loop `leap` reads a
// short span of the source. This transposes those spans, gaps and all, into a buffer.
class SpanTurner {
 public:
  static constexpr int64_t kBytes = kTileElements * sizeof(double);

  static Range SpanOf(Region tile, int leap) {
    tile.offset = {};
    tile.loops[leap].size = 1;
    return RangeOf(tile, &Index::src);
  }

  // Rewrites the tile's source strides to those of the buffer.
  SpanTurner(Region& tile, int leap, int element_size)
      : span_(SpanOf(tile, leap)),
        width_(tile.loops[leap].size),
        size_(element_size),
        mover_(std::array{Loop{span_.max + 1 - span_.min, {1, width_}},
                          Loop{width_, {tile.loops[leap].stride.src, 1}}},
               element_size) {
    for (Loop& loop : tile.loops) loop.stride.src *= width_;
    tile.loops[leap].stride.src = 1;
  }

  // From the tile's first element in the source, to that in the buffer.
  const std::byte* Run(const std::byte* src, int64_t ahead) {
    mover_.Run(src + span_.min * size_, buffer_.data(), {.src = ahead});
    return buffer_.data() - span_.min * width_ * size_;
  }

 private:
  alignas(64) std::array<std::byte, kBytes> buffer_;
  const Range span_;
  const int64_t width_, size_;
  const Mover mover_;
};

class TileConverter {
 public:
  TileConverter(const Pass& pass, Region tile, std::optional<int> leap)
      : pass_(pass), from_size_(ElementSize(pass.source_type)), to_size_(ElementSize(pass.type)) {
    if (leap) turner_.emplace(tile, *leap, from_size_);
    if (!HasLongRows(tile, &Index::src, 1)) {
      gather_ = MoverBetween(tile, &Index::src, kStaged, from_size_);
    }
    if (!HasLongRows(tile, &Index::dst, 1)) {
      scatter_ = MoverBetween(tile, kStaged, &Index::dst, to_size_);
    }
    if (!HasLongRows(tile, &Index::table, 0)) {
      spread_ = MoverBetween(tile, &Index::table, kStaged, sizeof(float));
    }
    rows_ = Between(tile, gather_ ? kStaged : &Index::src, scatter_ ? kStaged : &Index::dst);
    const Region terms = Between(tile, spread_ ? kStaged : &Index::table, kStaged);
    for (size_t i = 0; i < rows_.loops.size(); ++i) {
      rows_.loops[i].stride.table = terms.loops[i].stride.src;
    }
    rows_.offset = {};
    MergeLoops(rows_);
    row_ = rows_.loops.back().size;
    rows_.loops.pop_back();
  }

  // Whichever step reads the input or writes the output prefetches the tile that is `ahead`.
  void Run(Index at, Index ahead, const std::byte* input, std::byte* output) {
    const std::byte* src = input + at.src * from_size_;
    std::byte* const dst = output + at.dst * to_size_;
    int64_t src_ahead = ahead.src * from_size_;
    const int64_t dst_ahead = ahead.dst * to_size_;
    if (turner_) src = turner_->Run(src, std::exchange(src_ahead, 0));
    if (gather_) {
      gather_->Run(src, gathered_.data(), {.src = std::exchange(src_ahead, 0)});
      src = gathered_.data();
    }
    std::byte* const converted = scatter_ ? converted_.data() : dst;
    const RowTerms terms = TermsAt(at.table);
    ForEachStep({}, rows_.loops, [&](Index row) {
      ConvertRow(pass_.source_type, src + row.src * from_size_, pass_.type,
                 converted + row.dst * to_size_, row_,
                 {terms.scale + row.table, terms.bias + row.table, terms.per_element},
                 {src_ahead, scatter_ ? 0 : dst_ahead});
    });
    if (scatter_) scatter_->Run(converted, dst, {.dst = dst_ahead});
  }

 private:
  RowTerms TermsAt(int64_t table) {
    const Conversion& conversion = *pass_.conversion;
    if (conversion.scale.empty()) return {};
    if (!spread_) return {&conversion.scale[table], &conversion.bias[table]};
    if (spread_at_ != table) {
      Spread(conversion.scale[table], scale_);
      Spread(conversion.bias[table], bias_);
      spread_at_ = table;
    }
    return {scale_.data(), bias_.data(), /*per_element=*/true};
  }

  void Spread(const float& first, std::array<float, kTileElements>& to) const {
    spread_->Run(reinterpret_cast<const std::byte*>(&first), reinterpret_cast<std::byte*>(&to));
  }

  // Left uninitialised, so that a small tile touches only what it uses.
  alignas(64) std::array<std::byte, kTileElements * sizeof(double)> gathered_;
  alignas(64) std::array<std::byte, kTileElements * sizeof(double)> converted_;
  alignas(64) std::array<float, kTileElements> scale_;
  alignas(64) std::array<float, kTileElements> bias_;
  std::optional<SpanTurner> turner_;

  const Pass& pass_;
  const int from_size_;
  const int to_size_;
  std::optional<Mover> gather_;
  std::optional<Mover> scatter_;
  std::optional<Mover> spread_;
  int64_t spread_at_ = -1;
  Region rows_;  // The loops around the kernel, through the buffers where those are used.
  int64_t row_ = 0;
};

// A tile spans some neighbours in the source, and as many in the output as it has room for.
Region ChooseTile(const Region& region) {
  Region tile = region;
  for (Loop& loop : tile.loops) loop.size = 1;
  tile.loops[region.across].size = EvenTile(region.loops[region.across].size, kLongRow);
  for (size_t i = tile.loops.size(); i-- > 0;) {
    int64_t& size = tile.loops[i].size;
    const int64_t room = kTileElements / (tile.volume() / size),
                  unit = room > kLongRow ? kLongRow : 1;
    size = EvenTile(region.loops[i].size, room, unit);
  }
  return tile;
}

// A picture that is turned has a long loop that leaps through the source, inside one that creeps.
struct Turning {
  int creep, leap;
};

std::optional<Turning> TurningOf(const Region& region) {
  const auto& loops = region.loops;
  int leap = static_cast<int>(loops.size()) - 1;
  while (leap > 0 && loops[leap].size <= kMaxChannels) --leap;
  if (std::min(loops[leap].size, 2 * std::abs(loops[leap].stride.src)) < kLongRow)
    return std::nullopt;
  for (int creep = 0; creep < leap; ++creep) {
    const int64_t pitch = std::abs(loops[creep].stride.src);
    if (loops[creep].size > kMaxChannels && pitch > 0 && pitch <= 2 * kMaxChannels) {
      return Turning{creep, leap};
    }
  }
  return std::nullopt;
}

// Each of its spans has some steps of `creep`, and the channels between those.
Region ChooseTurnedTile(const Region& region, Turning turning, int element_size) {
  constexpr int64_t kSpanBytes = 32, kUnit = 16;
  const Loop& creep = region.loops[turning.creep];
  const int64_t pitch = std::abs(creep.stride.src);
  Region tile = region;
  int64_t channels = 1;
  for (Loop& loop : tile.loops) {
    if (loop.size * std::max(std::abs(loop.stride.src), channels) > pitch) loop.size = 1;
    channels *= loop.size;
  }
  tile.loops[turning.creep].size = std::min(creep.size, DivideUp(kSpanBytes / element_size, pitch));
  const auto [first, last] = SpanTurner::SpanOf(tile, turning.leap);
  const int64_t room = std::min(SpanTurner::kBytes / element_size / (last + 1 - first),
                                kTileElements / tile.volume());
  tile.loops[turning.leap].size = EvenTile(region.loops[turning.leap].size, room, kUnit);
  return tile;
}

void ConvertInTiles(const Pass& pass, const Region& region, const Region& tile,
                    std::optional<int> leap, const std::byte* input, std::byte* output) {
  absl::InlinedVector<TiledLoop<Index>, kMaxRank> tiles;
  for (size_t i = 0; i < region.loops.size(); ++i) {
    tiles.push_back({region.loops[i].size, tile.loops[i].size, region.loops[i].stride});
  }
  TileConverter converter(pass, tile, leap);
  ForEachTileLookingAhead<Index>(tiles, {}, [&](Index at, Index ahead) {
    converter.Run(region.offset + at, ahead, input, output);
  });
}

// `across` is then the loop that is contiguous in the output.
Region InSourceOrder(Region region) {
  std::ranges::sort(region.loops, std::greater(), [](const Loop& loop) {
    return loop.stride.src == 0 ? INT64_MAX : std::abs(loop.stride.src);
  });
  const auto step = [](const Loop& loop) { return loop.stride.dst; };
  region.across = std::ranges::min_element(region.loops, {}, step) - region.loops.begin();
  return region;
}

}  // namespace

// The elements are reordered while they are at their narrowest.
void ConvertRegion(const Pass& pass, const Region& region, const std::byte* input,
                   std::byte* output) {
  if (const std::optional<Turning> turning = TurningOf(region)) {
    const Region tile = ChooseTurnedTile(region, *turning, ElementSize(pass.source_type));
    return ConvertInTiles(pass, region, tile, turning->leap, input, output);
  }
  const bool narrows = ElementSize(pass.type) < ElementSize(pass.source_type);
  const Region ordered = narrows ? InSourceOrder(region) : region;
  ConvertInTiles(pass, ordered, ChooseTile(ordered), std::nullopt, input, output);
}

}  // namespace weft::internal::raster
