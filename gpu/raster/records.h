// Chooses a kernel for a region, by its pattern of access, and restates the region for that kernel.

#ifndef WEFT_GPU_RASTER_RECORDS_H_
#define WEFT_GPU_RASTER_RECORDS_H_

#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "weft/gpu/raster/kernels.h"
#include "weft/gpu/raster/texels.h"

namespace weft::internal::raster {

// What the choice of kernels depends on in a device.
struct Target {
  GpuApi api{};
  int group_size = 0;        // The most items in a group: a power of two.
  int sources = 1;           // That one kernel can bind.
  int64_t window_bytes = 0;  // A power of two, up to the 2^31 that the kernels can index.
};

// From here on, a kernel of its own repays its compilation.
inline constexpr int64_t kLargeBytes = 1 << 20;

struct Record {
  Variant variant;
  RecordHead head;
  absl::InlinedVector<Level, 4> levels;
  int64_t groups = 0;
};

Record MakeRecord(const Pass& pass, const Region& region, const Target& target);
// A texture is written one texel at a time.
Record MakeRecord(const Pass& pass, const TexelRegion& texels, bool one_at_a_time,
                  const Target& target);

Divisor DivisorFor(uint64_t divisor);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_RECORDS_H_
