// The work of TensorsToDetectionsCalculator and NonMaxSuppressionCalculator, for a calculator that
// works out their options from a model.

#ifndef WEFT_CALCULATORS_DETECTION_DETECTION_STEPS_H_
#define WEFT_CALCULATORS_DETECTION_DETECTION_STEPS_H_

#include <span>
#include <vector>

#include "mediapipe/calculators/tensor/tensors_to_detections_calculator.pb.h"
#include "mediapipe/calculators/util/non_max_suppression_calculator.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "weft/calculators/detection/class_filter.h"
#include "weft/formats/shapes/geometry.h"
#include "weft/formats/tensor.h"

namespace weft::internal {

// The fields are in the order of a model's tensor of anchors, which is read as an array of these.
struct BoxAnchor {
  Vec2 center() const { return {x, y}; }
  Vec2 size() const { return {width, height}; }

  float y, x, height, width;
};

// `classes` stands in for the options' lists of classes.
absl::StatusOr<std::vector<mediapipe::Detection>> DecodeDetections(
    std::span<const Tensor> tensors, const mediapipe::TensorsToDetectionsCalculatorOptions& options,
    const ClassFilter& classes, std::span<const BoxAnchor> anchors);

absl::StatusOr<std::vector<mediapipe::Detection>> SuppressOverlaps(
    std::span<const mediapipe::Detection> detections,
    const mediapipe::NonMaxSuppressionCalculatorOptions& options);

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_DETECTION_DETECTION_STEPS_H_
