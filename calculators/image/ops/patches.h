// Blurs patches of an 8-bit picture. Each is reduced to a few cells of mean colour, and a smooth
// surface over those is painted in its place, so no sharpening can bring its detail back.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_PATCHES_H_
#define WEFT_CALCULATORS_IMAGE_OPS_PATCHES_H_

#include <vector>

#include "weft/calculators/image/ops/op.h"
#include "weft/formats/shapes/geometry.h"

namespace weft::internal::image {

// A turned rectangle, in pixels. Its numbers are finite, and its sides positive.
struct Patch {
  Vec2 center;
  Vec2 size;
  float angle = 0;  // In radians, clockwise.
};

struct PatchStyle {
  bool is_oval;
  int cells;      // Across and down.
  float feather;  // The blur fades out beyond the shape, until that has grown by this fraction.
};

class PatchBlurrer {
 public:
  PatchBlurrer();

  // Where patches overlap, the larger shows, since its blur is the stronger.
  absl::StatusOr<Image> Run(Image picture, std::vector<Patch> patches, const PatchStyle& style);

 private:
  ElementRunner means_runner_;
  ElementRunner paint_runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_PATCHES_H_
