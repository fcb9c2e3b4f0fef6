// Treats elements that move together, such as an RGBA pixel's, as one of up to a word.

#ifndef WEFT_GPU_RASTER_WIDEN_H_
#define WEFT_GPU_RASTER_WIDEN_H_

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// The same bytes, moved in fewer steps. The pass is unchanged unless all its regions allow that.
Pass Widened(const Pass& pass);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_WIDEN_H_
