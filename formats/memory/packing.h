// A change of layout, as a Raster plan.

#ifndef WEFT_FORMATS_MEMORY_PACKING_H_
#define WEFT_FORMATS_MEMORY_PACKING_H_

#include <array>
#include <span>
#include <vector>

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

// A sliced layout is [n, h, w, texture, tile_y, tile_x] of texels, with these axes outermost first.
std::array<int, 6> TexelOrder(Layout::Kind kind);

// Its input and result are the raw memory, as vectors of the stored types. It has no passes if the
// two hold the same bytes. The tensor is not empty.
absl::StatusOr<raster::Plan> PlanRepacking(const Shape& shape, const Arrangement& from,
                                           const Arrangement& to);

// These two make a plan with passes work on packed memory in place.

struct PackedInput {
  Shape shape;
  Arrangement arrangement;
};

// Returns which inputs the plan now reads as they are. It still takes the others dense.
absl::StatusOr<std::vector<bool>> ReadPacked(std::span<const PackedInput> inputs,
                                             raster::Plan& plan);
// The result is then the raw memory.
absl::Status WritePacked(const Arrangement& to, raster::Plan& plan);

}  // namespace weft::internal

#endif  // WEFT_FORMATS_MEMORY_PACKING_H_
