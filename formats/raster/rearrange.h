// einops' notation: "(h p) (w q) c -> (h w) (p q c)" splits axes, reorders the parts and joins
// them.

#ifndef WEFT_FORMATS_RASTER_REARRANGE_H_
#define WEFT_FORMATS_RASTER_REARRANGE_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/raster/ops.h"

namespace weft::internal::raster {

// What a pattern does to one shape. There may be more parts than a tensor can have axes.
struct Regrouping {
  std::vector<int64_t> parts;  // Their extents, in the input's order.
  std::vector<int> order;      // Indices into `parts`, in the output's order.
  Shape shape;
};

absl::Status CheckRearrange(const Rearrange& op);

absl::StatusOr<Regrouping> Resolve(const Rearrange& op, const Shape& input);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_REARRANGE_H_
