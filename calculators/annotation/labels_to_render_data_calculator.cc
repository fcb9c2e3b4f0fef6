#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mediapipe/calculators/util/labels_to_render_data_calculator.pb.h"
#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/util/render_data.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/common/ports.h"
#include "weft/formats/video_header.h"

namespace weft::internal {
namespace {

using LabelMarkOptions = mediapipe::LabelsToRenderDataCalculatorOptions;
using Lines = std::vector<std::string>;

void DescribeLine(const LabelMarkOptions& options, int index, const std::string& words,
                  double baseline, mediapipe::RenderAnnotation& line) {
  line.set_thickness(options.thickness());
  if (options.color().empty()) {
    line.mutable_color()->set_r(255);
  } else {
    *line.mutable_color() = options.color(index % options.color_size());
  }
  auto& text = *line.mutable_text();
  text.set_display_text(words);
  text.set_font_height(options.font_height_px());
  text.set_font_face(options.font_face());
  text.set_left(options.horizontal_offset_px());
  text.set_baseline(baseline);
  if (options.outline_thickness() <= 0) return;
  text.set_outline_thickness(options.outline_thickness());
  if (options.outline_color().empty()) return;
  *text.mutable_outline_color() = options.outline_color(index % options.outline_color_size());
}

class LabelsToRenderDataCalculator : public Node {
 public:
  static constexpr Input<mediapipe::ClassificationList>::Optional kClasses{
      "CLASSIFICATIONS", "The classes whose labels to show. Connect either this or LABELS."};
  static constexpr Input<Lines>::Optional kLabels{
      "LABELS", "The text of each line. Connect either this or CLASSIFICATIONS."};
  static constexpr Input<std::vector<float>>::Optional kScores{
      "SCORES",
      "Exactly one score for each of LABELS, which is shown after the label and a colon. It "
      "excludes CLASSIFICATIONS."};
  static constexpr Input<VideoHeader>::Optional kHeader{
      "VIDEO_PRESTREAM",
      "Gives the picture's height. The location BOTTOM_LEFT needs it, no later than the first "
      "labels."};
  static constexpr Output<mediapipe::RenderData> kOut{
      "RENDER_DATA", "The drawing, for AnnotationOverlayCalculator."};
  WEFT_NODE_CONTRACT(
      Summary("Turns labels into lines of text to draw in a corner of the picture. It takes the "
              "first max_num_labels in the order given, and does not sort them by score."),
      kClasses, kLabels, kScores, kHeader, kOut, ReadsOptions<LabelMarkOptions>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(
        CheckLimits(cc->Options<LabelMarkOptions>(),
                    {{kNotNegative, {"thickness", "outline_thickness", "max_num_labels"}},
                     {kPositive, {"font_height_px"}},
                     {kColorLevel, {"color", "outline_color"}}}));
    if (kScores(cc).IsConnected() && kClasses(cc).IsConnected()) {
      return InvalidArgument()
             << "SCORES goes only with LABELS; for the scores of CLASSIFICATIONS, "
                "set display_classification_score";
    }
    if (cc->Options<LabelMarkOptions>().location() == LabelMarkOptions::BOTTOM_LEFT &&
        !kHeader(cc).IsConnected()) {
      return InvalidArgument() << "BOTTOM_LEFT needs VIDEO_PRESTREAM, for the picture's height";
    }
    return NeedOneInput(cc, {kClasses.Tag(), kLabels.Tag()});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (!kHeader(cc).IsEmpty()) height_ = kHeader(cc)->height;
    if (kClasses(cc).IsEmpty() && kLabels(cc).IsEmpty()) return absl::OkStatus();
    const auto& options = cc->Options<LabelMarkOptions>();
    WEFT_ASSIGN_OR_RETURN(const Lines lines, LinesIn(cc));
    const int count = std::min(static_cast<int>(lines.size()), options.max_num_labels());
    const double pitch = std::ceil(1.25 * options.font_height_px());
    double top = options.vertical_offset_px();
    if (options.location() == LabelMarkOptions::BOTTOM_LEFT) {
      if (!height_) return InvalidArgument() << "labels came, but VIDEO_PRESTREAM did not";
      top += *height_ - count * pitch;
    }
    mediapipe::RenderData data;
    for (int i = 0; i < count; ++i) {
      DescribeLine(options, i, lines[i], top + (i + 1) * pitch, *data.add_render_annotations());
    }
    kOut(cc).Send(std::move(data));
    return absl::OkStatus();
  }

 private:
  static absl::StatusOr<Lines> LinesIn(CalculatorContext* cc) {
    Lines lines = kLabels(cc).GetOr(Lines());
    if (!kClasses(cc).IsEmpty()) {
      const auto& options = cc->Options<LabelMarkOptions>();
      for (const mediapipe::Classification& one : kClasses(cc)->classification()) {
        lines.push_back(options.use_display_name() ? one.display_name() : one.label());
        if (options.display_classification_score())
          absl::StrAppend(&lines.back(), ":", one.score());
      }
    } else if (kScores(cc).IsConnected()) {
      const std::vector<float> scores = kScores(cc).GetOr(std::vector<float>());
      if (scores.size() != lines.size()) {
        return InvalidArgument() << "there are " << lines.size() << " labels, but " << scores.size()
                                 << " scores";
      }
      for (size_t i = 0; i < lines.size(); ++i) absl::StrAppend(&lines[i], ":", scores[i]);
    }
    return lines;
  }

  std::optional<int> height_;
};
WEFT_REGISTER_CALCULATOR(LabelsToRenderDataCalculator);

}  // namespace
}  // namespace weft::internal
