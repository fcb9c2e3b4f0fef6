// What each layout must hold, worked out one element at a time from the published formulas.

#ifndef WEFT_FORMATS_TESTING_LAYOUTS_H_
#define WEFT_FORMATS_TESTING_LAYOUTS_H_

#include <iosfwd>
#include <span>
#include <vector>

#include "weft/formats/testing/tensors.h"

namespace weft {

struct LayoutCase {
  // A float32 tensor of distinct whole numbers from 1 on, in the layout's order of axes.
  Tensor MakeTensor() const;
  // Its memory, with textures one after the other and zeros in what is spare.
  std::vector<float> ExpectedLanes() const;

  int64_t n, c, h, w;
  Layout layout;
  // What Footprint must say of a texture.
  int64_t textures, width, height;
};

// Every sliced layout, from both orders of axes, with and without half precision.
std::vector<LayoutCase> LayoutCases();

std::ostream& operator<<(std::ostream& out, const LayoutCase& test);

// Of float32 or float16.
std::vector<float> ToFloats(std::span<const std::byte> bytes, ElementType type);

}  // namespace weft

#endif  // WEFT_FORMATS_TESTING_LAYOUTS_H_
