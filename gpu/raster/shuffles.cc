#include "weft/gpu/raster/shuffles.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "weft/formats/raster/region.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/gpu/raster/shuffle_recipes.h"

namespace weft::internal::raster {
namespace {

// These were the fastest on an H200. A tile grows from the least size while its runs are short.
constexpr int64_t kLeastTileBytes = 4096;
constexpr int64_t kGroupBytes = 16384;             // All that GL promises.
constexpr int64_t kLongEnoughRuns[] = {512, 192};  // In bytes, for each doubling.
constexpr int kShuffleGroup = 256;

constexpr size_t kMostRecipes = 64;

int WidestOf(const Pass& pass) {
  return std::max(ElementSize(pass.source_type), ElementSize(pass.type));
}

// For each tile, a number that it shares with those that can have its recipe. They count from 0.
std::vector<size_t> NumberAlignments(std::span<const TileOrigin> origins, int lanes, int chunk) {
  std::map<int64_t, size_t> numbers;
  std::vector<size_t> of_tiles;
  for (const TileOrigin& origin : origins) {
    int64_t alignment = origin[0].dst % chunk;
    for (const Index& at : origin) alignment = alignment * lanes + (at.src & (lanes - 1));
    of_tiles.push_back(numbers.try_emplace(alignment, numbers.size()).first->second);
  }
  return of_tiles;
}

// The tiles of each group, which all have one recipe. A recipe's last group may repeat a tile.
std::vector<size_t> DealTiles(std::span<const size_t> recipe_of, size_t per_group) {
  std::vector<size_t> order;
  std::array<size_t, kMostRecipes> next_place = {};
  for (size_t tile = 0; tile < recipe_of.size(); ++tile) {
    size_t& place = next_place[recipe_of[tile]];
    if (place % per_group == 0) {
      place = order.size();
      order.resize(place + per_group, tile);
    }
    order[place++] = tile;
  }
  return order;
}

class ShufflePlan {
 public:
  // Nothing if a tile reads more than `most_vectors`, or if the tiles need too many recipes.
  static std::optional<Batch> Make(const Pass& pass, const Cells& cells, const TileShape& shape,
                                   size_t most_vectors, int woven, const Target& target) {
    ShufflePlan plan(pass, cells, shape);
    if (std::ranges::max(plan.recipe_of_) >= kMostRecipes) return std::nullopt;
    const std::vector<Move> moves = MovesIn(cells, shape.extents);
    size_t vectors = 0;
    for (size_t tile = 0; tile < plan.origins_.size(); ++tile) {
      if (plan.recipe_of_[tile] < plan.recipes_.size()) continue;
      const Recipe& recipe =
          plan.recipes_.emplace_back(moves, plan.origins_[tile], ElementSize(pass.source_type));
      vectors = std::max(vectors, recipe.vectors.size() + plan.fills_);
      if (vectors > most_vectors) return std::nullopt;
    }
    const int group = std::min<int>(
        target.group_size, most_vectors > 2 * kShuffleGroup ? 2 * kShuffleGroup : kShuffleGroup);
    const int turns = DivideUp(vectors, group);
    return plan.Write(
        {.kind = Variant::Kind::kShuffle,
         .group_size = group,
         .chunk = plan.chunk_,
         .sources = cells.streams.size() > 1 ? Cells::kMaxStreams : 1,
         .turns = turns,
         .tiles = std::max(woven, turns * group * kRowBytes <= kLeastTileBytes ? 2 : 1),
         .stores = static_cast<int>(DivideUp(moves.size(), group * plan.chunk_)),
         .woven = woven});
  }

  static size_t CountRecipes(const Pass& pass, const Cells& cells, const TileShape& shape) {
    return std::ranges::max(ShufflePlan(pass, cells, shape).recipe_of_) + 1;
  }

 private:
  ShufflePlan(const Pass& pass, const Cells& cells, const TileShape& shape)
      : pass_(pass),
        cells_(cells),
        origins_(TileOrigins(cells, shape)),
        recipe_of_(NumberAlignments(origins_, lanes_, chunk_)) {}

  // The table starts with a row for each tile of each group: its distance from its recipe's tile in
  // words of the output, its first scale, its recipe's place, and its distance in vectors of each
  // source. The recipes follow.
  Batch Write(const Variant& variant) const {
    const RecipeEncoder encoder(pass_, variant, recipes_[0]);
    const std::vector<size_t> order = DealTiles(recipe_of_, variant.tiles);
    const size_t row_words = variant.sources > 1 ? 8 : 4;
    std::vector<uint32_t> table(order.size() * row_words), places;
    for (const Recipe& recipe : recipes_) {
      constexpr size_t kLineWords = 32;
      table.resize(places.emplace_back(DivideUp(table.size(), kLineWords) * kLineWords));
      encoder.Append(recipe, table);
    }
    for (uint32_t* row = table.data(); const size_t tile : order) {
      const TileOrigin &origin = origins_[tile], &first = recipes_[recipe_of_[tile]].origin;
      row[0] = (origin[0].dst - first[0].dst) / chunk_;
      row[1] = origin[0].table;
      row[2] = places[recipe_of_[tile]];
      for (int k = 0; k < variant.sources; ++k)
        row[3 + k] = (origin[k].src - first[k].src) / lanes_;
      row += row_words;
    }

    Batch batch = {variant};
    for (const Cells::Stream& stream : cells_.streams) batch.inputs.push_back(stream.input);
    batch.inputs.resize(variant.sources, batch.inputs[0]);
    const auto bytes = std::as_bytes(std::span(table));
    batch.records.assign(bytes.begin(), bytes.end());
    batch.launch.groups = order.size() / variant.tiles;
    batch.launch.parameters = {places.size() == 1 ? places[0] : 0, encoder.vector_count() - fills_,
                               static_cast<uint32_t>(cells_.fill), encoder.twist(), 0};
    return batch;
  }

  const Pass& pass_;
  const Cells& cells_;
  const int lanes_ = ElementsFilling(kRowBytes, pass_.source_type);
  const int chunk_ = ElementsFilling(4, pass_.type);
  const bool fills_ = std::ranges::count(cells_.members, Cells::kFill, &Cells::Member::stream) > 0;
  const std::vector<TileOrigin> origins_;
  const std::vector<size_t> recipe_of_;
  std::vector<Recipe> recipes_;
};

// Woven tiles take fewer picks, but they are smaller. That costs more than it saves if their runs
// are short, and either start at odd places or are shorter still in the source.
int CountWovenTiles(const Pass& pass, const Cells& cells, int64_t least_bytes) {
  constexpr int64_t kShortRunBytes = 128;
  constexpr size_t kManyRecipes = 4;
  const int woven = 4 / ElementSize(pass.source_type);
  const int64_t bytes = kGroupBytes / woven;
  if (woven == 1 || bytes < least_bytes) return 1;
  const TileShape shape = ChooseTileShape(pass, cells, bytes / WidestOf(pass));
  if (shape.run_bytes > kShortRunBytes) return woven;
  const bool widens = ElementSize(pass.type) > ElementSize(pass.source_type);
  return widens || ShufflePlan::CountRecipes(pass, cells, shape) >= kManyRecipes ? 1 : woven;
}

std::optional<Batch> AsShuffle(const Pass& pass, std::span<const Region> regions,
                               const Target& target) {
  // A fill is never converted, but whatever the kernel picks is.
  if (pass.conversion && std::ranges::any_of(regions, &Region::is_fill)) return std::nullopt;
  const std::optional<Cells> cells = AsCells(regions);
  if (!cells || (cells->streams.size() > 1 && target.sources < Cells::kMaxStreams))
    return std::nullopt;
  const int64_t widest = WidestOf(pass), least = cells->volume();
  int64_t bytes =
      std::max<int64_t>(kLeastTileBytes, std::bit_ceil<uint64_t>((least + least / 4) * widest));
  if (bytes > kGroupBytes) return std::nullopt;
  const int woven = CountWovenTiles(pass, *cells, bytes);
  const int64_t most_bytes = kGroupBytes / woven;
  for (const int64_t enough : kLongEnoughRuns) {
    if (bytes < most_bytes && ChooseTileShape(pass, *cells, bytes / widest).run_bytes < enough)
      bytes *= 2;
  }
  // Vectors hold more than the tile reads, so it may have to shrink.
  for (int64_t elements = bytes / widest; elements >= std::max(least, bytes / widest / 16);
       elements -= DivideUp(elements, 16)) {
    const TileShape shape = ChooseTileShape(pass, *cells, elements);
    if (auto batch = ShufflePlan::Make(pass, *cells, shape, bytes / kRowBytes, woven, target))
      return batch;
  }
  return std::nullopt;
}

// Whether another kernel moves it in whole vectors, or at least in words that stay in their order.
bool HasPlainWay(const Pass& pass, const Region& region, const Target& target) {
  const Record record = MakeRecord(pass, region, target);
  if (record.variant.kind != Variant::Kind::kRuns)
    return record.variant.kind == Variant::Kind::kSquares;
  const bool is_long_row_of_words = ElementSize(pass.source_type) == 4 &&
                                    record.head.inner_levels == 1 && record.head.length >= 64 &&
                                    region.across + 1 == std::ssize(region.loops);
  return is_long_row_of_words || record.head.vector_row * ElementSize(pass.type) >= 32;
}

// Moves to the front, after the first region, those that share its rows of the output.
std::span<const Region> GatherBesideFirst(std::vector<Region>& regions) {
  constexpr int64_t kMostInCell = kLeastTileBytes * 3 / 4;
  const auto shares_rows = [&](const Region& region) {
    const std::optional<Cells> cells = AsCells(std::array{regions[0], region});
    return cells && cells->volume() <= kMostInCell;
  };
  return {regions.begin(), std::partition(regions.begin() + 1, regions.end(), shares_rows)};
}

}  // namespace

std::vector<Batch> TakeShuffles(const Pass& pass, const Target& target,
                                std::vector<Region>& regions) {
  constexpr size_t kMostRegions = 64, kMostScales = 1 << 16;
  if (WidestOf(pass) > 4 || target.group_size < 32 || regions.size() > kMostRegions ||
      (IsScaled(pass) && pass.conversion->scale.size() > kMostScales)) {
    return {};
  }
  std::vector<Batch> batches;
  std::vector<Region> left;
  const auto read = [](const Region& region) { return region.is_fill() ? 0 : region.volume(); };
  while (!regions.empty()) {
    std::ranges::iter_swap(regions.begin(), std::ranges::max_element(regions, {}, read));
    const std::span<const Region> together = GatherBesideFirst(regions);
    int64_t bytes = 0;
    for (const Region& region : together) bytes += region.volume() * ElementSize(pass.type);
    const auto is_plain = [&](const Region& region) { return HasPlainWay(pass, region, target); };
    // Moved one by one, narrow regions that lie side by side would each write parts of words.
    const bool share_words = together.size() > 1 && ElementSize(pass.type) < 4;
    std::optional<Batch> batch;
    if (bytes >= kLargeBytes && (share_words || !std::ranges::all_of(together, is_plain)))
      batch = AsShuffle(pass, together, target);
    if (batch) {
      batches.push_back(*std::move(batch));
    } else {
      left.insert(left.end(), together.begin(), together.end());
    }
    regions.erase(regions.begin(), regions.begin() + std::ssize(together));
  }
  std::ranges::sort(left, {}, [](const Region& region) { return region.offset.dst; });
  regions = std::move(left);
  return batches;
}

}  // namespace weft::internal::raster
