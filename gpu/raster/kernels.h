// The kernels that move a pass's regions, and the records that tell them what to move.
//
// A kernel is compiled for a kind of access, never for a shape: sizes and strides come from a table
// with one record per region, so one launch serves any number of regions. kShuffle has another kind
// of table, and shuffle_kernel.h has its parameters.

#ifndef WEFT_GPU_RASTER_KERNELS_H_
#define WEFT_GPU_RASTER_KERNELS_H_

#include <compare>
#include <cstdint>

#include "weft/formats/raster/plan.h"
#include "weft/gpu/kernel/kernel.h"

namespace weft::internal::raster {

// With the pass's types, this decides a kernel's text.
struct Variant {
  enum class Kind {
    kFill,
    // A run is as much of a region as is contiguous in the output. Each item writes one aligned
    // chunk of a run, which it reads as a vector where it can and by elements where it cannot.
    kRuns,
    // Each group reads a tile along the source's rows, and writes it along the output's.
    kTiles,
    // As kTiles, where everything is aligned: each item turns a square of vectors in its registers.
    kSquares,
    // Each group reads vectors into its memory, and picks words from them: see shuffles.h.
    kShuffle,
  };

  Kind kind = Kind::kRuns;
  int group_size = 0;
  int chunk = 1;  // Elements that an item writes at once: a whole number of words.

  // kRuns: each item takes this many neighbours in the source, such as a pixel's channels, to as
  // many runs.
  int planes = 1;

  // kRuns: how many inputs are bound. A record says which it reads.
  int sources = 1;

  // kRuns, for large regions: the chunks that an item reads before it writes any, and the numbers
  // of levels, so that their loops unroll. With 0 inner levels, each record gives its own.
  int turns = 1;
  int outer_levels = 0;
  int inner_levels = 0;

  // kShuffle: the tiles of a group, and the words of each that an item writes. An item reads
  // `turns` vectors of each, from any of `sources` inputs.
  int tiles = 0;
  int stores = 0;
  int woven = 1;  // The tiles that share each word of the group's memory.

  // kFill and kRuns: see TexelRegion.
  int lanes = 4;

  // kTiles and kSquares: the tile's extents, and whether the output's rows may start within a
  // chunk.
  int tile_across = 0;
  int tile_along = 0;
  bool ragged = false;

  friend auto operator<=>(const Variant&, const Variant&) = default;
};

// Exact division of numbers below 2^31, as a multiplication.
struct Divisor {
  uint32_t magic = 0;
  uint32_t shift = 0;
};

// The kernels read the next two as rows of four words. Indices are in elements, modulo 2^32.

struct RecordHead {
  uint32_t first_group = 0;   // Within a round. Records are in this order.
  uint32_t outer_levels = 0;  // They find a run or a plane of tiles, and come first.
  uint32_t inner_levels = 0;  // They find an element within a run.
  uint32_t chunks = 0;        // In all the runs of one plane.

  uint32_t src = 0;  // For a fill, the value's low word.
  uint32_t dst = 0;
  uint32_t table = 0;   // For a fill, the value's high word.
  uint32_t length = 0;  // Of a run, or of the loop that tiles are written along.

  Divisor by_pieces;
  uint32_t pieces = 0;      // Chunks or tiles in that length.
  uint32_t vector_row = 0;  // The innermost loop's size if it is worth reading as vectors, or 0.

  // The steps of the loop that is contiguous in the source, then of the one that tiles go along.
  uint32_t across_dst = 0;
  uint32_t across_table = 0;
  uint32_t along_src = 0;
  uint32_t along_table = 0;

  Divisor by_tiles_across;
  uint32_t tiles_across = 0;
  uint32_t across_size = 0;

  uint32_t groups_per_round = 0;
  uint32_t source = 0;
  uint32_t spare = 0;  // The value of spare lanes.
  uint32_t unused = 0;
};

// One loop, innermost first. A count n adds n times the steps, and n divided by the loop's size is
// the next level's count. Each level's steps undo the one before, so no remainder is needed.
struct Level {
  Divisor by_size;
  uint32_t src = 0;
  uint32_t dst = 0;

  uint32_t table = 0;
  uint32_t unused[3] = {};
};

inline constexpr int kRowBytes = 16;

inline bool HasManyScales(const Pass& pass) {
  return IsScaled(pass) && pass.conversion->scale.size() > 1;
}

// How many neighbours in a source share each word of a kShuffle group's memory.
inline int PackedElementsOf(const Pass& pass, const Variant& variant) {
  return 4 / ElementSize(pass.source_type) / variant.woven;
}

// Its objects are the output, the records, then (unless it fills) the inputs and (if the pass is
// scaled) pairs of scale and bias. Its parameters are the number of records, the rows in each, the
// groups in a round with their Divisor, and 0. A launch is rounds in which every record has its
// turn.
Kernel MakeKernel(const Pass& pass, const Variant& variant,
                  const std::optional<TextureFormat>& input,
                  const std::optional<TextureFormat>& output);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_KERNELS_H_
