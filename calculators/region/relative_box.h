// A detection's RELATIVE_BOUNDING_BOX, as a Box.

#ifndef WEFT_CALCULATORS_REGION_RELATIVE_BOX_H_
#define WEFT_CALCULATORS_REGION_RELATIVE_BOX_H_

#include "mediapipe/framework/formats/location_data.pb.h"
#include "weft/formats/shapes/geometry.h"
#include "weft/framework/status.h"

namespace weft::internal {

inline absl::Status NeedRelativeBox(const mediapipe::LocationData& location) {
  if (location.format() == mediapipe::LocationData::RELATIVE_BOUNDING_BOX) return absl::OkStatus();
  return InvalidArgument() << "a detection needs a RELATIVE_BOUNDING_BOX";
}

// It does not check the format. NeedRelativeBox does.
inline Box RelativeBoxOf(const mediapipe::LocationData& location) {
  const auto& box = location.relative_bounding_box();
  return {box.xmin(), box.ymin(), box.xmin() + box.width(), box.ymin() + box.height()};
}

inline void SetRelativeBox(mediapipe::LocationData& location, Vec2 corner, Vec2 size) {
  location.set_format(mediapipe::LocationData::RELATIVE_BOUNDING_BOX);
  auto& box = *location.mutable_relative_bounding_box();
  box.set_xmin(corner.x);
  box.set_ymin(corner.y);
  box.set_width(size.x);
  box.set_height(size.y);
}

inline void SetRelativeBox(mediapipe::LocationData& location, const Box& box) {
  SetRelativeBox(location, box.corner(), box.size());
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_REGION_RELATIVE_BOX_H_
