// Joins two passes into one, so that the tensor between them is never made.

#ifndef WEFT_FORMATS_RASTER_FUSE_H_
#define WEFT_FORMATS_RASTER_FUSE_H_

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// Makes `first` do the work of `second` as well, which reads its output. Returns false, changing
// nothing, if their conversions cannot be merged, or if together they would take far more regions
// than apart.
bool Fuse(Pass& first, const Pass& second);

// Makes `pass` read the memory behind one of its inputs, which `view` would make by copying alone.
// Fails likewise.
bool ReadThrough(const Pass& view, int input, Pass& pass);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_FUSE_H_
