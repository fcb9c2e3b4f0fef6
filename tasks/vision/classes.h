// From a task's classifier options and a model's labels to the options of the node that decodes.

#ifndef WEFT_TASKS_VISION_CLASSES_H_
#define WEFT_TASKS_VISION_CLASSES_H_

#include <algorithm>
#include <string>
#include <vector>

#include "mediapipe/calculators/tensor/tensors_to_classification_calculator.pb.h"
#include "weft/framework/support/suggestion.h"
#include "weft/tasks/planning/plan.h"

namespace weft::internal::task {

// As in MediaPipe, a label that the model lacks is ignored. But it fails if the model lacks them
// all.
absl::Status CheckAllowlist(const Model& model, const auto& allowlist) {
  std::vector<std::string> labels;
  for (const TensorInfo& output : model.metadata.outputs) {
    labels.insert(labels.end(), output.labels.begin(), output.labels.end());
  }
  if (allowlist.empty() || std::ranges::find_first_of(allowlist, labels) != allowlist.end()) {
    return absl::OkStatus();
  }
  return InvalidArgument() << model.path
                           << ": it has none of the labels in category_allowlist, such as \""
                           << allowlist[0] << '"' << DidYouMean(allowlist[0], labels);
}

// `Options` has the fields of ClassifierOptions.
template <typename Options>
mediapipe::TensorsToClassificationCalculatorOptions ClassDecoding(const Model& model, int output,
                                                                  const Options& options) {
  const TensorInfo& scores = model.metadata.outputs[output];
  mediapipe::TensorsToClassificationCalculatorOptions decoding;
  decoding.set_metadata_path(model.path);
  decoding.set_metadata_output(output);
  decoding.set_display_names_locale(options.display_names_locale());
  decoding.set_sort_by_descending_score(true);
  if (options.max_results() > 0) decoding.set_top_k(options.max_results());
  if (options.has_score_threshold() || scores.score_threshold) {
    decoding.set_min_score_threshold(options.has_score_threshold() ? options.score_threshold()
                                                                   : *scores.score_threshold);
  }
  for (int index = 0; const std::string& label : scores.labels) {
    const bool is_allowed = options.category_allowlist().empty() ||
                            std::ranges::count(options.category_allowlist(), label) > 0;
    if (!is_allowed || std::ranges::count(options.category_denylist(), label) > 0) {
      decoding.add_ignore_classes(index);
    }
    ++index;
  }
  return decoding;
}

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_VISION_CLASSES_H_
