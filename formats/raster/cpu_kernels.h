// The CPU executor's inner loops, each built for several instruction sets. The best one that the
// machine has is chosen at run time.

#ifndef WEFT_FORMATS_RASTER_CPU_KERNELS_H_
#define WEFT_FORMATS_RASTER_CPU_KERNELS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "weft/formats/element_type.h"
#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

inline constexpr int kVectorBytes = 16;
inline constexpr int64_t kCacheLine = 64;

// Builds each vector of a contiguous row from the bytes of a few vectors of the source.
struct ByteShuffle {
  static constexpr int kMaxWindows = 4;
  static constexpr uint8_t kUnused = 0x80;

  int bytes = 0;          // Made by one step; the rest of the vector is overwritten by the next.
  int64_t advance = 0;    // Through the source, by one step.
  int64_t steps = 0;      // That keep whole vectors within the row, on both sides.
  int64_t row_bytes = 0;  // What the steps leave of these is moved one byte at a time.
  int windows = 0;
  std::array<int64_t, kMaxWindows> window_start;
  std::array<std::array<uint8_t, kVectorBytes>, kMaxWindows> picks;  // By window and output byte.
  std::array<int64_t, kVectorBytes> source;                          // By output byte.
};

// Two loops over items of `item` contiguous bytes. Strides are in bytes.
struct Block {
  int64_t item = 0;
  Loop rows;
  Loop columns;
  bool stream = false;  // The output is too large to stay in the cache, so stores may bypass it.
  ByteShuffle shuffle;
  std::array<const std::byte*, kMaxChannels> planes = {};  // For interleaving, if `src` is null.
};

using MoveKernel = void (*)(const Block& block, const std::byte* src, std::byte* dst);

// Any block, row by row.
MoveKernel CopyKernel(int64_t item);

// The next three turn rows that are neighbours in the source into columns that are neighbours in
// the output. Items have 1, 2, 4 or 8 bytes.

// There are 2 to kMaxChannels columns, and the output's rows are neighbours too.
MoveKernel InterleaveKernel(int64_t item, int64_t columns);
// The source's columns are `channels` items apart, from 2 to kMaxChannels and no fewer than the
// rows.
MoveKernel DeinterleaveKernel(int64_t item, int64_t channels);
// Both loops span a vector or more.
MoveKernel TransposeKernel(int64_t item);

// Makes each row with block.shuffle.
MoveKernel ShuffleKernel(int windows);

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
