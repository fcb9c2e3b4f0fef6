#include "weft/gpu/raster/shuffle_recipes.h"

#include <algorithm>
#include <array>

#include "weft/formats/shapes/sizes.h"

namespace weft::internal::raster {
namespace {

constexpr uint32_t kBanks = 32;

}  // namespace

Recipe::Recipe(std::span<const Move> first_tile, const TileOrigin& origin, int source_size)
    : origin(origin) {
  const int64_t lanes = kRowBytes / source_size;
  const auto vector_of = [lanes](const Move& move) {
    return static_cast<uint32_t>(move.stream) << 30 | static_cast<uint32_t>(move.at.src / lanes);
  };
  for (const auto& [stream, at] : first_tile) {
    const Index shift = origin[std::max(stream, 0)];
    moves.push_back({stream, at + Index{shift.src, shift.dst}});
    if (stream != Cells::kFill) vectors.push_back(vector_of(moves.back()));
  }
  std::ranges::sort(vectors);
  vectors.erase(std::ranges::unique(vectors).begin(), vectors.end());
  for (const Move& move : moves) {
    const auto vector = std::ranges::lower_bound(vectors, vector_of(move)) - vectors.begin();
    elements.push_back(vector * lanes + move.at.src % lanes);
  }
}

RecipeEncoder::RecipeEncoder(const Pass& pass, const Variant& variant, const Recipe& usual)
    : variant_(variant),
      packed_(PackedElementsOf(pass, variant)),
      picks_per_word_(HasManyScales(pass) ? 1 : 2) {
  std::array<int, kBanks> turns;
  for (twist_ = 0; twist_ < kBanks; ++twist_) turns[twist_] = CountBankTurns(usual);
  twist_ = std::ranges::min_element(turns) - turns.begin();
}

void RecipeEncoder::Append(const Recipe& recipe, std::vector<uint32_t>& table) const {
  table.insert(table.end(), recipe.vectors.begin(), recipe.vectors.end());
  table.resize(table.size() + vector_count() - recipe.vectors.size(), recipe.vectors.back());

  const std::vector<Move>& moves = recipe.moves;
  const size_t chunk = variant_.chunk, group = variant_.group_size;
  const size_t fields = 1 + DivideUp(chunk, picks_per_word_);
  std::vector<uint32_t> stores(variant_.stores * fields * group), parts;
  const auto store = [&](size_t index) {
    return &stores[index / group * fields * group + index % group];
  };
  const auto starts_word = [&](size_t i) {
    return moves[i].at.dst % variant_.chunk == 0 && i + chunk <= moves.size() &&
           moves[i + chunk - 1].at.dst == moves[i].at.dst + variant_.chunk - 1;
  };
  size_t count = 0;
  for (size_t i = 0; i < moves.size();) {
    const uint32_t to = moves[i].at.dst;
    if (!starts_word(i)) {
      parts.insert(parts.end(), {to, Pick(recipe, i++)});
      continue;
    }
    uint32_t* const own = store(count++);
    own[0] = to / chunk;
    for (size_t k = 0; k < chunk; ++k)
      own[(1 + k / picks_per_word_) * group] |= Pick(recipe, i++) << (k % picks_per_word_ * 16);
  }
  for (; count < variant_.stores * group; ++count) *store(count) = UINT32_MAX;  // No store.
  table.insert(table.end(), stores.begin(), stores.end());
  table.push_back(parts.size() / 2);
  table.insert(table.end(), parts.begin(), parts.end());
}

// The slot is as in the kernel's KEEP.
uint32_t RecipeEncoder::Pick(const Recipe& recipe, size_t move) const {
  const bool fills = recipe.moves[move].stream == Cells::kFill;
  const uint32_t lanes = 4 * variant_.woven;  // The words that keep a vector.
  const uint32_t element = fills ? (vector_count() - 1) * lanes * packed_ : recipe.elements[move];
  const uint32_t vector = element / packed_ / lanes, lane = element / packed_ % lanes;
  const uint32_t scatter = (vector / kBanks * twist_ ^ lane * kBanks / lanes) % kBanks;
  const uint32_t slot = lane * vector_count() + (vector ^ scatter);
  const uint32_t scale = picks_per_word_ == 1 ? recipe.moves[move].at.table : 0;
  return (slot * packed_ + element % packed_) | scale << 16;
}

// Items that run together take turns where they read different words of one bank.
int RecipeEncoder::CountBankTurns(const Recipe& recipe) const {
  constexpr size_t kSamples = 8;
  const size_t span = kBanks * variant_.chunk, count = recipe.moves.size();
  int total = 0;
  for (size_t first = 0; first + span <= count;
       first += span * DivideUp(count, kSamples * span) + 1) {
    std::array<uint32_t, kBanks> slots;
    for (size_t item = 0; item < kBanks; ++item)
      slots[item] = (Pick(recipe, first + item * variant_.chunk) & 0xffff) / packed_;
    std::ranges::sort(slots);
    std::array<int, kBanks> turns = {};
    for (size_t item = 0; item < kBanks; ++item)
      turns[slots[item] % kBanks] += item == 0 || slots[item] != slots[item - 1];
    total += std::ranges::max(turns);
  }
  return total;
}

}  // namespace weft::internal::raster
