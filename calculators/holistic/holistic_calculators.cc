// Calculators that lead from a pose to a face or a hand, and tie that part back to the pose.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/modules/holistic_landmark/calculators/roi_tracking_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/region/rects.h"

namespace weft::internal {
namespace {

using mediapipe::LandmarkList;
using mediapipe::NormalizedLandmarkList;
using Options = mediapipe::RoiTrackingCalculatorOptions;

// A rotated rectangle, in pixels.
struct Region {
  Region(const NormalizedRect& rect, Vec2 picture)
      : center(Vec2::CenterOf(rect) * picture),
        size(Vec2::SizeOf(rect) * picture),
        rotation(rect.rotation()) {}

  // From the centre, along the sides.
  Vec2 OffsetOf(Vec2 point) const { return Turn(-rotation)(point - center); }

  Vec2 center;
  Vec2 size;
  float rotation;
};

bool IsWithin(Vec2 v, Vec2 limit) { return std::abs(v.x) <= limit.x && std::abs(v.y) <= limit.y; }

bool Overlaps(const Region& previous, const Region& found, const Options::IouRequirements& limits) {
  // MediaPipe takes the centre for a corner, and graphs' thresholds were chosen with that.
  const auto box = [](const Region& region) {
    const Vec2 far_corner = region.center + region.size;
    return Box{region.center.x, region.center.y, far_corner.x, far_corner.y};
  };
  return IntersectionOverUnion(box(previous), box(found)) >= limits.min_iou();
}

bool Resembles(const Region& previous, const Region& found,
               const Options::RectRequirements& limits) {
  float degrees = (previous.rotation - found.rotation) / std::numbers::pi * 180;
  if (std::abs(degrees) > 180) degrees -= std::copysign(360.0f, degrees);
  return std::abs(degrees) <= limits.rotation_degrees() &&
         IsWithin(found.OffsetOf(previous.center), found.size * limits.translation()) &&
         IsWithin(previous.size - found.size, found.size * limits.scale());
}

bool AreInside(const NormalizedLandmarkList& landmarks, Vec2 picture, const Region& found,
               const Options::LandmarksRequirements& limits) {
  const Vec2 reach = found.size * (1 + limits.recrop_rect_margin()) / 2;
  return std::ranges::all_of(landmarks.landmark(), [&](const auto& landmark) {
    const Vec2 offset = found.OffsetOf(Vec2::Of(landmark) * picture);
    return std::abs(offset.x) < reach.x && std::abs(offset.y) < reach.y;
  });
}

class RoiTrackingCalculator : public Node {
 public:
  static constexpr Input<NormalizedLandmarkList> kLandmarks{
      "PREV_LANDMARKS",
      "The subject's landmarks in the previous frame. They must come whenever both rectangles do."};
  static constexpr Input<NormalizedRect> kPrevious{"PREV_LANDMARKS_RECT",
                                                   "The region that those landmarks suggest."};
  static constexpr Input<NormalizedRect> kFound{
      "RECROP_RECT", "The region in which the subject was found afresh in this frame."};
  static constexpr Input<ImageSize> kSize{
      "IMAGE_SIZE",
      "The picture's width and height, in pixels. They must come whenever both rectangles do."};
  static constexpr Output<NormalizedRect> kOut{"TRACKING_RECT", "The chosen region."};
  WEFT_NODE_CONTRACT(
      Summary("Chooses where to look for a subject. It prefers PREV_LANDMARKS_RECT, which is "
              "steadier, as long as that passes every test that the options set. Otherwise it "
              "sends RECROP_RECT. It sends nothing at a timestamp without RECROP_RECT."),
      kLandmarks, kPrevious, kFound, kSize, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    WEFT_RETURN_IF_ERROR(CheckLimits(options.iou_requirements(), {{kFraction, {"min_iou"}}}));
    return CheckLimits(
        options, {{kNotNegative, {"rect_requirements"}}, {kFinite, {"landmarks_requirements"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kFound(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const bool still_fits, PreviousStillFits(cc));
    kOut(cc).Send(still_fits ? kPrevious(cc).Take() : kFound(cc).Take());
    return absl::OkStatus();
  }

 private:
  static absl::StatusOr<bool> PreviousStillFits(CalculatorContext* cc) {
    if (kPrevious(cc).IsEmpty()) return false;
    if (kLandmarks(cc).IsEmpty()) {
      return InvalidArgument() << "PREV_LANDMARKS_RECT came without PREV_LANDMARKS";
    }
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    const Vec2 picture = Vec2::Sides(size);
    const Region previous(*kPrevious(cc), picture), found(*kFound(cc), picture);
    const auto& tests = cc->Options<Options>();
    return (!tests.has_iou_requirements() || Overlaps(previous, found, tests.iou_requirements())) &&
           (!tests.has_rect_requirements() ||
            Resembles(previous, found, tests.rect_requirements())) &&
           (!tests.has_landmarks_requirements() ||
            AreInside(*kLandmarks(cc), picture, found, tests.landmarks_requirements()));
  }
};
WEFT_REGISTER_CALCULATOR(RoiTrackingCalculator);

constexpr Input<NormalizedLandmarkList> kOneLandmark{
    "NORM_LANDMARKS", "A list of one landmark. Any other length is an error."};

absl::Status NeedOneLandmark(const auto& list) {
  if (list.landmark_size() == 1) return absl::OkStatus();
  return InvalidArgument() << "the list must have one landmark, not " << list.landmark_size();
}

class LandmarkVisibilityCalculator : public Node {
 public:
  static constexpr Output<float> kOut{"VISIBILITY", "Its visibility, or 0 if that is unset."};
  WEFT_NODE_CONTRACT(Summary("Gives the visibility of a landmark."), kOneLandmark, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_RETURN_IF_ERROR(NeedOneLandmark(*kOneLandmark(cc)));
    kOut(cc).Send(kOneLandmark(cc)->landmark(0).visibility());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(LandmarkVisibilityCalculator);

class SetLandmarkVisibilityCalculator : public Node {
 public:
  static constexpr Input<float> kVisibility{"VISIBILITY", "The new visibility."};
  static constexpr Output<NormalizedLandmarkList> kOut{"NORM_LANDMARKS",
                                                       "The landmark, with that visibility."};
  WEFT_NODE_CONTRACT(Summary("Replaces the visibility of a landmark. It sends nothing at a "
                             "timestamp where either input has no packet."),
                     kOneLandmark, kVisibility, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kVisibility(cc).IsEmpty()) return absl::OkStatus();
    return SendEdited(kOneLandmark(cc), kOut(cc), [cc](auto& list) -> absl::Status {
      WEFT_RETURN_IF_ERROR(NeedOneLandmark(list));
      list.mutable_landmark(0)->set_visibility(*kVisibility(cc));
      return absl::OkStatus();
    });
  }
};
WEFT_REGISTER_CALCULATOR(SetLandmarkVisibilityCalculator);

class AttachLandmarksCalculator : public Node {
 public:
  static constexpr Input<LandmarkList> kIn{
      "LANDMARKS", "The landmarks to move, such as a hand's. An empty list is an error."};
  static constexpr Input<LandmarkList> kAnchor{
      "ANCHOR", "A list of one landmark, such as a pose's wrist. Any other length is an error."};
  static constexpr Output<LandmarkList> kOut{"LANDMARKS", "The moved landmarks."};
  WEFT_NODE_CONTRACT(Summary("Moves all the landmarks by one step in x, y and z, which puts the "
                             "first of them at ANCHOR. It sends nothing at a timestamp where "
                             "either input has no packet."),
                     kIn, kAnchor, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kAnchor(cc).IsEmpty()) return absl::OkStatus();
    WEFT_RETURN_IF_ERROR(NeedOneLandmark(*kAnchor(cc))) << kAnchor.Tag();
    const mediapipe::Landmark& anchor = kAnchor(cc)->landmark(0);
    return SendEdited(kIn(cc), kOut(cc), [&anchor](LandmarkList& list) -> absl::Status {
      if (list.landmark().empty()) return InvalidArgument() << "the list has no landmarks";
      const mediapipe::Landmark first = list.landmark(0);
      for (mediapipe::Landmark& landmark : *list.mutable_landmark()) {
        landmark.set_x(landmark.x() - first.x() + anchor.x());
        landmark.set_y(landmark.y() - first.y() + anchor.y());
        landmark.set_z(landmark.z() - first.z() + anchor.z());
      }
      return absl::OkStatus();
    });
  }
};
WEFT_REGISTER_CALCULATOR(AttachLandmarksCalculator);

}  // namespace
}  // namespace weft::internal
