// Turning a picture by quarters, and fitting it into a frame of another shape.

#ifndef WEFT_CALCULATORS_IMAGE_FRAMING_H_
#define WEFT_CALCULATORS_IMAGE_FRAMING_H_

#include <algorithm>
#include <cmath>

#include "weft/calculators/common/ports.h"
#include "weft/calculators/image/ops/warp.h"

namespace weft::internal::image {

// From 0 to 3. `what` names the angle in the error.
inline absl::StatusOr<int> QuartersOf(int degrees, const char* what) {
  if (degrees % 90 == 0) return (degrees / 90 % 4 + 4) % 4;
  return InvalidArgument() << what << " must be a multiple of 90, not " << degrees;
}

inline Size Turned(Size size, int quarters) {
  return quarters % 2 == 0 ? size : Size{size.height, size.width};
}

inline Size FitInto(Size picture, Size frame) {
  const double scale =
      std::min(1.0 * frame.width / picture.width, 1.0 * frame.height / picture.height);
  const auto scaled = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  return {scaled(picture.width), scaled(picture.height)};
}

// Left, top, right and bottom, as fractions of the frame.
inline Padding PaddingOf(Size picture, Size frame) {
  const double ratio = (1.0 * picture.width / picture.height) / (1.0 * frame.width / frame.height);
  const auto pad = static_cast<float>((1 - std::min(ratio, 1 / ratio)) / 2);
  return ratio < 1 ? Padding{pad, 0, pad, 0} : Padding{0, pad, 0, pad};
}

// Pads or crops a picture about its centre, without scaling it. An odd pixel is added or taken away
// at the right or below.
inline Warp Centered(Size picture, Size frame) {
  const int left = (picture.width - frame.width) / 2;
  const int top = (picture.height - frame.height) / 2;
  return {.size = frame, .matrix = {1, 0, 1.0 * left, 0, 1, 1.0 * top}, .sampling = Warp::kNearest};
}

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_FRAMING_H_
