// Moves small cells a vector of the output at a time, whatever their elements' order.

#ifndef WEFT_FORMATS_RASTER_CPU_SHUFFLE_H_
#define WEFT_FORMATS_RASTER_CPU_SHUFFLE_H_

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "weft/formats/raster/cells.h"
#include "weft/formats/raster/shuffle_kernels.h"
#include "weft/formats/raster/tiles.h"

namespace weft::internal::raster {

// A *period* is a few cells that about fill whole vectors, and each of those has a recipe. A tile
// is some rows of periods, and is made one recipe at a time. A row has no tail, because its last
// period overlaps the one before.
class Shuffler {
 public:
  // Nothing unless it would be quicker than copying each run of elements.
  static std::optional<Shuffler> For(std::span<const Region> regions, int element_size,
                                     const ShuffleKernels& kernels);
  // With the widest kernels that suit.
  static std::optional<Shuffler> For(std::span<const Region> regions, int element_size);

  // The pointers are to element 0 of the inputs and of the output. `after` is as for Mover, and is
  // about the first input.
  void Run(std::span<const std::byte* const> inputs, std::byte* output, Index after = {}) const;

 private:
  struct Period;

  Shuffler(const Cells& cells, const Period& period, int element_size,
           const ShuffleKernels& kernels, std::vector<VectorRecipe> recipes);

  std::vector<VectorRecipe> recipes_;
  const ShuffleKernels::Table* kernels_;
  std::array<int, Cells::kMaxStreams> inputs_ = {};
  std::vector<TiledLoop<ShuffleSteps>> loops_;
  ShuffleTile tile_;
};

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_SHUFFLE_H_
