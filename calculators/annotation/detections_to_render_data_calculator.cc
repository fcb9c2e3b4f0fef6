#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mediapipe/calculators/util/detections_to_render_data_calculator.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

using mediapipe::Detection;
using mediapipe::LocationData;
using mediapipe::RenderAnnotation;
using mediapipe::RenderData;
using DetectionMarkOptions = mediapipe::DetectionsToRenderDataCalculatorOptions;

absl::StatusOr<std::vector<std::string>> LabelLines(const Detection& detection,
                                                    const DetectionMarkOptions& options) {
  const int labels = std::max(detection.label_size(), detection.label_id_size());
  if (labels != detection.score_size()) {
    return InvalidArgument() << "a detection has " << labels << " labels, but "
                             << detection.score_size() << " scores";
  }
  std::vector<std::string> lines(labels);
  for (int i = 0; i < labels; ++i) {
    const std::string name =
        i < detection.label_size() ? detection.label(i) : absl::StrCat(detection.label_id(i));
    lines[i] = absl::StrCat(name, options.text_delimiter(),
                            std::round(detection.score(i) * 100) / 100, options.text_delimiter());
  }
  if (!options.one_label_per_line()) lines = {absl::StrJoin(lines, "")};
  if (options.render_detection_id())
    lines.insert(lines.begin(), absl::StrCat("Id: ", detection.detection_id()));
  return lines;
}

class Describer {
 public:
  Describer(const Detection& detection, const DetectionMarkOptions& options, RenderData& data)
      : detection_(detection),
        options_(options),
        data_(data),
        normalized_(detection.location_data().format() == LocationData::RELATIVE_BOUNDING_BOX) {
    const auto take = [this](const auto& box) {
      left_ = box.xmin();
      top_ = box.ymin();
      width_ = box.width();
      height_ = box.height();
    };
    const LocationData& location = detection.location_data();
    normalized_ ? take(location.relative_bounding_box()) : take(location.bounding_box());
  }

  absl::Status Run() {
    if (!normalized_ && detection_.location_data().format() != LocationData::BOUNDING_BOX) {
      return InvalidArgument() << "a detection must have a BOUNDING_BOX or a RELATIVE_BOUNDING_BOX";
    }
    WEFT_ASSIGN_OR_RETURN(const std::vector<std::string> lines, LabelLines(detection_, options_));
    const double line_height =
        normalized_ ? std::max(height_ * std::min(0.1, 1.0 / (detection_.score_size() + 1)),
                               options_.min_font_height() / kTextPerLine)
                    : options_.text().font_height();
    const double inset = normalized_ ? options_.text_inset() : 0;
    for (int row = 0; const std::string& line : lines) {
      AddText("LABEL", line, top_ + inset + ++row * line_height, line_height);
    }
    AddText("FEATURE", detection_.feature_tag(), top_ + height_ - inset, line_height);
    AddBox();
    if (normalized_) AddKeypoints();
    return absl::OkStatus();
  }

 private:
  static constexpr double kTextPerLine = 0.9;

  RenderAnnotation& Add(const char* tag) {
    RenderAnnotation& annotation = *data_.add_render_annotations();
    annotation.set_scene_tag(tag);
    annotation.set_thickness(options_.thickness());
    *annotation.mutable_color() = options_.color();
    return annotation;
  }

  void AddText(const char* tag, const std::string& words, double baseline, double line_height) {
    RenderAnnotation::Text& text = *Add(tag).mutable_text() = options_.text();
    text.set_display_text(words);
    text.set_normalized(normalized_);
    text.set_left(normalized_ ? std::max(left_, 0.0) + options_.text_inset() : left_);
    text.set_baseline(normalized_ ? std::min(baseline, 1.0) : baseline);
    if (normalized_) text.set_font_height(kTextPerLine * line_height);
  }

  void AddBox() {
    RenderAnnotation::Rectangle& box = *Add("LOCATION").mutable_rectangle();
    const double right = left_ + width_, bottom = top_ + height_;
    if (right < 0 || bottom < 0 || (normalized_ && (left_ > 1 || top_ > 1))) return;
    const auto inside = [this](double value) {
      return normalized_ ? std::clamp(value, 0.0, 1.0) : value;
    };
    box.set_normalized(normalized_);
    box.set_left(inside(left_));
    box.set_top(inside(top_));
    box.set_right(inside(right));
    box.set_bottom(inside(bottom));
  }

  void AddKeypoints() {
    for (const auto& keypoint : detection_.location_data().relative_keypoints()) {
      RenderAnnotation::Point& point = *Add("KEYPOINT").mutable_point();
      point.set_normalized(true);
      point.set_x(keypoint.x());
      point.set_y(keypoint.y());
    }
  }

  const Detection& detection_;
  const DetectionMarkOptions& options_;
  RenderData& data_;
  const bool normalized_;
  double left_ = 0, top_ = 0, width_ = 0, height_ = 0;
};

class DetectionsToRenderDataCalculator : public Node {
 public:
  static constexpr Input<Detection>::Optional kOne{
      "DETECTION", "One detection, with a box in pixels or a relative one."};
  static constexpr Input<std::vector<Detection>>::Optional kVector{
      "DETECTIONS", "Any number of such detections, as a vector."};
  static constexpr Input<mediapipe::DetectionList>::Optional kList{
      "DETECTION_LIST", "Any number of such detections, as a message."};
  static constexpr Output<RenderData> kOut{"RENDER_DATA",
                                           "The drawing, for AnnotationOverlayCalculator."};
  WEFT_NODE_CONTRACT(
      Summary("Turns detections into a drawing: each one's box, its labels and scores at the top "
              "left of the box, and its feature tag at the bottom left. A detection with a "
              "relative box also gets a dot for each keypoint. It needs at least one input, and "
              "draws all that are connected. A detection that has no box, or not exactly one score "
              "for each label, is an error."),
      kOne, kVector, kList, kOut, ReadsOptions<DetectionMarkOptions>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<DetectionMarkOptions>();
    WEFT_RETURN_IF_ERROR(CheckLimits(options, {{kNotNegative, {"thickness"}},
                                               {kColorLevel, {"color"}},
                                               {kFraction, {"min_font_height", "text_inset"}}}));
    WEFT_RETURN_IF_ERROR(CheckLimits(
        options.text(),
        {{kNotNegative, {"font_height", "outline_thickness"}}, {kColorLevel, {"outline_color"}}}));
    if (cc->Inputs().NumEntries() > 0) return absl::OkStatus();
    return InvalidArgument()
           << "it needs one of the inputs DETECTION, DETECTIONS and DETECTION_LIST";
  }

  absl::Status Process(CalculatorContext* cc) override {
    const auto& options = cc->Options<DetectionMarkOptions>();
    RenderData data;
    data.set_scene_class(options.scene_class());
    const auto describe = [&](const auto& detections) -> absl::Status {
      for (const Detection& detection : detections) {
        WEFT_RETURN_IF_ERROR(Describer(detection, options, data).Run());
      }
      return absl::OkStatus();
    };
    if (!kList(cc).IsEmpty()) WEFT_RETURN_IF_ERROR(describe(kList(cc)->detection()));
    if (!kVector(cc).IsEmpty()) WEFT_RETURN_IF_ERROR(describe(*kVector(cc)));
    if (!kOne(cc).IsEmpty()) WEFT_RETURN_IF_ERROR(Describer(*kOne(cc), options, data).Run());
    if (options.produce_empty_packet() || data.render_annotations_size() > 0)
      kOut(cc).Send(std::move(data));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(DetectionsToRenderDataCalculator);

}  // namespace
}  // namespace weft::internal
