#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "mediapipe/calculators/tensor/tensors_to_classification_calculator.pb.h"
#include "mediapipe/framework/formats/classification.pb.h"
#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/detection/class_filter.h"
#include "weft/calculators/detection/labels.h"

namespace weft::internal {
namespace {

using Options = mediapipe::TensorsToClassificationCalculatorOptions;

absl::StatusOr<Labels> LabelsOf(const Options& options, const Resources& resources) {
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
      "Exactly one tensor, float32 or quantised, of any shape, with a score for each class. The "
      "scores are used as they are, with no softmax."};
  static constexpr Output<mediapipe::ClassificationList> kOut{"CLASSIFICATIONS",
                                                              "The classes that pass the filters."};
  WEFT_NODE_CONTRACT(
      Summary("Turns a classifier's scores into a list of classes, each with its index, its score "
              "and, if the options give labels, its label. The list is in the order of the classes "
              "unless top_k or sort_by_descending_score is set. It is sent even if no class passes "
              "the filters."),
      kTensors, kOut, ReadsOptions<Options>({"min_score_threshold", "top_k"}));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    if (options.binary_classification() &&
        options.allow_classes_size() + options.ignore_classes_size() > 0) {
      return InvalidArgument() << "binary_classification cannot go with a list of classes";
    }
    WEFT_RETURN_IF_ERROR(CheckLimits(options, {{kAnyNumber, {"min_score_threshold"}}}));
    return ClassFilter::Of(options).status();
  }

  absl::Status Open(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(classes_, ClassFilter::Of(cc->Options<Options>()));
    WEFT_ASSIGN_OR_RETURN(labels_, LabelsOf(cc->Options<Options>(), cc->GetResources()));
    return absl::OkStatus();
  }

  absl::Status Decode(CalculatorContext* cc) override {
    if (kTensors(cc).IsEmpty()) return absl::OkStatus();
    if (kTensors(cc)->size() != 1)
      return InvalidArgument() << "it takes one tensor, but TENSORS has " << kTensors(cc)->size();
    const auto options = cc->CurrentOptions<Options>();
    WEFT_ASSIGN_OR_RETURN(std::vector<Scored> kept, Choose(kTensors(cc)->front(), *options));
    if (options->top_k() > 0 || options->sort_by_descending_score())
      std::ranges::sort(kept, {}, [](Scored one) { return std::pair(-one.score, one.id); });
    if (options->top_k() > 0 && options->top_k() < std::ssize(kept)) kept.resize(options->top_k());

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

  absl::StatusOr<std::vector<Scored>> Choose(const Tensor& tensor, const Options& options) const {
    const bool is_binary = options.binary_classification();
    WEFT_ASSIGN_OR_RETURN(const ModelOutput output,
                          ModelOutput::Read(tensor, "scores", is_binary ? 1 : -1));
    const std::span<const float> scores = output.values();
    if (const size_t classes = is_binary ? 2 : scores.size();
        !labels_.empty() && labels_.size() != classes) {
      return InvalidArgument() << "there are " << labels_.size() << " labels, but " << classes
                               << " classes";
    }
    if (is_binary) return std::vector<Scored>{{0, scores[0]}, {1, 1 - scores[0]}};
    std::vector<Scored> kept;
    for (int id = 0; id < std::ssize(scores); ++id) {
      const bool is_enough = options.has_min_score_threshold()
                                 ? scores[id] >= options.min_score_threshold()
                                 : !std::isnan(scores[id]);
      if (is_enough && classes_.Passes(id)) kept.push_back({id, scores[id]});
    }
    return kept;
  }

  ClassFilter classes_;
  Labels labels_;
};
WEFT_REGISTER_CALCULATOR(TensorsToClassificationCalculator);

}  // namespace
}  // namespace weft::internal
