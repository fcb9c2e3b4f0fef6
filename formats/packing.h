// A change of layout, as a Raster plan.

#ifndef WEFT_FORMATS_PACKING_H_
#define WEFT_FORMATS_PACKING_H_

#include "absl/status/statusor.h"
#include "weft/formats/layout.h"
#include "weft/formats/raster/plan.h"

namespace weft::internal {

// A layout, worked out for one tensor and one kind of memory.
struct Arrangement {
  static absl::StatusOr<Arrangement> Of(const TensorSpec& spec, const Layout& layout,
                                        int64_t max_texture_side = 0);

  friend bool operator==(const Arrangement&, const Arrangement&) = default;

  Layout layout;
  Footprint footprint;
};

// Its input and result are the raw memory, as vectors of the stored types. It has no passes if the
// two hold the same bytes. The tensor is not empty.
absl::StatusOr<raster::Plan> PlanRepacking(const Shape& shape, const Arrangement& from,
                                           const Arrangement& to);

}  // namespace weft::internal

#endif  // WEFT_FORMATS_PACKING_H_
