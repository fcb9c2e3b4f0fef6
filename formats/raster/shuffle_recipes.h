// Works out which bytes of the sources each vector of the output is picked from.

#ifndef WEFT_FORMATS_RASTER_SHUFFLE_RECIPES_H_
#define WEFT_FORMATS_RASTER_SHUFFLE_RECIPES_H_

#include <cstdint>
#include <span>
#include <vector>

#include "weft/formats/raster/cells.h"
#include "weft/formats/raster/shuffle_kernels.h"

namespace weft::internal::raster {

// For moves in the order of the output. Every window lies within what they read. Empty if some
// vector cannot be made, or if copying each run of elements would be quicker.
std::vector<VectorRecipe> RecipesFor(std::span<const Move> moves, int element_size, uint64_t fill,
                                     const ShuffleKernels& kernels);

// The loads and stores that it takes to follow them once.
int64_t CostOf(std::span<const VectorRecipe> recipes);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_SHUFFLE_RECIPES_H_
