#include "weft/gpu/raster/shuffle_kernel.h"

#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "weft/gpu/raster/kernel_parts.h"

namespace weft::internal::raster {
namespace {

// In the text, ` counts the group's tiles, @ an item's turns or stores, and % the sources.
//
// Where elements are narrower than a word of the group's memory, that word holds either the same
// element of WOVEN tiles, so that one pick serves them all, or PACKED neighbours in one tile.

constexpr char kShuffleMacros[] = R"(
#define TILE(n, row) records_read128(SOURCES == 1u ? group_index * TILES + n : 2u * (group_index * TILES + n) + row)
#define FIELDS (1u + (CHUNK + PICKS - 1u) / PICKS)
#define VECTORS (TURNS * GROUP_SIZE)
#define WORD(slot, n) group_memory[(slot) + n / WOVEN * (4u * WOVEN * VECTORS)]
#define KEEP(lane, n, value) WORD((slot ^ (lane) * 8u / WOVEN) + (lane) * VECTORS, n) = value
#define PICKED(pick, n) WORD(((pick) & 0xffffu) / PACKED, n)
#define VALUE(word, pick, n, entry) CONVERT(make_uint2(word >> ((n % WOVEN + (pick) % PACKED) * SRC_BITS) & SRC_MASK, 0u), entry + ((pick) >> 16u))
#define TRADE(type, a, b, bits, low) { type even = (a & low) | (b << bits & ~low); b = (a >> bits & low) | (b & ~low); a = even; }
)";

// Every read is under way before any is waited for.
constexpr char kShuffle[] = R"(
$FIND_EACH_TILE
uint at = only_recipe;
if (at == 0u) at = TILE(0u, 0u).z;
uint starts[TURNS];
for (uint turn = 0u; turn < TURNS; ++turn) {
  starts[turn] = records_read32(at + turn * GROUP_SIZE + local_index);
}
at += TURNS * GROUP_SIZE;
uint4 vectors[TURNS * TILES];
$READ_EACH_TURN
uint fields[STORES * FIELDS];
for (uint n = 0u; n < STORES * FIELDS; ++n) {
  fields[n] = records_read32(at + n * GROUP_SIZE + local_index);
}
at += STORES * FIELDS * GROUP_SIZE;
uint parts = CHUNK > 1u ? records_read32(at) : 0u;
$KEEP_EACH_TURN
group_barrier();

$EACH_STORE
for (uint n = local_index; n < parts; n += GROUP_SIZE) {
  uint target = records_read32(at + 1u + 2u * n);
  uint pick = records_read32(at + 2u + 2u * n);
  $STORE_EACH_PART
}
)";

constexpr char kFindOneTile[] = R"(
uint4 tile` = TILE(`u, 0u);
uint4 origin` = TILE(`u, 1u).wxyz;
origin`.x = tile`.w;
)";

constexpr char kReadSource[] = R"(
if (SOURCES == 1u || starts[@] >> 30u == %u) {
  $READ_EACH_VECTOR
}
)";

constexpr char kReadVector[] = R"(
vectors[@u * TILES + `u] = src%_read128(origin`.s% + (starts[@] & 0x3fffffffu));
)";

constexpr char kKeepTurn[] = R"(
{
  uint n = @u * GROUP_SIZE + local_index;
  uint slot = n ^ (n / 32u * twist & 31u);
  uint4 own[WOVEN];
  $KEEP_EACH_VECTOR
}
)";

constexpr char kKeepVector[] = R"(
if (`u % WOVEN == 0u) {
  for (uint k = 0u; k < WOVEN; ++k) {
    own[k] = vectors[@u * TILES + `u / WOVEN * WOVEN + k];
    if (@u + 1u == TURNS && n == fill_vector) own[k].x = fill;
  }
  $WEAVE
}
KEEP(`u % WOVEN, `u, own[`u % WOVEN].x);
KEEP(`u % WOVEN + WOVEN, `u, own[`u % WOVEN].y);
KEEP(`u % WOVEN + 2u * WOVEN, `u, own[`u % WOVEN].z);
KEEP(`u % WOVEN + 3u * WOVEN, `u, own[`u % WOVEN].w);
)";

constexpr char kStoreWords[] = R"(
if (fields[@u * FIELDS] != ~0u) {
  uint picks[CHUNK];
  uint words[CHUNK];
  for (uint k = 0u; k < CHUNK; ++k) {
    picks[k] = fields[@u * FIELDS + 1u + k / PICKS] >> (k % PICKS * 16u);
  }
  $STORE_EACH_WORD
}
)";

constexpr char kStoreWord[] = R"(
if (`u % WOVEN == 0u) {
  for (uint k = 0u; k < CHUNK; ++k) words[k] = PICKED(picks[k], `u);
  $UNWEAVE
}
dst_write32(tile`.x + fields[@u * FIELDS], words[`u % WOVEN]);
)";

constexpr char kStoreElements[] = R"(
{
  uint2 values[CHUNK];
  for (uint k = 0u; k < CHUNK; ++k) {
    if (`u % WOVEN == 0u) words[k] = PICKED(picks[k], `u);
    values[k] = VALUE(words[k], picks[k], `u, tile`.y);
  }
  WRITE_CHUNK(tile`.x + fields[@u * FIELDS], make_uint4($JOINED));
}
)";

constexpr char kStorePart[] = R"(
uint2 value` = VALUE(PICKED(pick, `u), pick, `u, tile`.y);
WRITE(tile`.x * CHUNK + target, value`);
)";

// Transposes the square of elements that has `woven` words of an array for its rows. That both
// weaves tiles together and parts them.
std::string Transposition(int woven, const char* type, const char* array) {
  std::string text;
  for (int apart = woven / 2; apart > 0; apart /= 2) {
    const int bits = 32 * apart / woven;
    for (int row = 0; row < woven; ++row) {
      if ((row & apart) != 0) continue;
      absl::SubstituteAndAppend(&text, "TRADE($0, $1[$2], $1[$3], $4u, $5)\n", type, array, row,
                                row + apart, bits, bits == 16 ? "0xffffu" : "0xff00ffu");
    }
  }
  return text;
}

std::string ShuffleBody(const Pass& pass, const Variant& variant) {
  const auto each_tile = [&](const std::string& text) { return Repeat(text, "`", variant.tiles); };
  const std::string read =
      absl::StrReplaceAll(kReadSource, {{"$READ_EACH_VECTOR", each_tile(kReadVector)}});
  const std::string keep =
      absl::StrReplaceAll(kKeepTurn, {{"$KEEP_EACH_VECTOR", each_tile(kKeepVector)}});
  const bool keeps_words = !pass.conversion && PackedElementsOf(pass, variant) == 1;
  const std::string store = absl::StrReplaceAll(
      kStoreWords, {{"$STORE_EACH_WORD", each_tile(keeps_words ? kStoreWord : kStoreElements)}});
  std::string body = absl::StrReplaceAll(
      kShuffle,
      {{"$FIND_EACH_TILE", each_tile(kFindOneTile)},
       {"$READ_EACH_TURN", Repeat(Repeat(read, "%", variant.sources), "@", variant.turns)},
       {"$KEEP_EACH_TURN", Repeat(keep, "@", variant.turns)},
       {"$EACH_STORE", Repeat(store, "@", variant.stores)},
       {"$STORE_EACH_PART", each_tile(kStorePart)}});
  return absl::StrReplaceAll(body,
                             {{"$JOINED", JoinedWords(8 * ElementSize(pass.type), variant.chunk)},
                              {"$WEAVE", Transposition(variant.woven, "uint4", "own")},
                              {"$UNWEAVE", Transposition(variant.woven, "uint", "words")},
                              {".s0", ".x"},  // GLSL has only letters for the lanes.
                              {".s1", ".y"},
                              {".s2", ".z"},
                              {".s3", ".w"}});
}

}  // namespace

Kernel MakeShuffleKernel(const Pass& pass, const Variant& variant) {
  const int width = 8 * ElementSize(pass.type), source_size = ElementSize(pass.source_type);
  Kernel kernel = {
      .objects = {{"dst", Access::kWrite, {width, 32}}, {"records", Access::kRead, {32, 128}}},
      .parameters = {"only_recipe", "fill_vector", "fill", "twist", "opaque_zero"},
      .constants = {{"GROUP_SIZE", variant.group_size},
                    {"CHUNK", variant.chunk},
                    {"SOURCES", variant.sources},
                    {"TURNS", variant.turns},
                    {"TILES", variant.tiles},
                    {"STORES", variant.stores},
                    {"PICKS", HasManyScales(pass) ? 1 : 2},
                    {"WOVEN", variant.woven},
                    {"PACKED", PackedElementsOf(pass, variant)},
                    {"SRC_BITS", 8 * source_size},
                    {"SRC_MASK", ~0u >> (32 - 8 * source_size)}},
      .group_size = variant.group_size,
      .group_memory_words = 4 * variant.turns * variant.group_size * variant.tiles,
      .functions = OutputMacros(width, 32, /*is_texture=*/false) + kShuffleMacros,
      .body = ShuffleBody(pass, variant),
  };
  AddSources({128}, variant.sources, std::nullopt, kernel);
  AddConversion(pass, kernel);
  return kernel;
}

}  // namespace weft::internal::raster
