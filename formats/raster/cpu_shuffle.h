// Moves small cells a vector of the output at a time, whatever their elements' order.

#ifndef WEFT_FORMATS_RASTER_CPU_SHUFFLE_H_
#define WEFT_FORMATS_RASTER_CPU_SHUFFLE_H_

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "weft/formats/raster/cells.h"
#include "weft/formats/raster/cpu_kernels.h"

namespace weft::internal::raster {

// Less than this does not repay the planning.
inline constexpr int64_t kLeastShuffledBytes = 2048;

// A *period* is a few cells that fill whole vectors. Each of its vectors is picked from a few
// vectors of the source, which lie within what the period reads. So no row has a tail: its last
// period overlaps the one before.
class Shuffler {
 public:
  // Nothing unless it would be quicker than copying each run of elements.
  static std::optional<Shuffler> For(std::span<const Region> regions, int element_size);

  // The pointers are to element 0 of the inputs and of the output.
  void Run(std::span<const std::byte* const> inputs, std::byte* output) const;

 private:
  struct Repeat {
    int64_t size = 1;
    ShuffleSteps stride;  // In bytes.
  };

  void RunOuter(size_t depth, const ShufflePlace& at) const;
  void RunRow(const ShufflePlace& at) const;
  void PrefetchLaterRow(const ShufflePlace& at) const;

  std::array<int, Cells::kMaxStreams> inputs_ = {};
  std::vector<VectorRecipe> recipes_;
  std::array<ShuffleKernel, VectorRecipe::kMaxWindows + 1> kernels_ = {};
  std::vector<Repeat> outer_;
  Repeat along_;        // The loop that periods follow each other along, in its own steps.
  int64_t period_ = 1;  // In those steps.
  int64_t band_ = 1;    // The periods that are made together, one recipe after another.
  // If a step is small, this makes all but the end of a row in one pass. Each of its vectors spills
  // into the next.
  VectorRecipe lone_recipe_;
  int64_t lone_steps_ = 0;
};

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_SHUFFLE_H_
