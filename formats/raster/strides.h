// What the ops' checks and lowerings share: shapes, strides, and how errors print them.

#ifndef WEFT_FORMATS_RASTER_STRIDES_H_
#define WEFT_FORMATS_RASTER_STRIDES_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/formats/shape.h"
#include "weft/framework/status.h"

namespace weft::internal::raster {

// No tensor comes near this, and it leaves the planner room to add and scale indices unchecked.
inline constexpr int64_t kMaxPlannedElements = int64_t{1} << 48;

// "[1, 2, 3]".
inline std::string List(std::span<const int64_t> values) {
  return absl::StrCat("[", absl::StrJoin(values, ", "), "]");
}

inline absl::StatusOr<Shape> CheckedShape(std::span<const int64_t> extents) {
  WEFT_ASSIGN_OR_RETURN(Shape shape, Shape::Create(extents));
  int64_t elements = 1;
  for (int64_t extent : extents) elements *= std::max<int64_t>(extent, 1);
  if (elements <= kMaxPlannedElements) return shape;
  return ResourceExhausted() << shape << " is over the limit of " << kMaxPlannedElements
                             << " elements";
}

// Of two extents.
inline absl::StatusOr<int64_t> CheckedProduct(int64_t a, int64_t b) {
  if (b == 0 || a <= kMaxPlannedElements / b) return a * b;
  return ResourceExhausted() << a << " times " << b << " is over the limit of "
                             << kMaxPlannedElements << " elements";
}

inline absl::Status CheckSize(const Shape& shape) { return CheckedShape(shape.dims).status(); }

// Row-major, in elements.
inline Dims DenseStrides(const Shape& shape) {
  Dims strides = shape.dims;
  int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= shape.dims[axis];
  }
  return strides;
}

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_STRIDES_H_
