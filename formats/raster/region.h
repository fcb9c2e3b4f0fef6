// The geometry of one region.

#ifndef WEFT_FORMATS_RASTER_REGION_H_
#define WEFT_FORMATS_RASTER_REGION_H_

#include <cstdint>
#include <span>

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// One of the arrays that a region walks, such as &Index::src.
using IndexSide = int64_t Index::*;

// Both ends included.
struct Range {
  int64_t min = 0;
  int64_t max = 0;

  bool Meets(const Range& other) const { return min <= other.max && other.min <= max; }
};

// The lowest and highest index that the region visits on one side.
Range RangeOf(const Region& region, IndexSide side);

// Restates the region with as few loops as it can have, running forwards through the output and
// ordered by their stride in it. The region must not be empty.
void MergeLoops(Region& region);

// Restricts a loop to `count` steps, beginning with step `first`.
Region Narrow(Region region, int loop, int64_t first, int64_t count);

// Whether a merged region takes elements 0, 1, 2 ... of an input to the same places.
bool IsIdentity(const Region& region);

// Sets `pattern` and `across` of a merged region.
void Classify(Region& region);

// Calls visit(index) for each step of the nest, in order.
template <typename Visit>
void ForEachStep(Index offset, std::span<const Loop> loops, const Visit& visit) {
  if (loops.empty()) {
    visit(offset);
    return;
  }
  const Loop outer = loops.front();
  for (int64_t i = 0; i < outer.size; ++i, offset = offset + outer.stride) {
    if (loops.size() == 1) {
      visit(offset);
    } else {
      ForEachStep(offset, loops.subspan(1), visit);
    }
  }
}

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_REGION_H_
