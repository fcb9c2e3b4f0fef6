// Chooses a kernel for each region of a pass, and gathers the regions that can share a launch.

#ifndef WEFT_GPU_RASTER_BATCHES_H_
#define WEFT_GPU_RASTER_BATCHES_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "weft/formats/raster/plan.h"
#include "weft/gpu/raster/kernels.h"

namespace weft::internal::raster {

// The kernels' indices have 32 bits, one of which their division needs.
inline constexpr int64_t kMaxElements = int64_t{1} << 31;

struct Batch {
  Variant variant;
  int input = Region::kNoInput;
  uint32_t groups = 0;
  uint32_t record_count = 0;
  uint32_t record_rows = 0;
  std::vector<std::byte> records;
};

// The pass's tensors have at most kMaxElements each.
std::vector<Batch> MakeBatches(const Pass& pass, int group_size);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_BATCHES_H_
