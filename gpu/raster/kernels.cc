#include "weft/gpu/raster/kernels.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "weft/gpu/raster/kernel_parts.h"
#include "weft/gpu/raster/shuffle_kernel.h"

namespace weft::internal::raster {
namespace {

// In the text, `from`, `to` and `entry` index the source, the output and the scales. A $NAME stands
// for another piece of text, and a name in capitals is a constant or a macro from MakeKernel.

constexpr char kCommon[] = R"(
#define IS_SPARE(k) ((k) % 4u >= LANES)
#define SPARE make_uint2(share.z, 0u)
uint divide(uint n, uint4 by) { return (mul_hi(n, by.x) + n) >> by.y; }
)";

// Finds the group's record, by bisection, and its number within that. The rows are RecordHead's.
constexpr char kFindRecord[] = R"(
uint rounds = divide(group_index, make_uint4(round_magic, round_shift, 0u, 0u));
uint group = group_index - rounds * round_groups;
uint record = 0u;
for (uint left = record_count; left > 1u; left -= left / 2u) {
  uint middle = record + left / 2u * record_rows;
  if (records_read128(middle).x <= group) record = middle;
}
uint4 head = records_read128(record);
uint4 origin = records_read128(record + 1u);
uint4 pieces = records_read128(record + 2u);
uint4 steps = records_read128(record + 3u);
uint4 share = records_read128(record + 5u);
uint source = share.y;
group += rounds * share.x - head.x;
uint outer_levels = INNER_LEVELS == 0u ? head.y : OUTER_LEVELS;
uint inner_levels = INNER_LEVELS == 0u ? head.z : INNER_LEVELS;
uint outer_rows = record + HEAD_ROWS;
uint inner_rows = outer_rows + LEVEL_ROWS * outer_levels;
)";

// From `count`, the number of a run or of a plane of tiles, to its start.
constexpr char kWalkOuter[] = R"(
uint from = origin.x;
uint to = origin.y;
uint entry = origin.z;
for (uint n = 0u; n < outer_levels; ++n) {
  uint row = outer_rows + n * LEVEL_ROWS;
  uint4 level = records_read128(row);
  from += count * level.z;
  to += count * level.w;
  entry += count * ENTRY_STEP(row);
  count = divide(count, level);
}
)";

// Reads LOAD_BYTES bytes, from element `from` on, for LOADED(n).
constexpr char kLoad[] = R"(
uint words[LOAD_WORDS + 1u];
uint word = SRC_BYTES == 8u ? from * 2u : from / SRC_PER_WORD;
uint skew = from * SRC_BYTES & 3u;
if (LOAD_BYTES % 16u == 0u && (skew | (word & 3u)) == 0u) {
  for (uint k = 0u; k < LOAD_WORDS / 4u; ++k) {
    uint4 four = src_read128(word / 4u + k);
    words[4u * k] = four.x;
    words[4u * k + 1u] = four.y;
    words[4u * k + 2u] = four.z;
    words[4u * k + 3u] = four.w;
  }
} else {
  for (uint k = 0u; k < LOAD_WORDS; ++k) words[k] = src_read32(word + k);
  if (skew != 0u) {
    words[LOAD_WORDS] = src_read32(word + (skew + LOAD_BYTES - 1u) / 4u);
    for (uint k = 0u; k < LOAD_WORDS; ++k) {
      words[k] = words[k] >> 8u * skew | words[k + 1u] << (32u - 8u * skew);
    }
  }
}
)";

// Writes values[] to the aligned chunk at `to`. That is `start` elements into a row of `size`,
// where `start` may have wrapped below zero; what falls outside the row is left alone.
constexpr char kStore[] = R"(
if (start < size && start + CHUNK <= size) {
  uint4 joined = make_uint4($JOINED);
  WRITE_CHUNK(to / CHUNK, joined);
} else {
  for (uint k = 0u; k < CHUNK; ++k) {
    if (start + k < size) WRITE(to + k, values[k]);
  }
}
)";

// From `chunk` to its place in the output and in its run.
constexpr char kFindChunk[] = R"(
uint count = divide(chunk, pieces);
uint start = (chunk - count * pieces.z) * CHUNK;
$WALK_OUTER
start -= to % CHUNK;
to += start;
)";

constexpr char kFill[] = R"(
uint size = origin.w;
uint chunk = group * GROUP_SIZE + local_index;
if (chunk < head.w) {
  $FIND_CHUNK
  uint2 values[CHUNK];
  for (uint k = 0u; k < CHUNK; ++k) values[k] = IS_SPARE(k) ? SPARE : origin.xz;
  $STORE
}
)";

// Text with a mark, such as @, is repeated: see Repeat.

constexpr char kRuns[] = R"(
uint size = origin.w;
uint first_chunk = group * (GROUP_SIZE * TURNS) + local_index;
uint4 innermost = records_read128(inner_rows);
if (first_chunk < head.w) {
  $READ_EACH_TURN
  $WRITE_EACH_TURN
}
)";

constexpr char kReadTurn[] = R"(
uint2 elements@[CHUNK * PLANES];
uint entries@[CHUNK];
uint2 place@;
{
  uint chunk = min(first_chunk + @u * GROUP_SIZE, head.w - 1u);
  $FIND_CHUNK
  place@ = make_uint2(to, start);
  if (start < size && start - divide(start, innermost) * pieces.w + CHUNK <= pieces.w &&
      pieces.w != 0u) {
    count = start;
    for (uint n = 0u; n < inner_levels; ++n) {
      uint row = inner_rows + n * LEVEL_ROWS;
      uint4 level = records_read128(row);
      from += count * level.z;
      entry += count * ENTRY_STEP(row);
      count = divide(count, level);
    }
    $LOAD
    for (uint n = 0u; n < CHUNK * PLANES; ++n) elements@[n] = LOADED(n);
    for (uint k = 0u; k < CHUNK; ++k) entries@[k] = entry + k * steps.w;
  } else {
    uint counts[CHUNK];
    uint froms[CHUNK];
    for (uint k = 0u; k < CHUNK; ++k) {
      counts[k] = min(start + k, size - 1u - (4u - LANES));
      froms[k] = from + counts[k] * innermost.z;
      entries@[k] = entry + counts[k] * steps.w;
    }
    uint4 below = innermost;
    for (uint n = 1u; n < inner_levels; ++n) {
      uint row = inner_rows + n * LEVEL_ROWS;
      uint4 level = records_read128(row);
      uint entry_step = ENTRY_STEP(row);
      for (uint k = 0u; k < CHUNK; ++k) {
        counts[k] = divide(counts[k], below);
        froms[k] += counts[k] * level.z;
        entries@[k] += counts[k] * entry_step;
      }
      below = level;
    }
    for (uint n = 0u; n < CHUNK * PLANES; ++n) {
      elements@[n] = IS_SPARE(n) ? SPARE : READ(froms[n / PLANES] + n % PLANES);
    }
  }
}
)";

constexpr char kWriteTurn[] = R"(
if (first_chunk + @u * GROUP_SIZE < head.w) {
  uint to = place@.x;
  uint start = place@.y;
  uint2 values[CHUNK];
  $EACH_PLANE
}
)";

constexpr char kPlane[] = R"(
for (uint k = 0u; k < CHUNK; ++k) {
  values[k] = IS_SPARE(k) ? SPARE : CONVERT(elements@[k * PLANES + `u], entries@[k] + `u * steps.y);
}
$STORE
to += steps.x;
)";

constexpr char kFindTile[] = R"(
uint4 across = records_read128(record + 4u);
uint band = divide(group, pieces);
uint count = divide(band, across);
uint first_along = (group - band * pieces.z) * TILE_ALONG;
uint first_across = (band - count * across.z) * TILE_ACROSS;
uint size = min(origin.w - first_along, TILE_ALONG);
uint breadth = min(across.w - first_across, TILE_ACROSS);
$WALK_OUTER
uint tile_from = from + first_along * steps.z + first_across;
uint tile_to = to + first_across * steps.x + first_along;
entry += first_along * steps.w + first_across * steps.y;
)";

// Each 32 items, which GPUs run together, take a patch PATCH_ACROSS squares wide. So they both read
// and write whole stretches of memory.
constexpr char kSquares[] = R"(
$FIND_TILE
uint patches_across = TILE_ACROSS / CHUNK / PATCH_ACROSS;
uint j = (local_index / 32u % patches_across * PATCH_ACROSS + local_index % PATCH_ACROSS) * CHUNK;
uint i = (local_index / 32u / patches_across * 32u + local_index % 32u) / PATCH_ACROSS * CHUNK;
if (i < size && j < breadth) {
  uint4 rows[CHUNK];
  uint2 values[CHUNK];
  uint words[4];
  $READ_EACH_ROW
  $WRITE_EACH_COLUMN
}
)";

constexpr char kReadRow[] = R"(
rows[@] = src_read128((tile_from + (i + @u) * steps.z + j) / CHUNK);
)";

constexpr char kWriteColumn[] = R"(
for (uint k = 0u; k < CHUNK; ++k) {
  words[0] = rows[k].x;
  words[1] = rows[k].y;
  words[2] = rows[k].z;
  words[3] = rows[k].w;
  values[k] = CONVERT(LOADED(@u), entry + (i + k) * steps.w + (j + @u) * steps.y);
}
WRITE_CHUNK((tile_to + (j + @u) * steps.x + i) / CHUNK, make_uint4($JOINED));
)";

// The tile's elements are numbered as they are read, and scattered over the banks of group_memory
// so that both directions spread evenly.
constexpr char kTileFunctions[] = R"(
uint slot_of(uint n) { return n ^ (n / max(TILE_ACROSS, 32u) & 31u); }
#define TILE_SIZE (TILE_ACROSS * TILE_ALONG)
)";

constexpr char kTiles[] = R"(
$FIND_TILE
if (size == TILE_ALONG && breadth == TILE_ACROSS) {
  for (uint turn = 0u; turn < TILE_SIZE / LOAD_COUNT / GROUP_SIZE; ++turn) {
    uint n = (turn * GROUP_SIZE + local_index) * LOAD_COUNT;
    uint i = n / TILE_ACROSS;
    uint j = n % TILE_ACROSS;
    from = tile_from + i * steps.z + j;
    $LOAD
    for (uint k = 0u; k < LOAD_COUNT; ++k) {
      uint2 value = CONVERT(LOADED(k), entry + i * steps.w + (j + k) * steps.y);
      PUT(slot_of(n + k), value);
    }
  }
} else {
  for (uint turn = 0u; turn < TILE_SIZE / GROUP_SIZE; ++turn) {
    uint n = turn * GROUP_SIZE + local_index;
    uint i = min(n / TILE_ACROSS, size - 1u);
    uint j = min(n % TILE_ACROSS, breadth - 1u);
    uint2 value = CONVERT(READ(tile_from + i * steps.z + j), entry + i * steps.w + j * steps.y);
    PUT(slot_of(n), value);
  }
}
group_barrier();

for (uint turn = 0u; turn < (TILE_ACROSS * ROW_CHUNKS - 1u) / GROUP_SIZE + 1u; ++turn) {
  uint chunk = turn * GROUP_SIZE + local_index;
  uint j = chunk / ROW_CHUNKS;
  if (j < breadth) {
    to = tile_to + j * steps.x;
    uint start = chunk % ROW_CHUNKS * CHUNK - RAGGED * (to % CHUNK);
    to += start;
    uint2 values[CHUNK];
    for (uint k = 0u; k < CHUNK; ++k) {
      values[k] = GET(slot_of((start + k) % TILE_ALONG * TILE_ACROSS + j));
    }
    $STORE
  }
}
)";

std::string SourceMacros(const Pass& pass) {
  const int width = 8 * ElementSize(pass.source_type);
  if (width == 64) {
    return R"(
#define READ(i) src_read64(i)
#define LOADED(n) make_uint2(words[2u * (n)], words[2u * (n) + 1u])
)";
  }
  return absl::Substitute(R"(
#define READ(i) make_uint2(src_read$0(i), 0u)
#define LOADED(n) make_uint2(words[(n) / SRC_PER_WORD] >> ((n) * $0u & 31u) & $1u, 0u)
)",
                          width, ~0u >> (32 - width));
}

std::string Body(const Variant& variant, int width) {
  constexpr const char* kByKind[] = {kFill, kRuns, kTiles, kSquares};
  std::string body = absl::StrCat(kFindRecord, kByKind[static_cast<int>(variant.kind)]);
  const std::string write_turn =
      absl::StrReplaceAll(kWriteTurn, {{"$EACH_PLANE", Repeat(kPlane, "`", variant.planes)}});
  // Each piece names only those after it.
  const std::pair<const char*, std::string> pieces[] = {
      {"$READ_EACH_TURN", Repeat(kReadTurn, "@", variant.turns)},
      {"$WRITE_EACH_TURN", Repeat(write_turn, "@", variant.turns)},
      {"$READ_EACH_ROW", Repeat(kReadRow, "@", variant.chunk)},
      {"$WRITE_EACH_COLUMN", Repeat(kWriteColumn, "@", variant.chunk)},
      {"$FIND_CHUNK", kFindChunk},
      {"$FIND_TILE", kFindTile},
      {"$WALK_OUTER", kWalkOuter},
      {"$LOAD", kLoad},
      {"$STORE", kStore},
      {"$JOINED", JoinedWords(width, variant.chunk)},
  };
  for (const auto& [name, text] : pieces) absl::StrReplaceAll({{name, text}}, &body);
  return body;
}

void AddReading(const Pass& pass, const Variant& variant,
                const std::optional<TextureFormat>& texture, Kernel& kernel) {
  const int bytes = ElementSize(pass.source_type);
  const int load_count = variant.kind == Variant::Kind::kTiles
                             ? std::min(16 / bytes, variant.tile_across)
                             : variant.chunk * variant.planes;
  AddSources({8 * bytes, 32, 128}, variant.sources, texture, kernel);
  AddConversion(pass, kernel);
  kernel.constants.insert(kernel.constants.end(), {{"SRC_BYTES", bytes},
                                                   {"SRC_PER_WORD", std::max(4 / bytes, 1)},
                                                   {"PLANES", variant.planes},
                                                   {"TURNS", variant.turns},
                                                   {"LOAD_COUNT", load_count},
                                                   {"LOAD_BYTES", load_count * bytes},
                                                   {"LOAD_WORDS", (load_count * bytes + 3) / 4}});
  kernel.functions += SourceMacros(pass);
}

void AddSquares(const Variant& variant, Kernel& kernel) {
  const int patch_across = std::min(variant.tile_across / variant.chunk,
                                    std::max(8, 32 * variant.chunk / variant.tile_along));
  kernel.constants.insert(kernel.constants.end(), {{"TILE_ACROSS", variant.tile_across},
                                                   {"TILE_ALONG", variant.tile_along},
                                                   {"PATCH_ACROSS", patch_across}});
}

void AddTile(const Variant& variant, int width, Kernel& kernel) {
  const int extra_chunk = variant.ragged && variant.chunk > 1 ? 1 : 0;
  kernel.group_memory_words = variant.tile_across * variant.tile_along * (width == 64 ? 2 : 1);
  kernel.constants.insert(kernel.constants.end(),
                          {{"TILE_ACROSS", variant.tile_across},
                           {"TILE_ALONG", variant.tile_along},
                           {"RAGGED", extra_chunk},
                           {"ROW_CHUNKS", variant.tile_along / variant.chunk + extra_chunk}});
  kernel.functions += kTileFunctions;
}

}  // namespace

Kernel MakeKernel(const Pass& pass, const Variant& variant,
                  const std::optional<TextureFormat>& input,
                  const std::optional<TextureFormat>& output) {
  if (variant.kind == Variant::Kind::kShuffle) return MakeShuffleKernel(pass, variant);
  const int width = 8 * ElementSize(pass.type);
  const int chunk_width = width * variant.chunk;
  const bool fills = variant.kind == Variant::Kind::kFill;
  Kernel kernel = {
      .objects = {{"dst", Access::kWrite, {width, chunk_width}, output},
                  {"records", Access::kRead, {128}}},
      .parameters = {"record_count", "record_rows", "round_groups", "round_magic", "round_shift",
                     "opaque_zero"},
      .constants = {{"GROUP_SIZE", variant.group_size},
                    {"OUTER_LEVELS", variant.outer_levels},
                    {"INNER_LEVELS", variant.inner_levels},
                    {"CHUNK", variant.chunk},
                    {"LANES", variant.lanes},
                    {"HEAD_ROWS", sizeof(RecordHead) / kRowBytes},
                    {"LEVEL_ROWS", sizeof(Level) / kRowBytes}},
      .group_size = variant.group_size,
      .functions = kCommon + OutputMacros(width, chunk_width, output.has_value()),
      .body = Body(variant, width),
  };
  kernel.functions += !fills && HasManyScales(pass)
                          ? "#define ENTRY_STEP(row) records_read128(row + 1u).x\n"
                          : "#define ENTRY_STEP(row) 0u\n";
  if (!fills) AddReading(pass, variant, input, kernel);
  if (variant.kind == Variant::Kind::kTiles) AddTile(variant, width, kernel);
  if (variant.kind == Variant::Kind::kSquares) AddSquares(variant, kernel);
  return kernel;
}

}  // namespace weft::internal::raster
