// The conversion kernel takes contiguous rows. So a region is cut into tiles, and whichever of a
// tile's source, output and terms does not lie in long rows is staged through a dense buffer.

#include "weft/formats/raster/cpu_convert.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <optional>

#include "absl/base/attributes.h"
#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/raster/cpu_move.h"
#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

constexpr int64_t kTileElements = kMaxConvertRow;
constexpr int64_t kLongRow = 64;

using IndexSide = int64_t Index::*;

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

class TileConverter {
 public:
  TileConverter(const Pass& pass, const Region& tile)
      : pass_(pass), from_size_(ElementSize(pass.source_type)), to_size_(ElementSize(pass.type)) {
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

  void Run(Index at, const std::byte* input, std::byte* output) {
    const std::byte* src = input + at.src * from_size_;
    std::byte* const dst = output + at.dst * to_size_;
    if (gather_) {
      gather_->Run(src, gathered_.data());
      src = gathered_.data();
    }
    std::byte* const converted = scatter_ ? converted_.data() : dst;
    const RowTerms terms = TermsAt(at.table);
    ForEachStep({}, rows_.loops, [&](Index row) {
      ConvertRow(pass_.source_type, src + row.src * from_size_, pass_.type,
                 converted + row.dst * to_size_, row_,
                 {terms.scale + row.table, terms.bias + row.table, terms.per_element});
    });
    if (scatter_) scatter_->Run(converted, dst);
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
  tile.loops[region.across].size = std::min(region.loops[region.across].size, kLongRow);
  for (size_t i = tile.loops.size(); i-- > 0;) {
    int64_t& size = tile.loops[i].size;
    int64_t room = kTileElements / (tile.volume() / size);
    if (room > kLongRow) room -= room % kLongRow;  // Whole vectors.
    size = std::min(region.loops[i].size, room);
  }
  return tile;
}

// Not inlined, to keep the converter's buffers out of the frames of a recursion.
ABSL_ATTRIBUTE_NOINLINE void ConvertTiles(const Pass& pass, const Region& tile, const Region& tiles,
                                          const std::byte* input, std::byte* output) {
  TileConverter converter(pass, tile);
  ForEachStep(tiles.offset, tiles.loops, [&](Index at) { converter.Run(at, input, output); });
}

void ConvertInTiles(const Pass& pass, const Region& region, const std::byte* input,
                    std::byte* output) {
  const Region tile = ChooseTile(region);
  Region tiles = region;
  Region rest = region;
  for (size_t i = 0; i < region.loops.size(); ++i) {
    const int64_t size = tile.loops[i].size;
    const int64_t left = region.loops[i].size % size;
    tiles.loops[i] = {region.loops[i].size / size, region.loops[i].stride * size};
    rest.loops[i].size -= left;
    if (left > 0) ConvertInTiles(pass, Narrow(rest, i, rest.loops[i].size, left), input, output);
  }
  ConvertTiles(pass, tile, tiles, input, output);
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
  const bool narrows = ElementSize(pass.type) < ElementSize(pass.source_type);
  ConvertInTiles(pass, narrows ? InSourceOrder(region) : region, input, output);
}

}  // namespace weft::internal::raster
