// Calculators that enclose landmarks, so that a tracker knows where to look in the next frame.

#include <numbers>
#include <utility>
#include <vector>

#include "mediapipe/calculators/util/landmarks_to_detection_calculator.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/region/relative_box.h"

namespace weft::internal {
namespace {

using mediapipe::NormalizedLandmarkList;

class LandmarksToDetectionCalculator : public Node {
 public:
  using Options = mediapipe::LandmarksToDetectionCalculatorOptions;

  static constexpr Input<NormalizedLandmarkList> kIn{
      "NORM_LANDMARKS", "The landmarks, in fractions of the picture. An empty list is an error."};
  static constexpr Output<mediapipe::Detection> kOut{
      "DETECTION",
      "A detection with a RELATIVE_BOUNDING_BOX and keypoints, but no score or label."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Makes a detection from landmarks. They become its keypoints, and the upright box around "
          "them becomes its box. The box's right and bottom edges are never less than 0."),
      kIn, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    for (const int index : cc->Options<Options>().selected_landmark_indices()) {
      if (index < 0) return InvalidArgument() << "no landmark has the index " << index;
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    const auto& landmarks = kIn(cc)->landmark();
    if (landmarks.empty()) return InvalidArgument() << "the list has no landmarks";
    const auto& selected = cc->Options<Options>().selected_landmark_indices();
    const int count = selected.empty() ? landmarks.size() : selected.size();

    mediapipe::Detection detection;
    auto& keypoints = *detection.mutable_location_data()->mutable_relative_keypoints();
    keypoints.Reserve(count);
    Box hull = Box::ReachingZero();
    for (int i = 0; i < count; ++i) {
      const int index = selected.empty() ? i : selected[i];
      if (index >= landmarks.size()) {
        return InvalidArgument() << "the options select landmark " << index << ", but there are "
                                 << landmarks.size();
      }
      const Vec2 point = Vec2::Of(landmarks[index]);
      point.StoreIn(*keypoints.Add());
      hull.Include(point);
    }
    SetRelativeBox(*detection.mutable_location_data(), hull);
    kOut(cc).Send(std::move(detection));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(LandmarksToDetectionCalculator);

class LandmarksToRect : public Node {
 public:
  static constexpr Input<NormalizedLandmarkList> kIn{
      "NORM_LANDMARKS", "The subject's landmarks, in fractions of the picture."};
  static constexpr Input<ImageSize> kSize{
      "IMAGE_SIZE",
      "The picture's width and height, in pixels. Landmarks without it are an error."};
  static constexpr Output<NormalizedRect> kOut{
      "NORM_RECT",
      "The rectangle, in fractions of the picture. Its rotation is in radians, clockwise."};

  absl::Status Process(CalculatorContext* cc) final {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    WEFT_ASSIGN_OR_RETURN(NormalizedRect rect, Enclose(*kIn(cc), Vec2::Sides(size)));
    kOut(cc).Send(std::move(rect));
    return absl::OkStatus();
  }

 private:
  // `picture` is its size in pixels.
  virtual absl::StatusOr<NormalizedRect> Enclose(const NormalizedLandmarkList& landmarks,
                                                 Vec2 picture) const = 0;
};

class FaceLandmarksToRectCalculator : public LandmarksToRect {
 public:
  WEFT_NODE_CONTRACT(Summary("Gives the rectangle around the landmarks of a face mesh. It takes "
                             "the upright box around all the landmarks, and rotates it about its "
                             "centre to be level with the outer corners of the eyes. Those are "
                             "landmarks 33 and 263, so a list of fewer than 264 is an error."),
                     kIn, kSize, kOut);

 private:
  absl::StatusOr<NormalizedRect> Enclose(const NormalizedLandmarkList& face,
                                         Vec2 picture) const override {
    constexpr int kFirstCorner = 33, kSecondCorner = 263;
    if (face.landmark_size() <= kSecondCorner) {
      return InvalidArgument() << "a face cannot have only " << face.landmark_size()
                               << " landmarks";
    }
    Box hull = Box::ReachingZero();
    for (const auto& landmark : face.landmark()) hull.Include(Vec2::Of(landmark));
    const auto pixel = [&](int index) { return Vec2::Of(face.landmark(index)) * picture; };
    NormalizedRect rect;
    Place(rect, hull.corner() + hull.size() / 2, hull.size());
    rect.set_rotation(RotationFor(pixel(kSecondCorner) - pixel(kFirstCorner), 0));
    return rect;
  }
};
WEFT_REGISTER_CALCULATOR(FaceLandmarksToRectCalculator);

class HandLandmarksToRectCalculator : public LandmarksToRect {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Gives the smallest rectangle around a hand's palm that has the fingers at its top. "
              "Of a whole hand's 21 landmarks, it encloses 0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17 and "
              "18, which leaves out the fingertips. A list of another length is taken to be that "
              "selection already, and needs at least nine landmarks."),
      kIn, kSize, kOut);

 private:
  absl::StatusOr<NormalizedRect> Enclose(const NormalizedLandmarkList& hand,
                                         Vec2 picture) const override {
    const std::vector<Vec2> palm = PalmOf(hand);
    if (palm.size() <= kRingKnuckle) {
      return InvalidArgument() << "a hand cannot have only " << palm.size() << " landmarks";
    }
    const Vec2 knuckles =
        ((palm[kIndexKnuckle] + palm[kRingKnuckle]) / 2 + palm[kMiddleKnuckle]) / 2;
    const float rotation =
        RotationFor(knuckles * picture - palm[kWrist] * picture, std::numbers::pi_v<float> / 2);

    Box upright = Box::ReachingZero(), turned = Box::ReachingZero();
    for (const Vec2 point : palm) upright.Include(point);
    const Turn back(WrapAngle(-rotation));
    for (const Vec2 point : palm) turned.Include(back((point - upright.center()) * picture));
    NormalizedRect rect;
    Place(rect, (upright.center() * picture + Turn(rotation)(turned.center())) / picture,
          turned.size() / picture);
    rect.set_rotation(rotation);
    return rect;
  }

  // Indices into what PalmOf gives.
  static constexpr size_t kWrist = 0, kIndexKnuckle = 4, kMiddleKnuckle = 6, kRingKnuckle = 8;

  // Of a whole hand, it leaves out the fingertips, which move too freely.
  static std::vector<Vec2> PalmOf(const NormalizedLandmarkList& hand) {
    constexpr int kWholeHand = 21;
    std::vector<Vec2> palm;
    if (hand.landmark_size() == kWholeHand) {
      for (const int index : {0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18}) {
        palm.push_back(Vec2::Of(hand.landmark(index)));
      }
    } else {
      for (const auto& landmark : hand.landmark()) palm.push_back(Vec2::Of(landmark));
    }
    return palm;
  }
};
WEFT_REGISTER_CALCULATOR(HandLandmarksToRectCalculator);

}  // namespace
}  // namespace weft::internal
