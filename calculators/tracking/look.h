// What a subject looks like, wherever it is in the picture and whatever its size.

#ifndef WEFT_CALCULATORS_TRACKING_LOOK_H_
#define WEFT_CALCULATORS_TRACKING_LOOK_H_

#include <array>

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/image/thumbnail.h"

namespace weft::internal {

// The mean colours of a coarse grid over the middle of a subject's region, in its recent frames.
// Cells outside the picture are left out, so a subject that walks out is remembered whole.
class Look {
 public:
  static constexpr int kSide = 8;

  void Learn(const image::Thumbnail& picture, const mediapipe::NormalizedRect& region);

  // How unlike it the region is: 0 if equal, and near 1 if unrelated. The region need only be
  // roughly right.
  double ChangeIn(const image::Thumbnail& picture, const mediapipe::NormalizedRect& region) const;

 private:
  struct Cell {
    image::Thumbnail::Color color = {};
    float frames = 0;  // That have shown it.
  };

  std::array<Cell, kSide * kSide> cells_;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_TRACKING_LOOK_H_
