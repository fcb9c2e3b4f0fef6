// Calculators that give the region around each detection, turned so that its subject is upright.

#include <cmath>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "mediapipe/calculators/util/detections_to_rects_calculator.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/region/rects.h"

namespace weft::internal {
namespace {

using mediapipe::Detection;
using mediapipe::LocationData;
using Options = mediapipe::DetectionsToRectsCalculatorOptions;

bool Turns(const Options& options) { return options.has_rotation_vector_start_keypoint_index(); }
bool UsesKeypoints(const Options& options) {
  return options.conversion_mode() == Options::USE_KEYPOINTS;
}

// One detection's place, for reading by the options.
struct Subject {
  absl::StatusOr<Vec2> Keypoint(int index) const {
    if (index < location.relative_keypoints_size()) {
      return Vec2::Of(location.relative_keypoints(index));
    }
    return InvalidArgument() << "the options name keypoint " << index << ", but a detection has "
                             << location.relative_keypoints_size();
  }
  absl::StatusOr<Vec2> Start() const {
    return Keypoint(options.rotation_vector_start_keypoint_index());
  }
  // From the start keypoint to the end one, in pixels.
  absl::StatusOr<Vec2> Axis() const {
    WEFT_ASSIGN_OR_RETURN(const Vec2 start, Start());
    WEFT_ASSIGN_OR_RETURN(const Vec2 end, Keypoint(options.rotation_vector_end_keypoint_index()));
    return end * picture - start * picture;
  }

  absl::StatusOr<Box> HullOfKeypoints() const {
    if (location.relative_keypoints_size() < 2) {
      return InvalidArgument() << "USE_KEYPOINTS needs at least two in each detection";
    }
    return HullOf(location.relative_keypoints());
  }

  absl::Status NeedFormat(LocationData::Format format) const {
    if (location.format() == format) return absl::OkStatus();
    return InvalidArgument() << "this output needs a " << LocationData::Format_Name(format)
                             << ", but a detection has a "
                             << LocationData::Format_Name(location.format());
  }

  const LocationData& location;
  const Options& options;
  Vec2 picture;
};

class DetectionsToRectsCalculator : public Node {
 public:
  static constexpr Input<Detection>::Optional kOne{
      "DETECTION", "One detection. Connect exactly one of DETECTION and DETECTIONS."};
  static constexpr Input<std::vector<Detection>>::Optional kList{"DETECTIONS",
                                                                 "A list of detections."};
  static constexpr Input<ImageSize>::Optional kSize{
      "IMAGE_SIZE",
      "The picture's width and height, in pixels. A rotation needs it, and nothing is then sent at "
      "a timestamp without it. USE_KEYPOINTS needs it for RECT and RECTS."};
  static constexpr Output<Rect>::Optional kRect{
      "RECT",
      "The first detection's rectangle, in pixels. Connect exactly one of the four outputs."};
  static constexpr Output<std::vector<Rect>>::Optional kRects{
      "RECTS", "A rectangle for each detection, in pixels."};
  static constexpr Output<NormalizedRect>::Optional kNormRect{
      "NORM_RECT", "The first detection's rectangle, in fractions of the picture."};
  static constexpr Output<std::vector<NormalizedRect>>::Optional kNormRects{
      "NORM_RECTS", "A rectangle for each detection, in fractions of the picture."};
  WEFT_NODE_CONTRACT(
      Summary("Gives the rectangle around each detection's box or keypoints. The options can also "
              "rotate it about its centre, by the line between two keypoints, so that the subject "
              "is upright in it. An empty list of detections gives no packet, unless "
              "output_zero_rect_for_empty_detections is set."),
      kOne, kList, kSize, kRect, kRects, kNormRect, kNormRects, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    WEFT_RETURN_IF_ERROR(CheckPorts(cc, Turns(options)));
    WEFT_RETURN_IF_ERROR(CheckLimits(
        options,
        {{kNotNegative,
          {"rotation_vector_start_keypoint_index", "rotation_vector_end_keypoint_index"}},
         {kFinite, {"rotation_vector_target_angle", "rotation_vector_target_angle_degrees"}}}));
    for (const char* field : {"rotation_vector_end_keypoint_index", "rotation_vector_target_angle",
                              "rotation_vector_target_angle_degrees"}) {
      WEFT_RETURN_IF_ERROR(CheckNeeds(options, field, "rotation_vector_start_keypoint_index"));
    }
    if (Turns(options) && (!options.has_rotation_vector_end_keypoint_index() ||
                           options.has_rotation_vector_target_angle() ==
                               options.has_rotation_vector_target_angle_degrees())) {
      return InvalidArgument() << "a start keypoint needs an end keypoint, and one target angle";
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) final {
    if (kOne(cc).IsEmpty() && kList(cc).IsEmpty()) return absl::OkStatus();
    const auto& options = cc->Options<Options>();
    if (IsTurned(options) && kSize(cc).IsEmpty()) return absl::OkStatus();
    const auto all = kOne(cc).IsEmpty() ? std::span(*kList(cc)) : std::span(&*kOne(cc), 1);
    if (!all.empty()) {
      return InPixels(cc) ? Convert(cc, all, kRect(cc), kRects(cc))
                          : Convert(cc, all, kNormRect(cc), kNormRects(cc));
    }
    if (options.output_zero_rect_for_empty_detections()) {
      kRect(cc).Send(Rect());
      kNormRect(cc).Send(NormalizedRect());
      kNormRects(cc).Send(std::vector<NormalizedRect>(1));
    }
    return absl::OkStatus();
  }

 protected:
  static absl::Status CheckPorts(CalculatorContract* cc, bool is_turned) {
    WEFT_RETURN_IF_ERROR(NeedOneInput(cc, {"DETECTION", "DETECTIONS"}));
    WEFT_RETURN_IF_ERROR(NeedOneOutput(cc, {"RECT", "RECTS", "NORM_RECT", "NORM_RECTS"}));
    if (kSize(cc).IsConnected() || !NeedsSize(cc, is_turned)) return absl::OkStatus();
    return InvalidArgument() << "it needs IMAGE_SIZE to turn keypoints into pixels";
  }

 private:
  static bool InPixels(auto* cc) { return kRect(cc).IsConnected() || kRects(cc).IsConnected(); }
  static bool NeedsSize(auto* cc, bool is_turned) {
    return is_turned || (UsesKeypoints(cc->template Options<Options>()) && InPixels(cc));
  }

  virtual bool IsTurned(const Options& options) const { return Turns(options); }

  virtual absl::StatusOr<float> Rotation(const Subject& subject) const {
    const Options& options = subject.options;
    WEFT_ASSIGN_OR_RETURN(const Vec2 axis, subject.Axis());
    return RotationFor(axis, options.has_rotation_vector_target_angle()
                                 ? options.rotation_vector_target_angle()
                                 : Radians(options.rotation_vector_target_angle_degrees()));
  }

  template <typename R>
  absl::Status Convert(CalculatorContext* cc, std::span<const Detection> detections,
                       OutputAccess<R> first, OutputAccess<std::vector<R>> all) const {
    const auto& options = cc->Options<Options>();
    const bool is_turned = IsTurned(options);
    WEFT_ASSIGN_OR_RETURN(const ImageSize size,
                          NeedsSize(cc, is_turned) ? ImageSizeIn(kSize(cc)) : ImageSize());
    std::vector<R> rects(all.IsConnected() ? detections.size() : 1);
    for (size_t i = 0; i < rects.size(); ++i) {
      const Subject subject = {detections[i].location_data(), options, Vec2::Sides(size)};
      WEFT_RETURN_IF_ERROR(Enclose(subject, rects[i]));
      if (!is_turned) continue;
      WEFT_ASSIGN_OR_RETURN(const float rotation, Rotation(subject));
      rects[i].set_rotation(rotation);
    }
    first.Send(rects[0]);
    all.Send(std::move(rects));
    return absl::OkStatus();
  }

  static absl::Status Enclose(const Subject& subject, Rect& rect) {
    if (UsesKeypoints(subject.options)) {
      WEFT_ASSIGN_OR_RETURN(const Box hull, subject.HullOfKeypoints());
      const auto pixels = [&](Vec2 v) {
        return Vec2{std::round(v.x * subject.picture.x), std::round(v.y * subject.picture.y)};
      };
      Place(rect, pixels(hull.center()), pixels(hull.size()));
      return absl::OkStatus();
    }
    WEFT_RETURN_IF_ERROR(subject.NeedFormat(LocationData::BOUNDING_BOX));
    const auto& box = subject.location.bounding_box();
    const Vec2 size = Vec2::SizeOf(box);
    Place(rect, {box.xmin() + std::trunc(size.x / 2), box.ymin() + std::trunc(size.y / 2)}, size);
    return absl::OkStatus();
  }

  virtual absl::Status Enclose(const Subject& subject, NormalizedRect& rect) const {
    if (UsesKeypoints(subject.options)) {
      WEFT_ASSIGN_OR_RETURN(const Box hull, subject.HullOfKeypoints());
      Place(rect, hull.center(), hull.size());
      return absl::OkStatus();
    }
    WEFT_RETURN_IF_ERROR(subject.NeedFormat(LocationData::RELATIVE_BOUNDING_BOX));
    const auto& box = subject.location.relative_bounding_box();
    Place(rect, Vec2{box.xmin(), box.ymin()} + Vec2::SizeOf(box) / 2, Vec2::SizeOf(box));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(DetectionsToRectsCalculator);

class AlignmentPointsRectsCalculator : public DetectionsToRectsCalculator {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Gives a rotated square for each detection, from the two keypoints that the options "
              "must name. The square is centred on the start keypoint, and its side is twice the "
              "distance to the end keypoint, in pixels. Only NORM_RECT and NORM_RECTS get that "
              "square; RECT and RECTS get what DetectionsToRectsCalculator gives. An empty list of "
              "detections gives no packet, unless output_zero_rect_for_empty_detections is set."),
      kOne, kList, kSize, kRect, kRects, kNormRect, kNormRects, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(DetectionsToRectsCalculator::UpdateContract(cc));
    if (Turns(cc->Options<Options>())) return absl::OkStatus();
    return InvalidArgument() << "it needs rotation_vector_start_keypoint_index";
  }

 private:
  absl::Status Enclose(const Subject& subject, NormalizedRect& rect) const override {
    WEFT_ASSIGN_OR_RETURN(const Vec2 center, subject.Start());
    WEFT_ASSIGN_OR_RETURN(const Vec2 axis, subject.Axis());
    const float side = 2 * axis.length();
    Place(rect, center * subject.picture / subject.picture, Vec2{side, side} / subject.picture);
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(AlignmentPointsRectsCalculator);

class HandDetectionsFromPoseToRectsCalculator : public DetectionsToRectsCalculator {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Gives a rotated square around a palm, from three points of a pose. Each detection's "
              "keypoints must be the wrist, the little finger and the index finger. The square is "
              "centred a third of the way from the index finger to the little one, and the wrist "
              "is in the middle of its bottom edge. It needs IMAGE_SIZE, and ignores the options "
              "for rotation. RECT and RECTS get the box of DetectionsToRectsCalculator instead, "
              "rotated likewise."),
      kOne, kList, kSize, kRect, kRects, kNormRect, kNormRects, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return CheckPorts(cc, /*is_turned=*/true);
  }

 private:
  struct Palm {  // In pixels.
    Vec2 knuckles;
    Vec2 from_wrist;
  };

  static absl::StatusOr<Palm> PalmOf(const Subject& subject) {
    const auto& keypoints = subject.location.relative_keypoints();
    if (keypoints.size() < 3) {
      return InvalidArgument() << "a hand needs 3 keypoints, but a detection has "
                               << keypoints.size();
    }
    const auto pixel = [&](int index) { return Vec2::Of(keypoints[index]) * subject.picture; };
    const Vec2 wrist = pixel(0), little_finger = pixel(1), index_finger = pixel(2);
    const Vec2 knuckles = (index_finger * 2 + little_finger) / 3;
    return Palm{knuckles, knuckles - wrist};
  }

  bool IsTurned(const Options& /*options*/) const override { return true; }

  absl::StatusOr<float> Rotation(const Subject& subject) const override {
    WEFT_ASSIGN_OR_RETURN(const Palm palm, PalmOf(subject));
    return RotationFor(palm.from_wrist, std::numbers::pi_v<float> / 2);
  }

  absl::Status Enclose(const Subject& subject, NormalizedRect& rect) const override {
    WEFT_ASSIGN_OR_RETURN(const Palm palm, PalmOf(subject));
    const float side = 2 * palm.from_wrist.length();
    Place(rect, palm.knuckles / subject.picture, Vec2{side, side} / subject.picture);
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(HandDetectionsFromPoseToRectsCalculator);

}  // namespace
}  // namespace weft::internal
