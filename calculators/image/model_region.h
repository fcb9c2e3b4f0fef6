// The part of a picture that a model is shown.
//
// A tracker cuts each frame where its last result says, so one pixel that is rounded otherwise
// grows into another track within ten frames. To give MediaPipe's tracks, this rounds exactly as
// its CPU path and OpenCV do: keep the types and the order of the operations.

#ifndef WEFT_CALCULATORS_IMAGE_MODEL_REGION_H_
#define WEFT_CALCULATORS_IMAGE_MODEL_REGION_H_

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/common/ports.h"
#include "weft/calculators/image/ops/warp.h"
#include "weft/formats/shapes/geometry.h"

namespace weft::internal::image {

struct ModelRegion {
  // The region on a NORM_RECT port, or the whole picture if the port is empty. Fails if the region
  // has no area.
  static absl::StatusOr<ModelRegion> Of(InputAccess<mediapipe::NormalizedRect> rect, Size picture);

  // Grows the region to the aspect ratio of `input`, and returns the part that was added.
  Padding KeepAspectRatio(Size input);

  // From fractions of the region to fractions of the picture.
  Matrix MatrixInto(Size picture) const;

  // Sets the map of `warp`, whose size is already set, to show the region with no shift of half a
  // pixel.
  void Aim(Warp& warp) const;

  Vec2 center, size;  // In pixels.
  float angle = 0;    // In radians, clockwise.
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_MODEL_REGION_H_
