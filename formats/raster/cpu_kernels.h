// The CPU executor's inner loops, each built for several instruction sets. The best one that the
// machine has is chosen at run time.

#ifndef WEFT_FORMATS_RASTER_CPU_KERNELS_H_
#define WEFT_FORMATS_RASTER_CPU_KERNELS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "weft/formats/element_type.h"
#include "weft/formats/raster/plan.h"
#include "weft/formats/raster/tiles.h"

namespace weft::internal::raster {

inline constexpr int kVectorBytes = 16;

inline int64_t OffsetInLine(const void* at) { return reinterpret_cast<uintptr_t>(at) % kCacheLine; }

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

// Items of three bytes are turned in lanes of four. The first table picks the bytes that spread
// four items over a vector, and the second packs them again.
alignas(kVectorBytes) inline constexpr uint8_t kSpreadTriples[] = {0, 1, 2, 2, 3, 4,  5,  5,
                                                                   6, 7, 8, 8, 9, 10, 11, 11};
alignas(kVectorBytes) inline constexpr uint8_t kPackTriples[] = {0,  1,  2,  4,  5, 6, 8, 9,
                                                                 10, 12, 13, 14, 0, 0, 0, 0};

// Offsets in bytes. Each row is contiguous in the output, and each column in the source.
struct TurnedTile {
  std::vector<int64_t> rows;     // In the output.
  std::vector<int64_t> columns;  // In the source.
};

// Prefetches the tile that is `ahead` further on.
using TurnKernel = void (*)(const TurnedTile& tile, const std::byte* src, std::byte* dst,
                            Index ahead);

// Items have up to 4 bytes, or 8. Each side of the tile has at least a vector of them, counting 3
// bytes as 4. With 3 bytes, it has twice that many rows.
TurnKernel TurnKernelFor(int64_t item, int64_t columns);

// As memcpy, for a target that this core will not read again, so that it need not be fetched first.
void CopyPastCache(const std::byte* src, std::byte* dst, int64_t bytes);

inline constexpr int64_t kMaxConvertRow = 4096;

// The terms of a conversion for one row: none, the same throughout, or one for each element.
struct RowTerms {
  const float* scale = nullptr;
  const float* bias = nullptr;
  bool per_element = false;
};

// Converts up to kMaxConvertRow neighbouring elements, and prefetches as many that are `ahead`
// bytes further on.
void ConvertRow(ElementType from, const std::byte* src, ElementType to, std::byte* dst,
                int64_t count, const RowTerms& terms, Index ahead = {});

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_KERNELS_H_
