#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>
#include <vector>

#include "mediapipe/calculators/util/landmarks_to_render_data_calculator.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/util/render_data.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/common/ports.h"

namespace weft::internal {
namespace {

using mediapipe::Color;
using mediapipe::RenderAnnotation;
using mediapipe::RenderData;
using LandmarkMarkOptions = mediapipe::LandmarksToRenderDataCalculatorOptions;
using Connections = std::vector<std::pair<int, int>>;

Color Gray(int level) {
  Color color;
  color.set_r(level);
  color.set_g(level);
  color.set_b(level);
  return color;
}

struct Joint {
  float x, y, z;
  bool is_shown;
  float distance = 0;  // From 0 for the nearest, to 1.
};

class Skeleton {
 public:
  Skeleton(const auto& list, bool normalized, const LandmarkMarkOptions& options, double thickness)
      : options_(options), normalized_(normalized), thickness_(thickness) {
    joints_.reserve(list.landmark_size());
    for (const auto& one : list.landmark()) {
      const bool is_hidden = (options.utilize_visibility() && one.has_visibility() &&
                              one.visibility() < options.visibility_threshold()) ||
                             (options.utilize_presence() && one.has_presence() &&
                              one.presence() < options.presence_threshold());
      joints_.push_back({one.x(), one.y(), one.z(), !is_hidden});
    }
    if (options.visualize_landmark_depth()) FindDistances();
  }

  RenderData Describe(const Connections& connections) && {
    const auto is_shown = [this](int i) { return i < std::ssize(joints_) && joints_[i].is_shown; };
    for (const auto& [from, to] : connections) {
      if (is_shown(from) && is_shown(to)) AddLine(joints_[from], joints_[to]);
    }
    for (const Joint& joint : joints_) {
      if (joint.is_shown && options_.render_landmarks()) AddPoint(joint);
    }
    return std::move(data_);
  }

 private:
  void FindDistances() {
    float nearest = INFINITY, farthest = 0;
    for (const Joint& joint : joints_) {
      nearest = std::min(nearest, joint.z);
      farthest = std::max(farthest, joint.z);
    }
    shows_depth_ = farthest - nearest > 1e-3f;
    for (Joint& joint : joints_) {
      const float distance = (joint.z - nearest) / (farthest - nearest + 1e-6f);
      joint.distance = std::isfinite(distance) ? distance : 0;
    }
  }

  Color LineColorAt(const Joint& joint) const {
    const Color& far = options_.min_depth_line_color();
    const Color near =
        options_.has_max_depth_line_color() ? options_.max_depth_line_color() : Gray(255);
    const auto mix = [t = joint.distance](int at_far, int at_near) {
      return static_cast<int>(std::clamp(at_far * t + at_near * (1 - t), 0.0f, 255.0f));
    };
    Color color;
    color.set_r(mix(far.r(), near.r()));
    color.set_g(mix(far.g(), near.g()));
    color.set_b(mix(far.b(), near.b()));
    return color;
  }

  void AddLine(const Joint& from, const Joint& to) {
    const auto place = [&](auto& line) {
      line.set_normalized(normalized_);
      line.set_x_start(from.x);
      line.set_y_start(from.y);
      line.set_x_end(to.x);
      line.set_y_end(to.y);
    };
    RenderAnnotation& annotation = *data_.add_render_annotations();
    annotation.set_thickness(thickness_);
    if (shows_depth_) {
      RenderAnnotation::GradientLine& line = *annotation.mutable_gradient_line();
      place(line);
      *line.mutable_color1() = LineColorAt(from);
      *line.mutable_color2() = LineColorAt(to);
    } else {
      place(*annotation.mutable_line());
      *annotation.mutable_color() = options_.connection_color();
    }
  }

  void AddPoint(const Joint& joint) {
    RenderAnnotation& annotation = *data_.add_render_annotations();
    annotation.set_scene_tag("KEYPOINT");
    RenderAnnotation::Point& point = *annotation.mutable_point();
    point.set_normalized(normalized_);
    point.set_x(joint.x);
    point.set_y(joint.y);
    if (shows_depth_) {
      *annotation.mutable_color() = Gray(255 - static_cast<int>(255 * joint.distance));
      annotation.set_thickness(
          std::trunc(std::lerp(options_.max_depth_circle_thickness(),
                               options_.min_depth_circle_thickness(), double{joint.distance})));
    } else {
      *annotation.mutable_color() = options_.landmark_color();
      annotation.set_thickness(thickness_);
    }
  }

  const LandmarkMarkOptions& options_;
  const bool normalized_;
  const double thickness_;
  std::vector<Joint> joints_;
  bool shows_depth_ = false;
  RenderData data_;
};

class LandmarksToRenderDataCalculator : public Node {
 public:
  static constexpr Input<mediapipe::LandmarkList>::Optional kIn{
      "LANDMARKS", "Landmarks whose x and y are in pixels. Connect either this or NORM_LANDMARKS."};
  static constexpr Input<mediapipe::NormalizedLandmarkList>::Optional kNormIn{
      "NORM_LANDMARKS",
      "Landmarks whose x and y are fractions of the picture's width and height. Connect either "
      "this or LANDMARKS."};
  static constexpr Input<float>::Optional kScale{
      "RENDER_SCALE",
      "Multiplies the option thickness. If it is connected, landmarks that come without it are an "
      "error."};
  static constexpr Output<RenderData> kOut{"RENDER_DATA",
                                           "The drawing, for AnnotationOverlayCalculator."};
  WEFT_NODE_CONTRACT(Summary("Turns landmarks into dots to draw, with lines between the pairs that "
                             "landmark_connections lists. By default, their depth decides the "
                             "colours and the sizes of the dots: see visualize_landmark_depth."),
                     kIn, kNormIn, kScale, kOut, ReadsOptions<LandmarkMarkOptions>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(CheckLimits(
        cc->Options<LandmarkMarkOptions>(),
        {{kNotNegative, {"thickness", "min_depth_circle_thickness", "max_depth_circle_thickness"}},
         {kFraction, {"visibility_threshold", "presence_threshold"}},
         {kColorLevel,
          {"landmark_color", "connection_color", "min_depth_line_color",
           "max_depth_line_color"}}}));
    const auto& indices = cc->Options<LandmarkMarkOptions>().landmark_connections();
    if (indices.size() % 2 != 0 || std::ranges::any_of(indices, [](int i) { return i < 0; })) {
      return InvalidArgument() << "landmark_connections must be pairs of indices";
    }
    return NeedOneInput(cc, {kIn.Tag(), kNormIn.Tag()});
  }

  absl::Status Open(CalculatorContext* cc) final {
    connections_ = ConnectionsOf(cc->Options<LandmarkMarkOptions>());
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) final {
    if (kIn(cc).IsEmpty() && kNormIn(cc).IsEmpty()) return absl::OkStatus();
    if (kScale(cc).IsConnected() && kScale(cc).IsEmpty()) {
      return InvalidArgument() << "landmarks came without a RENDER_SCALE";
    }
    const auto& options = cc->Options<LandmarkMarkOptions>();
    const double thickness = options.thickness() * kScale(cc).GetOr(1);
    Skeleton skeleton = kIn(cc).IsEmpty() ? Skeleton(*kNormIn(cc), true, options, thickness)
                                          : Skeleton(*kIn(cc), false, options, thickness);
    kOut(cc).Send(std::move(skeleton).Describe(connections_));
    return absl::OkStatus();
  }

 private:
  virtual Connections ConnectionsOf(const LandmarkMarkOptions& options) const {
    Connections pairs;
    for (int i = 0; i < options.landmark_connections_size(); i += 2) {
      pairs.emplace_back(options.landmark_connections(i), options.landmark_connections(i + 1));
    }
    return pairs;
  }

  Connections connections_;
};
WEFT_REGISTER_CALCULATOR(LandmarksToRenderDataCalculator);

class FaceLandmarksToRenderDataCalculator : public LandmarksToRenderDataCalculator {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Turns the 468 landmarks of a face mesh into dots to draw, with lines along the "
              "lips, the eyes, the eyebrows and the outline of the face. With 478 landmarks, it "
              "also outlines the irises. It ignores the option landmark_connections."),
      kIn, kNormIn, kScale, kOut, ReadsOptions<LandmarkMarkOptions>());

 private:
  Connections ConnectionsOf(const LandmarkMarkOptions& /*options*/) const override {
    const std::initializer_list<std::initializer_list<int>> contours = {
        // The lips, outside and inside.
        {61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291},
        {61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291},
        {78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308},
        {78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308},
        // Twice: the lids of an eye, its brow, and an iris.
        {33, 7, 163, 144, 145, 153, 154, 155, 133},
        {33, 246, 161, 160, 159, 158, 157, 173, 133},
        {46, 53, 52, 65, 55},
        {70, 63, 105, 66, 107},
        {474, 475, 476, 477, 474},
        {263, 249, 390, 373, 374, 380, 381, 382, 362},
        {263, 466, 388, 387, 386, 385, 384, 398, 362},
        {276, 283, 282, 295, 285},
        {300, 293, 334, 296, 336},
        {469, 470, 471, 472, 469},
        // The outline, from the forehead to the chin and back.
        {10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
         152},
        {152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109, 10}};
    Connections pairs;
    for (const auto& contour : contours) {
      for (const int* i = contour.begin() + 1; i != contour.end(); ++i)
        pairs.emplace_back(i[-1], *i);
    }
    return pairs;
  }
};
WEFT_REGISTER_CALCULATOR(FaceLandmarksToRenderDataCalculator);

}  // namespace
}  // namespace weft::internal
