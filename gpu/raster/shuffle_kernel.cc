#include "weft/gpu/raster/shuffle_kernel.h"

#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "weft/gpu/raster/kernel_parts.h"

namespace weft::internal::raster {
namespace {

// In the text, ` counts the group's tiles, @ an item's turns or stores, and % the sources.

constexpr char kShuffleMacros[] = R"(
#define TILE(n, row) records_read128(SOURCES == 1u ? group_index * TILES + n : 2u * (group_index * TILES + n) + row)
#define TILE_WORDS (4u * TURNS * GROUP_SIZE)
#define FIELDS (1u + (CHUNK + PICKS - 1u) / PICKS)
#define SHIFTED(pick, n) (group_memory[((pick) & 0xffffu) / 4u + n * TILE_WORDS] >> ((pick) * 8u & (32u - 8u * SRC_BYTES)))
#define PICKED(pick, n, entry) CONVERT(make_uint2(SHIFTED(pick, n) & SRC_MASK, 0u), entry + ((pick) >> 16u))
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
$KEEP_EACH_VECTOR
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

constexpr char kKeepVector[] = R"(
{
  uint n = @u * GROUP_SIZE + local_index;
  uint slot = n ^ (n / 32u * twist & 31u);
  uint4 four = vectors[@u * TILES + `u];
  group_memory[slot + `u * TILE_WORDS] = @u + 1u == TURNS && n == fill_vector ? fill : four.x;
  group_memory[(slot ^ 8u) + `u * TILE_WORDS + TILE_WORDS / 4u] = four.y;
  group_memory[(slot ^ 16u) + `u * TILE_WORDS + TILE_WORDS / 2u] = four.z;
  group_memory[(slot ^ 24u) + `u * TILE_WORDS + TILE_WORDS / 4u * 3u] = four.w;
}
)";

constexpr char kStoreWords[] = R"(
if (fields[@u * FIELDS] != ~0u) {
  uint2 values[CHUNK];
  $STORE_EACH_WORD
}
)";

constexpr char kStoreWord[] = R"(
for (uint k = 0u; k < CHUNK; ++k) {
  uint pick = fields[@u * FIELDS + 1u + k / PICKS] >> (k % PICKS * 16u);
  values[k] = PICKED(pick, `u, tile`.y);
}
WRITE_CHUNK(tile`.x + fields[@u * FIELDS], make_uint4($JOINED));
)";

constexpr char kStorePart[] = R"(
uint2 value` = PICKED(pick, `u, tile`.y);
WRITE(tile`.x * CHUNK + target, value`);
)";

std::string ShuffleBody(const Variant& variant, int width) {
  const auto each_tile = [&](const std::string& text) { return Repeat(text, "`", variant.tiles); };
  const std::string read =
      absl::StrReplaceAll(kReadSource, {{"$READ_EACH_VECTOR", each_tile(kReadVector)}});
  const std::string store =
      absl::StrReplaceAll(kStoreWords, {{"$STORE_EACH_WORD", each_tile(kStoreWord)}});
  std::string body = absl::StrReplaceAll(
      kShuffle,
      {{"$FIND_EACH_TILE", each_tile(kFindOneTile)},
       {"$READ_EACH_TURN", Repeat(Repeat(read, "%", variant.sources), "@", variant.turns)},
       {"$KEEP_EACH_VECTOR", each_tile(Repeat(kKeepVector, "@", variant.turns))},
       {"$EACH_STORE", Repeat(store, "@", variant.stores)},
       {"$STORE_EACH_PART", each_tile(kStorePart)}});
  // GLSL has only letters for the lanes.
  return absl::StrReplaceAll(body, {{"$JOINED", JoinedWords(width, variant.chunk)},
                                    {".s0", ".x"},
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
                    {"SRC_BYTES", source_size},
                    {"SRC_MASK", ~0u >> (32 - 8 * source_size)}},
      .group_size = variant.group_size,
      .group_memory_words = 4 * variant.turns * variant.group_size * variant.tiles,
      .functions = OutputMacros(width, 32, /*is_texture=*/false) + kShuffleMacros,
      .body = ShuffleBody(variant, width),
  };
  AddSources({128}, variant.sources, std::nullopt, kernel);
  AddConversion(pass, kernel);
  return kernel;
}

}  // namespace weft::internal::raster
