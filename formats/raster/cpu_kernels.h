// The CPU executor's inner loops, each built for several instruction sets. The best one that the
// machine has is chosen at run time.

#ifndef WEFT_FORMATS_RASTER_CPU_KERNELS_H_
#define WEFT_FORMATS_RASTER_CPU_KERNELS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "weft/formats/element_type.h"
#include "weft/formats/raster/cells.h"

namespace weft::internal::raster {

inline constexpr int kVectorBytes = 16;
inline constexpr int64_t kCacheLine = 64;

// Two loops over items of `item` contiguous bytes. Strides are in bytes.
struct Block {
  int64_t item = 0;
  Loop rows;
  Loop columns;
  bool stream = false;  // The output is too large to stay in the cache, so stores may bypass it.
  std::array<const std::byte*, kMaxChannels> planes = {};  // For interleaving, if `src` is null.
};

using MoveKernel = void (*)(const Block& block, const std::byte* src, std::byte* dst);

// Any block, row by row.
MoveKernel CopyKernel(int64_t item);

// The next three turn rows that are neighbours in the source into columns that are neighbours in
// the output. For the first two, items have 1, 2, 4 or 8 bytes.

// There are 2 to kMaxChannels columns, and the output's rows are neighbours too.
MoveKernel InterleaveKernel(int64_t item, int64_t columns);
// The source's columns are `channels` items apart, from 2 to kMaxChannels and no fewer than the
// rows.
MoveKernel DeinterleaveKernel(int64_t item, int64_t channels);
// Items have up to kMaxTransposedItem bytes.
MoveKernel TransposeKernel(int64_t item);
inline constexpr int64_t kMaxTransposedItem = 2 * kCacheLine;

// How one vector of the output is picked from the bytes of a few vectors of the sources. Its
// offsets are in bytes.
struct VectorRecipe {
  static constexpr int kMaxWindows = 8;
  static constexpr uint8_t kUnused = 0x80;

  struct Window {
    int stream = 0;
    int64_t src = 0;
    std::array<uint8_t, kVectorBytes> picks;  // For each byte of the output.
  };

  int64_t dst = 0;
  std::array<uint8_t, kVectorBytes> fill = {};  // 0 where a window gives the byte.
  int window_count = 0;
  std::array<Window, kMaxWindows> windows;
};

struct ShuffleSteps {
  friend ShuffleSteps operator*(ShuffleSteps steps, int64_t count) {
    for (int64_t& each : steps.src) each *= count;
    steps.dst *= count;
    return steps;
  }

  std::array<int64_t, Cells::kMaxStreams> src = {};
  int64_t dst = 0;
};

struct ShufflePlace {
  ShufflePlace After(int64_t count, const ShuffleSteps& step) const {
    ShufflePlace place = {.dst = dst + count * step.dst};
    for (size_t i = 0; i < src.size(); ++i) place.src[i] = src[i] + count * step.src[i];
    return place;
  }

  std::array<const std::byte*, Cells::kMaxStreams> src;
  std::byte* dst;
};

// Follows the recipe at `count` places.
using ShuffleKernel = void (*)(const VectorRecipe& recipe, const ShufflePlace& first,
                               const ShuffleSteps& step, int64_t count);

// By the number of windows.
std::array<ShuffleKernel, VectorRecipe::kMaxWindows + 1> ShuffleKernels();

// As memcpy, for a target that this core will not read again, so that it need not be fetched first.
void CopyPastCache(const std::byte* src, std::byte* dst, int64_t bytes);

inline constexpr int64_t kMaxConvertRow = 4096;

// The terms of a conversion for one row: none, the same throughout, or one for each element.
struct RowTerms {
  const float* scale = nullptr;
  const float* bias = nullptr;
  bool per_element = false;
};

// Converts up to kMaxConvertRow neighbouring elements.
void ConvertRow(ElementType from, const std::byte* src, ElementType to, std::byte* dst,
                int64_t count, const RowTerms& terms);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_KERNELS_H_
