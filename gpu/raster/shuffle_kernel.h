// The text of the kShuffle kernel. shuffles.h says what it does.

#ifndef WEFT_GPU_RASTER_SHUFFLE_KERNEL_H_
#define WEFT_GPU_RASTER_SHUFFLE_KERNEL_H_

#include "weft/gpu/raster/kernels.h"

namespace weft::internal::raster {

// Its objects are those of MakeKernel. Its parameters are the place of the only recipe or else 0,
// the vector that holds the fill, the fill, the twist, and 0.
Kernel MakeShuffleKernel(const Pass& pass, const Variant& variant);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_SHUFFLE_KERNEL_H_
