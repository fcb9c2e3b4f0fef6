// A detection's box, by its edges.

#ifndef WEFT_CALCULATORS_DETECTION_BOX_H_
#define WEFT_CALCULATORS_DETECTION_BOX_H_

#include <algorithm>

#include "mediapipe/framework/formats/location_data.pb.h"

namespace weft::internal {

struct Box {
  static Box RelativeOf(const mediapipe::LocationData& location) {
    const auto& box = location.relative_bounding_box();
    return {box.xmin(), box.ymin(), box.xmin() + box.width(), box.ymin() + box.height()};
  }

  void StoreIn(mediapipe::LocationData& location) const {
    location.set_format(mediapipe::LocationData::RELATIVE_BOUNDING_BOX);
    auto& box = *location.mutable_relative_bounding_box();
    box.set_xmin(left);
    box.set_ymin(top);
    box.set_width(right - left);
    box.set_height(bottom - top);
  }

  // False if it is inside out, or has a NaN.
  bool IsValid() const { return left <= right && top <= bottom; }
  float Area() const { return IsValid() ? (right - left) * (bottom - top) : 0; }

  Box SharedWith(const Box& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  Box Around(const Box& other) const {
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }

  float left = 0, top = 0, right = 0, bottom = 0;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_DETECTION_BOX_H_
