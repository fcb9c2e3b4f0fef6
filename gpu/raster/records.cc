#include "weft/gpu/raster/records.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <utility>

#include "weft/formats/raster/region.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/gpu/raster/windows.h"

namespace weft::internal::raster {
namespace {

using Kind = Variant::Kind;
using Loops = absl::InlinedVector<Loop, 4>;

constexpr int kWordBytes = 4;
constexpr int kVectorBytes = 16;
constexpr int kPatchItems = 32;   // See kSquares.
constexpr int kTileWords = 4096;  // 16 KiB is all the group memory that GL promises.

// These and the group sizes below were the fastest for their kinds of access on an H200.
constexpr int kRunsGroup = 128;
constexpr int kElementsPerItem = 8;

// A region less one loop, which has been turned so as to step by 1 through the source.
struct Split {
  std::span<const Loop> outer() const {
    return std::span<const Loop>(others).first(others.size() - 1);
  }

  Index offset;
  Loop across;
  Loops others;
};

uint32_t AppendLevels(std::span<const Loop> loops, Record& record) {
  Index undo;
  for (size_t i = loops.size(); i-- > 0;) {
    const Loop& loop = loops[i];
    const Index step = loop.stride + undo;
    record.levels.push_back({DivisorFor(loop.size), static_cast<uint32_t>(step.src),
                             static_cast<uint32_t>(step.dst), static_cast<uint32_t>(step.table)});
    undo = loop.stride * -loop.size;
  }
  return loops.size();
}

void SetOffset(Index offset, RecordHead& head) {
  head.src = offset.src;
  head.dst = offset.dst;
  head.table = offset.table;
}

void SetPieces(int64_t length, int64_t pieces, const Loop& along, const Loop& across,
               RecordHead& head) {
  head.length = length;
  head.by_pieces = DivisorFor(pieces);
  head.pieces = pieces;
  head.across_dst = across.stride.dst;
  head.across_table = across.stride.table;
  head.along_src = along.stride.src;
  head.along_table = along.stride.table;
}

bool StepsBy(std::span<const Loop> loops, IndexSide side, int multiple) {
  return std::ranges::all_of(loops,
                             [&](const Loop& loop) { return loop.stride.*side % multiple == 0; });
}

// A vector of the wider type, but at least a word of the output.
int ChunkOf(const Pass& pass) {
  return std::max(std::min(ElementsFilling(kVectorBytes, pass.source_type),
                           ElementsFilling(kVectorBytes, pass.type)),
                  ElementsFilling(kWordBytes, pass.type));
}

// `across` is the loop that makes the variant's planes, and is not among `loops`.
Record AsRuns(const Pass& pass, const Target& target, const Variant& variant, Index offset,
              Loops loops, const Loop& across = {}) {
  if (loops.back().stride.dst != 1) loops.push_back({.size = 1, .stride = {.dst = 1}});
  size_t outer_count = loops.size();
  int64_t length = 1;
  while (outer_count > 0 && loops[outer_count - 1].stride.dst == length) {
    length *= loops[--outer_count].size;
  }
  const auto outer = std::span<const Loop>(loops).first(outer_count);
  const int chunk = variant.chunk;
  const int64_t worst_start = StepsBy(outer, &Index::dst, chunk) ? offset.dst % chunk : chunk - 1;

  Record record = {.variant = variant};
  RecordHead& head = record.head;
  const Loop& row = loops.back();
  SetOffset(offset, head);
  SetPieces(length, DivideUp(worst_start + length, chunk), row, across, head);
  head.outer_levels = AppendLevels(outer, record);
  head.inner_levels = AppendLevels(std::span<const Loop>(loops).subspan(outer_count), record);
  head.chunks = head.pieces * Volume(outer);
  // Where many chunks straddle two rows, a group would run both ways of reading.
  const bool few_straddle = row.size >= 64 * chunk || (row.size % chunk == 0 && worst_start == 0);
  head.vector_row = row.stride.src == variant.planes && few_straddle ? row.size : 0;
  Variant& chosen = record.variant;
  chosen.group_size = std::min(kRunsGroup, target.group_size);
  if (variant.kind == Kind::kRuns &&
      Volume(loops) * across.size * ElementSize(pass.type) >= kLargeBytes) {
    chosen.turns = std::max(kElementsPerItem / (chunk * variant.planes), 1);
    chosen.outer_levels = head.outer_levels;
    chosen.inner_levels = head.inner_levels;
  }
  record.groups = DivideUp(head.chunks, chosen.group_size * chosen.turns);
  return record;
}

// Nothing if the tiles would be mostly empty. Such a region is small enough for the cache anyway.
std::optional<Record> Tiled(const Variant& variant, const Split& split) {
  const Loop& along = split.others.back();
  const Loop& across = split.across;
  const int64_t tiles_along = DivideUp(along.size, variant.tile_along);
  const int64_t tiles_across = DivideUp(across.size, variant.tile_across);
  if (4 * along.size * across.size <
      tiles_along * tiles_across * variant.tile_along * variant.tile_across)
    return std::nullopt;

  Record record = {.variant = variant,
                   .groups = tiles_along * tiles_across * Volume(split.outer())};
  RecordHead& head = record.head;
  SetOffset(split.offset, head);
  SetPieces(along.size, tiles_along, along, across, head);
  head.outer_levels = AppendLevels(split.outer(), record);
  head.by_tiles_across = DivisorFor(tiles_across);
  head.tiles_across = tiles_across;
  head.across_size = across.size;
  return record;
}

// Whether every row on one side starts at a multiple of `vector` elements.
bool IsAligned(const Split& split, IndexSide side, int vector) {
  const Loop& rows = side == &Index::dst ? split.across : split.others.back();
  return split.offset.*side % vector == 0 && rows.stride.*side % vector == 0 &&
         StepsBy(split.outer(), side, vector);
}

std::optional<Record> AsSquares(const Pass& pass, const Split& split, int group_size) {
  if (group_size < kPatchItems) return std::nullopt;
  const int side = ElementsFilling(kVectorBytes, pass.type);
  const int64_t along = split.others.back().size;
  const int64_t across = split.across.size;
  // A square of bytes would take too many registers.
  if (side > 8 || side != ElementsFilling(kVectorBytes, pass.source_type) || along % side != 0 ||
      across % side != 0 || !IsAligned(split, &Index::src, side) ||
      !IsAligned(split, &Index::dst, side)) {
    return std::nullopt;
  }
  const auto squares = [side](int64_t size) {
    return static_cast<int>(std::bit_ceil<uint64_t>(std::min<int64_t>(size / side, 16)));
  };
  const int squares_across = squares(across) < 16 ? squares(across) : group_size / squares(along);
  return Tiled({.kind = Kind::kSquares,
                .group_size = group_size,
                .chunk = side,
                .tile_across = squares_across * side,
                .tile_along = group_size / squares_across * side},
               split);
}

std::optional<Record> AsTiles(const Pass& pass, const Split& split, int group_size) {
  if (split.others.back().size < 32) return std::nullopt;
  const int tile_size = ElementSize(pass.type) == 8 ? kTileWords / 2 : kTileWords;
  const int tile_across = split.across.size <= 4 ? 4 : split.across.size <= 32 ? 16 : 64;
  const int vector = ElementsFilling(kVectorBytes, pass.type);
  const bool ragged = !IsAligned(split, &Index::dst, vector);
  const int loads = tile_size / ElementsFilling(kVectorBytes, pass.source_type);
  return Tiled({.kind = Kind::kTiles,
                .group_size = std::min(group_size, loads),
                .chunk = ragged ? static_cast<int>(ElementsFilling(kWordBytes, pass.type)) : vector,
                .tile_across = tile_across,
                .tile_along = tile_size / tile_across,
                .ragged = ragged},
               split);
}

// Nothing unless the source and the output are contiguous along different loops.
std::optional<Split> SplitAcross(const Region& region) {
  Split split = {region.offset, region.loops[region.across], region.loops};
  if (region.across + 1 == std::ssize(region.loops) || region.loops.back().stride.dst != 1 ||
      std::abs(region.loops.back().stride.src) <= 1 || std::abs(split.across.stride.src) != 1) {
    return std::nullopt;
  }
  split.others.erase(split.others.begin() + region.across);
  if (split.across.stride.src < 0) {
    split.offset = split.offset + split.across.stride * (split.across.size - 1);
    split.across.stride = split.across.stride * -1;
  }
  return split;
}

Record AsFill(const Pass& pass, const Target& target, const Region& region, int chunk, int lanes) {
  Record record = AsRuns(pass, target, {.kind = Kind::kFill, .chunk = chunk, .lanes = lanes},
                         region.offset, region.loops);
  record.head.src = static_cast<uint32_t>(region.fill);
  record.head.table = region.fill >> 32;
  return record;
}

}  // namespace

// Granlund and Montgomery's round-up method, less the multiplier's 33rd bit.
Divisor DivisorFor(uint64_t divisor) {
  const uint32_t shift = std::bit_width(divisor - 1);
  return {static_cast<uint32_t>((((uint64_t{1} << shift) - divisor) << 32) / divisor + 1), shift};
}

Record MakeRecord(const Pass& pass, const TexelRegion& texels, bool one_at_a_time,
                  const Target& target) {
  const Region& region = texels.region;
  const int chunk = one_at_a_time ? 4 : std::max(ChunkOf(pass), 4);
  Record record =
      region.is_fill()
          ? AsFill(pass, target, region, chunk, texels.lanes)
          : AsRuns(pass, target, {.kind = Kind::kRuns, .chunk = chunk, .lanes = texels.lanes},
                   region.offset, region.loops);
  record.head.spare = texels.spare;
  if (!texels.spare_is_readable) record.head.vector_row = 0;
  return record;
}

Record MakeRecord(const Pass& pass, const Region& region, const Target& target) {
  if (region.is_fill())
    return AsFill(pass, target, region, ElementsFilling(kVectorBytes, pass.type), 4);
  Variant runs = {.kind = Kind::kRuns, .chunk = ChunkOf(pass)};
  if (const std::optional<Split> split = SplitAcross(region)) {
    // The planes' chunks must line up, since one item writes them all.
    if (split->across.size <= kMaxChannels && split->across.stride.dst % runs.chunk == 0) {
      runs.planes = split->across.size;
      return AsRuns(pass, target, runs, split->offset, split->others, split->across);
    }
    const int group_size = std::min(target.group_size, target.api == GpuApi::kGl ? 512 : 256);
    if (auto squares = AsSquares(pass, *split, group_size)) return *std::move(squares);
    if (auto tiles = AsTiles(pass, *split, group_size)) return *std::move(tiles);
  }
  return AsRuns(pass, target, runs, region.offset, region.loops);
}

}  // namespace weft::internal::raster
