// Divisions that layouts and kernels share.

#ifndef WEFT_FORMATS_SHAPES_SIZES_H_
#define WEFT_FORMATS_SHAPES_SIZES_H_

#include <algorithm>
#include <cstdint>

#include "weft/formats/element_type.h"

namespace weft::internal {

// `a` is not negative, and `b` is positive.
constexpr int64_t DivideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }

// How many whole elements fit. kNone counts as bytes.
constexpr int64_t ElementsIn(int64_t bytes, ElementType type) {
  return bytes / std::max(ElementSize(type), 1);
}

}  // namespace weft::internal

#endif  // WEFT_FORMATS_SHAPES_SIZES_H_
