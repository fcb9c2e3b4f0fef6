// From a classifier's scores to its classes, and from those to a drawing.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "mediapipe/calculators/tensor/tensors_to_classification_calculator.pb.h"
#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/util/render_data.pb.h"
#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/detection/class_filter.h"
#include "weft/calculators/detection/labels.h"
#include "weft/calculators/detection/scores.h"

namespace weft::internal {
namespace {

using ClassificationOptions = mediapipe::TensorsToClassificationCalculatorOptions;

absl::StatusOr<Labels> LabelsIn(const ClassificationOptions& options, const Resources& resources) {
  Labels labels;
  if (!options.label_map_path().empty()) {
    WEFT_ASSIGN_OR_RETURN(const auto names, ReadLabels(resources, options.label_map_path()));
    labels = NumberLabels(names);
  } else if (options.label_items_size() > 0) {
    labels.insert(options.label_items().begin(), options.label_items().end());
  } else {
    for (const auto& entry : options.label_map().entries())
      labels[entry.id()].set_name(entry.label());
  }
  return labels;
}

class TensorsToClassificationCalculator : public DecoderNode {
 public:
  static constexpr Input<std::vector<Tensor>> kTensors{
      "TENSORS",
      "Exactly one tensor, float32 or quantised, of any shape, with a score for each class."};
  static constexpr Output<mediapipe::ClassificationList> kOut{"CLASSIFICATIONS",
                                                              "The classes that pass the filters."};
  WEFT_NODE_CONTRACT(
      Summary("Turns a classifier's scores into a list of classes, each with its index, its score "
              "and, if the options or the model give labels, its label. The list is in the order "
              "of the classes unless top_k or sort_by_descending_score is set. It is sent even if "
              "no class passes the filters."),
      kTensors, kOut, ReadsOptions<ClassificationOptions>({"min_score_threshold", "top_k"}));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<ClassificationOptions>();
    if (options.binary_classification() &&
        options.allow_classes_size() + options.ignore_classes_size() > 0) {
      return InvalidArgument() << "binary_classification cannot go with a list of classes";
    }
    WEFT_RETURN_IF_ERROR(CheckLimits(options, {{kAnyNumber, {"min_score_threshold"}}}));
    return ClassFilter::Of(options).status();
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto& options = cc->Options<ClassificationOptions>();
    WEFT_ASSIGN_OR_RETURN(classes_, ClassFilter::Of(options));
    WEFT_ASSIGN_OR_RETURN(labels_, LabelsIn(options, cc->GetResources()));
    if (options.metadata_path().empty()) return absl::OkStatus();
    return UseMetadata(options, cc->GetResources());
  }

  absl::Status Decode(CalculatorContext* cc) override {
    if (kTensors(cc).IsEmpty()) return absl::OkStatus();
    if (kTensors(cc)->size() != 1)
      return InvalidArgument() << "it takes one tensor, but TENSORS has " << kTensors(cc)->size();
    const auto options = cc->CurrentOptions<ClassificationOptions>();
    WEFT_ASSIGN_OR_RETURN(std::vector<Scored> kept, Choose(kTensors(cc)->front(), *options));
    Rank(*options, kept);

    mediapipe::ClassificationList list;
    for (const auto [id, score] : kept) {
      mediapipe::Classification& item = *list.add_classification();
      item.set_index(id);
      item.set_score(score);
      const auto label = labels_.find(id);
      if (label == labels_.end()) continue;
      item.set_label(label->second.name());
      if (label->second.has_display_name()) item.set_display_name(label->second.display_name());
    }
    kOut(cc).Send(std::move(list));
    return absl::OkStatus();
  }

 private:
  struct Scored {
    int id;
    float score;
  };

  // A quantised model's scores often tie. These two algorithms break ties as MediaPipe does, and so
  // decide for the same classes.
  static void Rank(const ClassificationOptions& options, std::vector<Scored>& classes) {
    const auto is_better = [](Scored one, Scored other) { return one.score > other.score; };
    if (options.top_k() > 0) {
      const auto end = classes.begin() + std::min<int64_t>(options.top_k(), std::ssize(classes));
      std::partial_sort(classes.begin(), end, classes.end(), is_better);
      classes.erase(end, classes.end());
    } else if (options.sort_by_descending_score()) {
      std::sort(classes.begin(), classes.end(), is_better);
    }
  }

  absl::Status UseMetadata(const ClassificationOptions& options, const Resources& resources) {
    WEFT_ASSIGN_OR_RETURN(const ModelMetadata model,
                          ReadDescription(resources, options.metadata_path()));
    if (options.metadata_output() < 0 || options.metadata_output() >= std::ssize(model.outputs)) {
      return InvalidArgument() << "metadata_output is " << options.metadata_output() << ", but "
                               << options.metadata_path() << " has " << model.outputs.size()
                               << " outputs";
    }
    const TensorInfo& output = model.outputs[options.metadata_output()];
    if (labels_.empty()) labels_ = LabelsOf(output, options.display_names_locale());
    calibration_ = output.calibration;
    usual_threshold_ = output.score_threshold.value_or(usual_threshold_);
    return absl::OkStatus();
  }

  std::vector<float> ScoresOf(std::span<const float> numbers,
                              const ClassificationOptions& options) const {
    std::vector<float> scores(numbers.begin(), numbers.end());
    if (options.activation() == ClassificationOptions::SOFTMAX) Softmax(scores, scores);
    if (options.activation() == ClassificationOptions::SIGMOID)
      std::ranges::transform(scores, scores.begin(), Sigmoid);
    for (int id = 0; calibration_ && id < std::ssize(scores); ++id) {
      scores[id] = Calibrated(*calibration_, id, scores[id]);
    }
    return scores;
  }

  absl::StatusOr<std::vector<Scored>> Choose(const Tensor& tensor,
                                             const ClassificationOptions& options) const {
    const bool is_binary = options.binary_classification();
    WEFT_ASSIGN_OR_RETURN(const ModelOutput output,
                          ModelOutput::Read(tensor, "scores", is_binary ? 1 : -1));
    const std::vector<float> scores = ScoresOf(output.values(), options);
    if (const size_t classes = is_binary ? 2 : scores.size();
        !labels_.empty() && labels_.size() != classes) {
      return InvalidArgument() << "there are " << labels_.size() << " labels, but " << classes
                               << " classes";
    }
    if (is_binary) return std::vector<Scored>{{0, scores[0]}, {1, 1 - scores[0]}};
    const float threshold =
        options.has_min_score_threshold() ? options.min_score_threshold() : usual_threshold_;
    std::vector<Scored> kept;
    for (int id = 0; id < std::ssize(scores); ++id) {
      if (scores[id] >= threshold && classes_.Passes(id)) kept.push_back({id, scores[id]});
    }
    return kept;
  }

  ClassFilter classes_;
  Labels labels_;
  std::optional<ScoreCalibration> calibration_;
  float usual_threshold_ = -INFINITY;
};
WEFT_REGISTER_CALCULATOR(TensorsToClassificationCalculator);

class ClassesToRenderDataCalculator : public Node {
 public:
  static constexpr Input<std::vector<mediapipe::ClassificationList>> kIn{
      "CLASSIFICATIONS", "A list for each of a classifier's outputs, highest score first."};
  static constexpr Output<mediapipe::RenderData> kOut{
      "RENDER_DATA", "The drawing, for AnnotationOverlayCalculator."};
  WEFT_NODE_CONTRACT(
      Summary("Writes the first three classes of each list, with their scores, at the top left of "
              "the picture. The text grows with the picture. A class is shown by its display name, "
              "or else by its label, or else by its index."),
      kIn, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    constexpr int kShown = 3;
    constexpr double kHeight = 0.035, kPitch = 0.06, kMargin = 0.02;  // Of the picture.
    mediapipe::RenderData data;
    for (const mediapipe::ClassificationList& list : *kIn(cc)) {
      for (int i = 0; i < std::min(kShown, list.classification_size()); ++i) {
        mediapipe::RenderAnnotation& line = *data.add_render_annotations();
        line.mutable_color()->set_g(255);
        line.mutable_color()->set_b(128);
        mediapipe::RenderAnnotation::Text& text = *line.mutable_text();
        text.set_display_text(TextOf(list.classification(i)));
        text.set_normalized(true);
        text.set_left(kMargin);
        text.set_baseline(kPitch * data.render_annotations_size());
        text.set_font_height(kHeight);
        text.set_outline_thickness(2);
      }
    }
    kOut(cc).Send(std::move(data));
    return absl::OkStatus();
  }

 private:
  static std::string TextOf(const mediapipe::Classification& one) {
    const std::string& name = one.display_name().empty() ? one.label() : one.display_name();
    return absl::StrFormat("%s %.2f", name.empty() ? std::to_string(one.index()) : name,
                           one.score());
  }
};
WEFT_REGISTER_CALCULATOR(ClassesToRenderDataCalculator);

}  // namespace
}  // namespace weft::internal
