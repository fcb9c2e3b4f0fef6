#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/models/metadata/picture_model.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/task_options.pb.h"
#include "weft/tasks/vision/classes.h"

namespace weft::internal::task {
namespace {

// [1, classes], or [1, 1, 1, classes].
bool HasScoreForEachClass(const TensorInfo& output) {
  const std::vector<int64_t>& dims = output.slot.dims;
  return !dims.empty() &&
         std::all_of(dims.begin(), dims.end() - 1, [](int64_t extent) { return extent <= 1; });
}

// Without labels, it could as well be an embedder.
bool IsClassifier(const ModelMetadata& model) {
  return PictureInputOf(model).ok() &&
         std::ranges::all_of(model.outputs, [](const TensorInfo& output) {
           return HasScoreForEachClass(output) && !output.labels.empty();
         });
}

absl::Status CheckClassifier(const ModelMetadata& model, const ImageClassifierOptions& options) {
  const bool filters = options.category_allowlist_size() + options.category_denylist_size() > 0;
  for (const TensorInfo& output : model.outputs) {
    if (!HasScoreForEachClass(output)) {
      return InvalidArgument() << "it is no classifier, whose outputs are [1, classes]; it gives ["
                               << absl::StrJoin(output.slot.dims, ", ") << "]";
    }
    if (filters && output.labels.empty())
      return InvalidArgument() << "classes are chosen by their labels, but the model has none";
  }
  WEFT_ASSIGN_OR_RETURN(const PictureInput input, PictureInputOf(model));
  if (ElementSize(input.type) == 1 || model.inputs[0].normalization) return absl::OkStatus();
  return InvalidArgument() << "it takes floats, but has no metadata that gives their mean and std";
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
  auto decoding = ClassDecoding(model.metadata.outputs[index], options);
  decoding.clear_label_items();  // The metadata has display names too.
  decoding.set_metadata_path(model.path);
  decoding.set_metadata_output(index);
  decoding.set_display_names_locale(options.display_names_locale());
  plan.SetOptions(absl::StrCat("head_", index), decoding);
}

absl::Status PlanClassifier(const File& file, const ImageClassifierOptions& options, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(const Model model, plan.AddModel(file));
  WEFT_RETURN_IF_ERROR(CheckClassifier(model.metadata, options)) << model.path;
  plan.SetSidePacket("model", MakePacket<ModelFile>(file.contents()));
  plan.Add(R"pb(
    node {
      name: "prepare"
      calculator: "ImageToModelInputCalculator"
      input_stream: [ "IMAGE:picture", "NORM_RECT:region" ]
      input_side_packet: "MODEL:model"
      output_stream: "TENSORS:pixels"
    }
    node {
      name: "classifier"
      calculator: "InferenceCalculator"
      input_stream: "TENSORS:pixels"
      input_side_packet: "MODEL:model"
      output_stream: "TENSORS:outputs"
    })pb");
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
                   .is_for = IsClassifier, .takes_region = true);

}  // namespace
}  // namespace weft::internal::task
