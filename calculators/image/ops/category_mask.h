// Makes and shows a category mask: one channel of bytes, with the best class at each pixel.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_CATEGORY_MASK_H_
#define WEFT_CALCULATORS_IMAGE_OPS_CATEGORY_MASK_H_

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

inline constexpr int kMostCategories = 256;
// What a model of one class gives where that class is absent.
inline constexpr uint8_t kNoCategory = 255;

class CategoryFinder {
 public:
  CategoryFinder();

  // `scores` is float32 [height, width, classes]. They are scaled bilinearly to `size`, with the
  // centres of the corner pixels aligned, and the first of the best wins. If there is only one
  // class, it must score above `threshold`.
  absl::StatusOr<Image> Run(const Tensor& scores, Size size, float threshold);

 private:
  ElementRunner runner_;
};

class CategoryTinter {
 public:
  CategoryTinter();

  // Mixes each pixel of an 8-bit RGB or RGBA picture half and half with a colour for its category,
  // unless that is `background`. The mask has the picture's size.
  absl::StatusOr<Image> Run(const Image& picture, const Image& mask, int background);

 private:
  ElementRunner runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_CATEGORY_MASK_H_
