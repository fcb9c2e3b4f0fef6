// A turned rectangle of a picture, in pixels.

#ifndef WEFT_CALCULATORS_IMAGE_REGION_H_
#define WEFT_CALCULATORS_IMAGE_REGION_H_

#include <array>
#include <cmath>

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

struct Region {
  static Region Whole(Size picture) {
    return {picture.width / 2.0, picture.height / 2.0, 1.0 * picture.width, 1.0 * picture.height};
  }
  static Region Of(const mediapipe::NormalizedRect& rect, Size picture) {
    const double width = picture.width, height = picture.height;
    return {rect.x_center() * width, rect.y_center() * height, rect.width() * width,
            rect.height() * height, rect.rotation()};
  }

  bool HasArea() const { return width > 0 && height > 0; }

  // Maps (x, y) to the picture, where (0, 0) is the region's top left corner, and each step is that
  // many pixels along its side. The order is that of Warp::matrix.
  std::array<double, 6> Matrix(double x_step, double y_step) const {
    const double cos = std::cos(angle), sin = std::sin(angle);
    return {cos * x_step, -sin * y_step, center_x - (cos * width - sin * height) / 2,
            sin * x_step, cos * y_step,  center_y - (sin * width + cos * height) / 2};
  }

  double center_x, center_y;
  double width, height;
  double angle = 0;  // In radians, clockwise.
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_REGION_H_
