// Plans launches of the kShuffle kernel, which moves any pattern in long runs on both sides.
//
// The host cuts the pattern into tiles of one shape, and writes a *recipe*: which vectors of the
// sources a group reads into its memory, and from where in that it picks each word of the output.

#ifndef WEFT_GPU_RASTER_SHUFFLES_H_
#define WEFT_GPU_RASTER_SHUFFLES_H_

#include <vector>

#include "weft/gpu/raster/batches.h"

namespace weft::internal::raster {

// Takes from `regions` those that this kernel moves faster than the others would. They must lie in
// buffers, within one window.
std::vector<Batch> TakeShuffles(const Pass& pass, const Target& target,
                                std::vector<Region>& regions);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_SHUFFLES_H_
