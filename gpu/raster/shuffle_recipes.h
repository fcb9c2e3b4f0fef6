// What a tile of the kShuffle kernel reads and writes. Tiles share a recipe if they start at the
// same places within the sources' vectors and within a word of the output.

#ifndef WEFT_GPU_RASTER_SHUFFLE_RECIPES_H_
#define WEFT_GPU_RASTER_SHUFFLE_RECIPES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "weft/gpu/raster/kernels.h"
#include "weft/gpu/raster/shuffle_tiles.h"

namespace weft::internal::raster {

struct Recipe {
  // For the tile at `origin`, whose places it has.
  Recipe(std::span<const Move> first_tile, const TileOrigin& origin, int source_size);

  TileOrigin origin;
  std::vector<Move> moves;
  std::vector<uint32_t> vectors;   // Indices into the sources, each under two bits for its stream.
  std::vector<uint32_t> elements;  // Each move's place among the vectors' lanes, unless it fills.
};

// In the kernel's table, a recipe starts with a vector for each turn of each item. Then, for each
// store of each item, come the index of a word of the output and the picks of its elements. Last
// come the count of the elements that fill no word, and the index and the pick of each.
//
// A pick is an element's place in the group's memory, under 16 bits for the index of its scale. If
// there is at most one scale, two picks share a word.
class RecipeEncoder {
 public:
  RecipeEncoder(const Pass& pass, const Variant& variant, const Recipe& usual);

  // Scatters the vectors over the banks of a group's memory, as best suits the usual recipe.
  uint32_t twist() const { return twist_; }
  // Any fill is put in the last of these.
  uint32_t vector_count() const { return variant_.turns * variant_.group_size; }

  void Append(const Recipe& recipe, std::vector<uint32_t>& table) const;

 private:
  uint32_t Pick(const Recipe& recipe, size_t move) const;
  int CountBankTurns(const Recipe& recipe) const;

  const Variant variant_;
  const uint32_t packed_;
  const size_t picks_per_word_;
  uint32_t twist_ = 0;
};

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_SHUFFLE_RECIPES_H_
