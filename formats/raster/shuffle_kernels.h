// The CPU's inner loops that pick each vector of the output from a few vectors of the sources.

#ifndef WEFT_FORMATS_RASTER_SHUFFLE_KERNELS_H_
#define WEFT_FORMATS_RASTER_SHUFFLE_KERNELS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "weft/formats/raster/cells.h"
#include "weft/formats/raster/tiles.h"

namespace weft::internal::raster {

// How to make one vector. Its offsets and sizes are in bytes.
struct VectorRecipe {
  static constexpr int kMaxWindows = 8;
  static constexpr uint8_t kUnused = 0x80;

  struct Window {
    int stream = 0;
    int size = 0;  // How much may be read.
    int64_t src = 0;
    std::array<uint8_t, kCacheLine> picks;  // For each byte of the output.
  };

  int64_t dst = 0;
  int size = 0;
  int window_count = 0;
  std::array<uint8_t, kCacheLine> fill = {};  // 0 where a window gives the byte.
  std::array<Window, kMaxWindows> windows;
};

// Offsets in bytes, in each stream and in the output.
struct ShuffleSteps {
  friend ShuffleSteps operator+(ShuffleSteps a, const ShuffleSteps& b) {
    for (size_t i = 0; i < a.src.size(); ++i) a.src[i] += b.src[i];
    a.dst += b.dst;
    return a;
  }
  friend ShuffleSteps operator*(ShuffleSteps steps, int64_t count) {
    for (int64_t& each : steps.src) each *= count;
    steps.dst *= count;
    return steps;
  }

  std::array<int64_t, Cells::kMaxStreams> src = {};
  int64_t dst = 0;
};

// Places that are evenly spaced, except that the last may overlap the one before.
struct ShuffleLine {
  int64_t count = 1;
  ShuffleSteps to_next;
  ShuffleSteps to_last;  // From the first.
};

// The places at which to follow a recipe.
struct ShuffleTile {
  ShuffleLine outer, inner;
};

struct ShufflePlace {
  std::array<const std::byte*, Cells::kMaxStreams> src;
  std::byte* dst;
};

struct ShuffleKernels {
  // Prefetches the tile that is `ahead` further on.
  using Kernel = void (*)(const VectorRecipe& recipe, const ShuffleTile& tile,
                          const ShufflePlace& first, const ShuffleSteps& ahead);
  using Table = std::array<Kernel, VectorRecipe::kMaxWindows + 1>;  // By the number of windows.

  // These have vectors of 16 bytes, which they read and write whole.
  static const ShuffleKernels& Narrow();
  // Those, unless the machine has wider ones that it can read and write in part.
  static const ShuffleKernels& Widest();

  int width;
  bool has_masks;
  Table simple;  // For one stream, and whole windows.
  Table general;
};

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_SHUFFLE_KERNELS_H_
