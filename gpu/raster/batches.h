// Chooses a kernel for each region of a pass, and gathers the regions that can share a launch.

#ifndef WEFT_GPU_RASTER_BATCHES_H_
#define WEFT_GPU_RASTER_BATCHES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "weft/formats/raster/plan.h"
#include "weft/gpu/raster/kernels.h"
#include "weft/gpu/raster/windows.h"

namespace weft::internal::raster {

struct Batch {
  Variant variant;
  int input = Region::kNoInput;
  Windows windows;
  uint32_t groups = 0;
  uint32_t record_count = 0;
  uint32_t record_rows = 0;
  std::vector<std::byte> records;
};

// `window_bytes` is a power of two, up to the 2^31 that the kernels can index.
std::vector<Batch> MakeBatches(const Pass& pass, int group_size, int64_t window_bytes);

// For an output that is a texture. Nothing if the pass does not write whole texels.
std::optional<std::vector<Batch>> MakeTexelBatches(const Pass& pass, int group_size,
                                                   int64_t window_bytes);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_BATCHES_H_
