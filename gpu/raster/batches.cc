#include "weft/gpu/raster/batches.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "weft/gpu/raster/texels.h"

namespace weft::internal::raster {
namespace {

using Kind = Variant::Kind;
using Loops = absl::InlinedVector<Loop, 4>;

constexpr int kWordBytes = 4;
constexpr int kVectorBytes = 16;
constexpr int kTileWords = 4096;  // 16 KiB is all the group memory that GL promises.

struct Record {
  Variant variant;
  RecordHead head;
  absl::InlinedVector<Level, 4> levels;
  int64_t groups = 0;
};

// A region less one loop, which has been turned so as to step by 1 through the source.
struct Split {
  Index offset;
  Loop across;
  Loops others;
};

int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

int64_t Volume(std::span<const Loop> loops) {
  int64_t volume = 1;
  for (const Loop& loop : loops) volume *= loop.size;
  return volume;
}

// Granlund and Montgomery's round-up method, less the multiplier's 33rd bit.
Divisor DivisorFor(uint64_t divisor) {
  const uint32_t shift = std::bit_width(divisor - 1);
  return {static_cast<uint32_t>((((uint64_t{1} << shift) - divisor) << 32) / divisor + 1), shift};
}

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

bool StepsByWholeChunks(std::span<const Loop> loops, int chunk) {
  return std::ranges::all_of(loops, [&](const Loop& loop) { return loop.stride.dst % chunk == 0; });
}

// A vector of the wider type, but at least a word of the output.
int ChunkOf(const Pass& pass) {
  return std::max(
      std::min(ElementsIn(kVectorBytes, pass.source_type), ElementsIn(kVectorBytes, pass.type)),
      ElementsIn(kWordBytes, pass.type));
}

// `across` is the loop that makes the variant's planes, and is not among `loops`.
Record AsRuns(const Variant& variant, Index offset, Loops loops, const Loop& across,
              int group_size) {
  if (loops.back().stride.dst != 1) loops.push_back({.size = 1, .stride = {.dst = 1}});
  size_t outer_count = loops.size();
  int64_t length = 1;
  while (outer_count > 0 && loops[outer_count - 1].stride.dst == length) {
    length *= loops[--outer_count].size;
  }
  const auto outer = std::span<const Loop>(loops).first(outer_count);
  const int chunk = variant.chunk;
  const int64_t worst_start = StepsByWholeChunks(outer, chunk) ? offset.dst % chunk : chunk - 1;

  Record record = {.variant = variant};
  RecordHead& head = record.head;
  const Loop& row = loops.back();
  SetOffset(offset, head);
  SetPieces(length, CeilDiv(worst_start + length, chunk), row, across, head);
  head.outer_levels = AppendLevels(outer, record);
  head.inner_levels = AppendLevels(std::span<const Loop>(loops).subspan(outer_count), record);
  head.chunks = head.pieces * Volume(outer);
  // Where many chunks straddle two rows, a group would run both ways of reading.
  const bool few_straddle = row.size >= 64 * chunk || (row.size % chunk == 0 && worst_start == 0);
  head.vector_row = row.stride.src == variant.planes && few_straddle ? row.size : 0;
  record.groups = CeilDiv(head.chunks, group_size);
  return record;
}

// Nothing if the tiles would be mostly empty. Such a region is small enough for the cache anyway.
std::optional<Record> AsTiles(const Pass& pass, const Split& split) {
  const Loop& along = split.others.back();
  const Loop& across = split.across;
  const auto outer = std::span<const Loop>(split.others).first(split.others.size() - 1);
  const int tile_size = ElementSize(pass.type) == 8 ? kTileWords / 2 : kTileWords;
  const int tile_across = across.size <= 4 ? 4 : across.size <= 32 ? 16 : 64;
  const int tile_along = tile_size / tile_across;
  const int64_t tiles_along = CeilDiv(along.size, tile_along);
  const int64_t tiles_across = CeilDiv(across.size, tile_across);
  if (along.size < 32 || 4 * along.size * across.size < tiles_along * tiles_across * tile_size) {
    return std::nullopt;
  }

  const int vector = ElementsIn(kVectorBytes, pass.type);
  const bool ragged = split.offset.dst % vector != 0 || across.stride.dst % vector != 0 ||
                      !StepsByWholeChunks(outer, vector);
  Record record = {
      .variant = {.kind = Kind::kTiles,
                  .chunk = ragged ? static_cast<int>(ElementsIn(kWordBytes, pass.type)) : vector,
                  .tile_across = tile_across,
                  .tile_along = tile_along,
                  .ragged = ragged},
      .groups = tiles_along * tiles_across * Volume(outer)};
  RecordHead& head = record.head;
  SetOffset(split.offset, head);
  SetPieces(along.size, tiles_along, along, across, head);
  head.outer_levels = AppendLevels(outer, record);
  head.by_tiles_across = DivisorFor(tiles_across);
  head.tiles_across = tiles_across;
  head.across_size = across.size;
  return record;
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

Record AsFill(const Region& region, int chunk, int lanes, int group_size) {
  Record record = AsRuns({.kind = Kind::kFill, .chunk = chunk, .lanes = lanes}, region.offset,
                         region.loops, Loop(), group_size);
  record.head.src = static_cast<uint32_t>(region.fill);
  record.head.table = region.fill >> 32;
  return record;
}

// `chunk` is a whole number of texels.
Record MakeRecord(const TexelRegion& texels, int chunk, int group_size) {
  const Region& region = texels.region;
  Record record = region.is_fill()
                      ? AsFill(region, chunk, texels.lanes, group_size)
                      : AsRuns({.kind = Kind::kRuns, .chunk = chunk, .lanes = texels.lanes},
                               region.offset, region.loops, Loop(), group_size);
  record.head.across_size = texels.spare;
  if (!texels.spare_is_readable) record.head.vector_row = 0;
  return record;
}

Record MakeRecord(const Pass& pass, const Region& region, int group_size) {
  if (region.is_fill()) return AsFill(region, ElementsIn(kVectorBytes, pass.type), 4, group_size);
  Variant runs = {.kind = Kind::kRuns, .chunk = ChunkOf(pass)};
  if (const std::optional<Split> split = SplitAcross(region)) {
    // The planes' chunks must line up, since one item writes them all.
    if (split->across.size <= kMaxChannels && split->across.stride.dst % runs.chunk == 0) {
      runs.planes = split->across.size;
      return AsRuns(runs, split->offset, split->others, split->across, group_size);
    }
    if (std::optional<Record> tiles = AsTiles(pass, *split)) return *std::move(tiles);
  }
  return AsRuns(runs, region.offset, region.loops, Loop(), group_size);
}

Batch Join(int input, Windows windows, std::span<Record> records) {
  size_t levels = 0;
  for (const Record& record : records) levels = std::max(levels, record.levels.size());
  const size_t record_bytes = sizeof(RecordHead) + levels * sizeof(Level);
  Batch batch = {.variant = records.front().variant,
                 .input = input,
                 .windows = windows,
                 .record_count = static_cast<uint32_t>(records.size()),
                 .record_rows = static_cast<uint32_t>(record_bytes / kRowBytes),
                 .records = std::vector<std::byte>(records.size() * record_bytes)};
  std::byte* out = batch.records.data();
  for (Record& record : records) {
    record.head.first_group = batch.groups;
    batch.groups += record.groups;
    std::memcpy(out, &record.head, sizeof(RecordHead));
    std::ranges::copy(std::as_bytes(std::span(record.levels)), out + sizeof(RecordHead));
    out += record_bytes;
  }
  return batch;
}

using Alike = std::map<std::tuple<int, Windows, Variant>, std::vector<Record>>;

void Add(Record record, int input, Windows windows, Alike& alike) {
  alike[{input, windows, record.variant}].push_back(std::move(record));
}

std::vector<Batch> JoinAll(Alike& alike) {
  // Keeps a table within any device's binding limit.
  constexpr size_t kMaxRecords = 1 << 18;
  std::vector<Batch> batches;
  for (auto& [key, records] : alike) {
    const auto& [input, windows, variant] = key;
    for (size_t first = 0; first < records.size(); first += kMaxRecords) {
      const size_t count = std::min(kMaxRecords, records.size() - first);
      batches.push_back(Join(input, windows, std::span(records).subspan(first, count)));
    }
  }
  return batches;
}

// Cutting a region to fit a window could cut its texels.
std::optional<std::vector<TexelRegion>> TexelsInOneWindow(const Pass& pass, int64_t window_bytes) {
  bool fits = true;
  for (const Region& region : pass.regions) {
    ForEachPart(pass, region, window_bytes, [&](const Region& part, Windows windows) {
      fits &= windows == Windows() && part.loops == region.loops;
    });
  }
  return fits ? AsTexels(pass) : std::nullopt;
}

}  // namespace

std::vector<Batch> MakeBatches(const Pass& pass, int group_size, int64_t window_bytes) {
  Alike alike;
  if (const auto texels = TexelsInOneWindow(pass, window_bytes)) {
    for (const TexelRegion& each : *texels) {
      Add(each.lanes == 4 ? MakeRecord(pass, each.region, group_size)
                          : MakeRecord(each, std::max(ChunkOf(pass), 4), group_size),
          each.region.input, {}, alike);
    }
    return JoinAll(alike);
  }
  for (const Region& region : pass.regions) {
    ForEachPart(pass, region, window_bytes, [&](const Region& part, Windows windows) {
      Add(MakeRecord(pass, part, group_size), part.input, windows, alike);
    });
  }
  return JoinAll(alike);
}

std::optional<std::vector<Batch>> MakeTexelBatches(const Pass& pass, int group_size,
                                                   int64_t window_bytes) {
  const auto texels = TexelsInOneWindow(pass, window_bytes);
  if (!texels) return std::nullopt;
  Alike alike;
  for (const TexelRegion& each : *texels)
    Add(MakeRecord(each, 4, group_size), each.region.input, {}, alike);
  return JoinAll(alike);
}

}  // namespace weft::internal::raster
