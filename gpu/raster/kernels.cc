#include "weft/gpu/raster/kernels.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "weft/gpu/kernel/convert_text.h"

namespace weft::internal::raster {
namespace {

// In the text, `from`, `to` and `entry` index the source, the output and the scales. A $NAME stands
// for another piece of text, and a name in capitals is a constant or a macro from MakeKernel.

constexpr char kCommon[] = R"(
#define IS_SPARE(k) ((k) % 4u >= LANES)
#define SPARE make_uint2(records_read128(record + 4u).w, 0u)
uint divide(uint n, uint4 by) { return (mul_hi(n, by.x) + n) >> by.y; }
)";

// Finds the group's record, by bisection. The rows are RecordHead's.
constexpr char kFindRecord[] = R"(
uint record = 0u;
for (uint left = record_count; left > 1u; left -= left / 2u) {
  uint middle = record + left / 2u * record_rows;
  if (records_read128(middle).x <= group_index) record = middle;
}
uint4 head = records_read128(record);
uint4 origin = records_read128(record + 1u);
uint4 pieces = records_read128(record + 2u);
uint4 steps = records_read128(record + 3u);
uint outer_rows = record + HEAD_ROWS;
uint inner_rows = outer_rows + LEVEL_ROWS * head.y;
uint end_row = inner_rows + LEVEL_ROWS * head.z;
)";

// From `count`, the number of a run or of a plane of tiles, to its start.
constexpr char kWalkOuter[] = R"(
uint from = origin.x;
uint to = origin.y;
uint entry = origin.z;
for (uint row = outer_rows; row < inner_rows; row += LEVEL_ROWS) {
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

constexpr char kEachChunk[] = R"(
uint size = origin.w;
uint chunk = (group_index - head.x) * GROUP_SIZE + local_index;
if (chunk < head.w) {
  uint count = divide(chunk, pieces);
  uint start = (chunk - count * pieces.z) * CHUNK;
  $WALK_OUTER
  start -= to % CHUNK;
  to += start;
  uint2 values[CHUNK];
  $MOVE
}
)";

constexpr char kFill[] = R"(
for (uint k = 0u; k < CHUNK; ++k) values[k] = IS_SPARE(k) ? SPARE : origin.xz;
$STORE
)";

constexpr char kRuns[] = R"(
uint2 elements[CHUNK * PLANES];
uint entries[CHUNK];
uint4 innermost = records_read128(inner_rows);
if (start < size && start - divide(start, innermost) * pieces.w + CHUNK <= pieces.w &&
    pieces.w != 0u) {
  count = start;
  for (uint row = inner_rows; row < end_row; row += LEVEL_ROWS) {
    uint4 level = records_read128(row);
    from += count * level.z;
    entry += count * ENTRY_STEP(row);
    count = divide(count, level);
  }
  $LOAD
  for (uint n = 0u; n < CHUNK * PLANES; ++n) elements[n] = LOADED(n);
  for (uint k = 0u; k < CHUNK; ++k) entries[k] = entry + k * steps.w;
} else {
  uint counts[CHUNK];
  uint froms[CHUNK];
  for (uint k = 0u; k < CHUNK; ++k) {
    counts[k] = min(start + k, size - 1u - (4u - LANES));
    froms[k] = from + counts[k] * innermost.z;
    entries[k] = entry + counts[k] * steps.w;
  }
  uint4 below = innermost;
  for (uint row = inner_rows + LEVEL_ROWS; row < end_row; row += LEVEL_ROWS) {
    uint4 level = records_read128(row);
    uint entry_step = ENTRY_STEP(row);
    for (uint k = 0u; k < CHUNK; ++k) {
      counts[k] = divide(counts[k], below);
      froms[k] += counts[k] * level.z;
      entries[k] += counts[k] * entry_step;
    }
    below = level;
  }
  for (uint n = 0u; n < CHUNK * PLANES; ++n) {
    elements[n] = IS_SPARE(n) ? SPARE : READ(froms[n / PLANES] + n % PLANES);
  }
}
$EACH_PLANE
)";

// Repeated for each plane, so that every index into elements[] is a constant.
constexpr char kPlane[] = R"(
for (uint k = 0u; k < CHUNK; ++k) {
  values[k] = IS_SPARE(k) ? SPARE : CONVERT(elements[k * PLANES + $0u], entries[k] + $0u * steps.y);
}
$$STORE
to += steps.x;
)";

// The tile's elements are numbered as they are read, and scattered over the banks of group_memory
// so that both directions spread evenly.
constexpr char kTileFunctions[] = R"(
uint slot_of(uint n) { return n ^ (n / max(TILE_ACROSS, 32u) & 31u); }
#define TILE_SIZE (TILE_ACROSS * TILE_ALONG)
)";

constexpr char kTiles[] = R"(
uint4 across = records_read128(record + 4u);
uint tile = group_index - head.x;
uint band = divide(tile, pieces);
uint count = divide(band, across);
uint first_along = (tile - band * pieces.z) * TILE_ALONG;
uint first_across = (band - count * across.z) * TILE_ACROSS;
uint size = min(origin.w - first_along, TILE_ALONG);
uint breadth = min(across.w - first_across, TILE_ACROSS);
$WALK_OUTER
uint tile_from = from + first_along * steps.z + first_across;
uint tile_to = to + first_across * steps.x + first_along;
entry += first_along * steps.w + first_across * steps.y;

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

std::string OutputMacros(int width, int chunk_width, bool is_texture) {
  const std::string chunk =
      absl::Substitute("\n#define WRITE_CHUNK(i, four) dst_write$0(i, (four)$1)\n", chunk_width,
                       chunk_width == 128 ? "" : (chunk_width == 64 ? ".xy" : ".x"));
  if (is_texture) return chunk + "#define WRITE(i, value)\n";  // No texel is written in part.
  if (width == 64) {
    return chunk + R"(#define WRITE(i, value) dst_write64(i, value)
#define PUT(slot, value) group_memory[slot] = value.x; group_memory[slot + TILE_SIZE] = value.y
#define GET(slot) make_uint2(group_memory[slot], group_memory[slot + TILE_SIZE])
)";
  }
  return chunk + absl::Substitute(R"(#define WRITE(i, value) dst_write$0(i, value.x)
#define PUT(slot, value) group_memory[slot] = value.x
#define GET(slot) make_uint2(group_memory[slot], 0u)
)",
                                  width);
}

std::string ConversionText(const Pass& pass, bool scaled) {
  if (scaled) {
    return ConversionLibrary() +
           ScaledConversionText(pass.source_type, pass.type, *pass.conversion) + R"(
#define ENTRY_STEP(row) records_read128(row + 1u).x
#define CONVERT(value, entry) convert(value, scales_read64(entry), opaque_zero)
)";
  }
  return (pass.conversion
              ? ConversionLibrary() + PlainConversionText("convert", pass.source_type, pass.type) +
                    "#define CONVERT(value, entry) convert(value)\n"
              : "#define CONVERT(value, entry) value\n");
}

// The four words of a chunk, made from values[].
std::string JoinedWords(int width, int chunk) {
  std::string words[4] = {"0u", "0u", "0u", "0u"};
  for (int k = 0; k < chunk; ++k) {
    const int bit = k * width;
    absl::SubstituteAndAppend(&words[bit / 32], " | values[$0].x << $1u", k, bit % 32);
    if (width == 64) words[bit / 32 + 1] = absl::Substitute("values[$0].y", k);
  }
  return absl::StrCat(words[0], ", ", words[1], ", ", words[2], ", ", words[3]);
}

std::string Body(const Variant& variant, int width) {
  std::string planes;
  for (int plane = 0; plane < variant.planes; ++plane) {
    absl::SubstituteAndAppend(&planes, kPlane, plane);
  }
  std::string body =
      absl::StrCat(kFindRecord, variant.kind == Variant::Kind::kTiles ? kTiles : kEachChunk);
  // Each piece names only those after it.
  const std::pair<const char*, std::string> pieces[] = {
      {"$MOVE", variant.kind == Variant::Kind::kFill ? kFill : kRuns},
      {"$EACH_PLANE", planes},
      {"$WALK_OUTER", kWalkOuter},
      {"$LOAD", kLoad},
      {"$STORE", kStore},
      {"$JOINED", JoinedWords(width, variant.chunk)},
  };
  for (const auto& [name, text] : pieces) absl::StrReplaceAll({{name, text}}, &body);
  return body;
}

void AddSource(const Pass& pass, const Variant& variant,
               const std::optional<TextureFormat>& texture, Kernel& kernel) {
  const int bytes = ElementSize(pass.source_type);
  const int load_count = variant.kind == Variant::Kind::kTiles
                             ? std::min(16 / bytes, variant.tile_across)
                             : variant.chunk * variant.planes;
  kernel.objects.push_back({"src", Access::kRead, {8 * bytes, 32, 128}, texture});
  if (IsScaled(pass)) kernel.objects.push_back({"scales", Access::kRead, {64}});
  kernel.constants.insert(kernel.constants.end(), {{"SRC_BYTES", bytes},
                                                   {"SRC_PER_WORD", std::max(4 / bytes, 1)},
                                                   {"PLANES", variant.planes},
                                                   {"LOAD_COUNT", load_count},
                                                   {"LOAD_BYTES", load_count * bytes},
                                                   {"LOAD_WORDS", (load_count * bytes + 3) / 4}});
  kernel.functions += SourceMacros(pass) + ConversionText(pass, IsScaled(pass));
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

Kernel MakeKernel(const Pass& pass, const Variant& variant, int group_size,
                  const std::optional<TextureFormat>& input,
                  const std::optional<TextureFormat>& output) {
  const int width = 8 * ElementSize(pass.type);
  const int chunk_width = width * variant.chunk;
  const bool fills = variant.kind == Variant::Kind::kFill;
  Kernel kernel = {
      .objects = {{"dst", Access::kWrite, {width, chunk_width}, output},
                  {"records", Access::kRead, {128}}},
      .parameters = {"record_count", "record_rows", "opaque_zero"},
      .constants = {{"GROUP_SIZE", group_size},
                    {"CHUNK", variant.chunk},
                    {"LANES", variant.lanes},
                    {"HEAD_ROWS", sizeof(RecordHead) / kRowBytes},
                    {"LEVEL_ROWS", sizeof(Level) / kRowBytes}},
      .group_size = group_size,
      .functions = kCommon + OutputMacros(width, chunk_width, output.has_value()),
      .body = Body(variant, width),
  };
  if (fills || !IsScaled(pass)) kernel.functions += "#define ENTRY_STEP(row) 0u\n";
  if (!fills) AddSource(pass, variant, input, kernel);
  if (variant.kind == Variant::Kind::kTiles) AddTile(variant, width, kernel);
  return kernel;
}

}  // namespace weft::internal::raster
