// Maps detections from a model's input back to the picture that it was cut from.

#include <array>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/detection.pb.h"
#include "weft/calculators/detection/box.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

using mediapipe::Detection;
using Matrix = std::array<float, 16>;

absl::Status Project(const Matrix& m, mediapipe::LocationData& location) {
  if (location.format() != mediapipe::LocationData::RELATIVE_BOUNDING_BOX) {
    return InvalidArgument() << "a detection needs a RELATIVE_BOUNDING_BOX";
  }
  const auto point = [&m](float x, float y) {
    const float u = m[0] * x + m[1] * y + m[3], v = m[4] * x + m[5] * y + m[7];
    return Box{u, v, u, v};
  };
  for (auto& keypoint : *location.mutable_relative_keypoints()) {
    const Box moved = point(keypoint.x(), keypoint.y());
    keypoint.set_x(moved.left);
    keypoint.set_y(moved.top);
  }
  const auto [left, top, right, bottom] = Box::RelativeOf(location);
  point(left, top)
      .Around(point(right, top))
      .Around(point(left, bottom))
      .Around(point(right, bottom))
      .StoreIn(location);
  return absl::OkStatus();
}

class DetectionProjectionCalculator : public Node {
 public:
  static constexpr Input<std::vector<Detection>>::Multiple kIn{"DETECTIONS"};
  static constexpr Input<Matrix> kMatrix{"PROJECTION_MATRIX"};
  static constexpr Output<std::vector<Detection>>::Multiple kOut{"DETECTIONS"};
  WEFT_NODE_CONTRACT(kIn, kMatrix, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (kIn(cc).Count() > 0 && kIn(cc).Count() == kOut(cc).Count()) return absl::OkStatus();
    return InvalidArgument() << "it needs DETECTIONS, with an output for each input";
  }

  absl::Status Process(CalculatorContext* cc) override {
    for (int i = 0; i < kIn(cc).Count() && !kMatrix(cc).IsEmpty(); ++i) {
      if (kIn(cc)[i].IsEmpty()) continue;
      std::vector<Detection> detections = *kIn(cc)[i];
      for (Detection& detection : detections) {
        WEFT_RETURN_IF_ERROR(Project(*kMatrix(cc), *detection.mutable_location_data()));
      }
      kOut(cc)[i].Send(std::move(detections));
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(DetectionProjectionCalculator);

}  // namespace
}  // namespace weft::internal
