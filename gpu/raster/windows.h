// A kernel can address only so much of a buffer, so it sees a larger tensor through a window.

#ifndef WEFT_GPU_RASTER_WINDOWS_H_
#define WEFT_GPU_RASTER_WINDOWS_H_

#include <algorithm>
#include <compare>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "weft/formats/raster/plan.h"
#include "weft/formats/shapes/sizes.h"

namespace weft::internal::raster {

// How many elements fill `bytes`, and at least one.
inline int64_t ElementsFilling(int64_t bytes, ElementType type) {
  return std::max<int64_t>(ElementsIn(bytes, type), 1);
}

// Where the windows start, in bytes. Each is a multiple of half the windows' size.
struct Windows {
  int64_t src = 0;
  int64_t dst = 0;

  friend auto operator<=>(const Windows&, const Windows&) = default;
};

// Cuts `region` into parts that each lie within one window on either side, and gives `take` each
// part with its offsets counted from those windows. Most regions are one part. A part may have
// loops of one step. `window_bytes` is a power of two.
void ForEachPart(const Pass& pass, const Region& region, int64_t window_bytes,
                 absl::FunctionRef<void(const Region&, Windows)> take);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_WINDOWS_H_
