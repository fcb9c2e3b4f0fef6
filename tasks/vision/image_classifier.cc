#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/task_options.pb.h"
#include "weft/tasks/vision/classes.h"
#include "weft/tasks/vision/whole_picture.h"

namespace weft::internal::task {
namespace {

// A model without labels might be an embedder.
bool IsClassifier(const ModelMetadata& model) {
  return PictureInputOf(model).ok() &&
         std::ranges::all_of(model.outputs, [](const TensorInfo& output) {
           return IsVector(output) && !output.labels.empty();
         });
}

absl::Status CheckClassifier(const ModelMetadata& model, const ImageClassifierOptions& options) {
  const bool filters = options.category_allowlist_size() + options.category_denylist_size() > 0;
  for (const TensorInfo& output : model.outputs) {
    if (!IsVector(output)) {
      return InvalidArgument() << "it is no classifier, whose outputs are [1, classes]; it gives ["
                               << absl::StrJoin(output.slot.dims, ", ") << "]";
    }
    if (filters && output.labels.empty())
      return InvalidArgument() << "classes are chosen by their labels, but the model has none";
  }
  return absl::OkStatus();
}

// From that output in "outputs" to the stream "head_N".
void AddHead(const Model& model, int index, const ImageClassifierOptions& options, Plan& plan) {
  plan.Add({{"$INDEX", absl::StrCat(index)}, {"$NEXT", absl::StrCat(index + 1)}}, R"pb(
    node {
      calculator: "SplitTensorVectorCalculator"
      input_stream: "outputs"
      output_stream: "scores_$INDEX"
      node_options {
        [type.googleapis.com/mediapipe.SplitVectorCalculatorOptions] {
          ranges { begin: $INDEX end: $NEXT }
        }
      }
    }
    node {
      name: "head_$INDEX"
      calculator: "TensorsToClassificationCalculator"
      input_stream: "TENSORS:scores_$INDEX"
      output_stream: "CLASSIFICATIONS:head_$INDEX"
    })pb");
  plan.SetOptions(absl::StrCat("head_", index), ClassDecoding(model, index, options));
}

absl::Status PlanClassifier(const File& file, const ImageClassifierOptions& options, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(const Model model, plan.AddModel(file));
  WEFT_RETURN_IF_ERROR(CheckClassifier(model.metadata, options)) << model.path;
  WEFT_RETURN_IF_ERROR(CheckAllowlist(model, options.category_allowlist()));
  WEFT_RETURN_IF_ERROR(RunOnWholePicture(file, model, plan));
  std::string heads;
  for (int index = 0; index < std::ssize(model.metadata.outputs); ++index) {
    AddHead(model, index, options, plan);
    absl::StrAppend(&heads, " input_stream: 'head_", index, "'");
  }
  plan.Add({{"$HEADS", heads}}, R"pb(
    node {
      calculator: "ConcatenateClassificationListVectorCalculator"
      output_stream: "classes" $HEADS
    })pb");
  plan.AddResult("classes");
  plan.NameHeads(model);
  if (!plan.draws()) return absl::OkStatus();
  plan.Add(R"pb(
    node {
      name: "marks"
      calculator: "ClassesToRenderDataCalculator"
      input_stream: "CLASSIFICATIONS:classes"
      output_stream: "RENDER_DATA:marks"
    })pb");
  plan.Draw("marks");
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(ImageClassifierOptions, PlanClassifier, .name = "image_classifier",
                   .results = {"classes"}, .is_for = IsClassifier, .takes_region = true);

}  // namespace
}  // namespace weft::internal::task
