#include <algorithm>
#include <cmath>
#include <string>

#include "weft/graphs/modules/object_detector_options.pb.h"
#include "weft/models/metadata/describe_model.h"
#include "weft/models/metadata/picture_model.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/task_options.pb.h"
#include "weft/tasks/vision/classes.h"

namespace weft::internal::task {
namespace {

bool IsObjectDetector(const ModelMetadata& model) {
  return PictureInputOf(model).ok() && DetectorKindOf(model).ok();
}

ObjectDetectorModuleOptions ModuleOptions(const ModelMetadata& model,
                                          const ObjectDetectorOptions& options) {
  const auto has_threshold = [](const TensorInfo& out) { return out.score_threshold.has_value(); };
  ObjectDetectorModuleOptions module;
  if (options.has_score_threshold()) {
    module.set_min_score(options.score_threshold());
  } else if (!IsYolo(model) && std::ranges::none_of(model.outputs, has_threshold)) {
    module.set_min_score(-INFINITY);  // As in MediaPipe, which does not run YOLO models.
  }
  module.set_max_results(options.max_results());
  *module.mutable_allow_labels() = options.category_allowlist();
  *module.mutable_ignore_labels() = options.category_denylist();
  module.set_display_names_locale(options.display_names_locale());
  return module;
}

// Gives the stream to draw. Without a limit, a model with anchors reports over a thousand boxes.
const char* ChooseDrawn(const ObjectDetectorModuleOptions& module,
                        const ObjectDetectorOptions& options, Plan& plan) {
  if (options.has_score_threshold() || options.max_results() > 0 || !module.has_min_score())
    return "detections";
  plan.Add(R"pb(
    node {
      name: "likely"
      calculator: "FilterDetectionsCalculator"
      input_stream: "INPUT_DETECTIONS:detections"
      output_stream: "OUTPUT_DETECTIONS:likely_detections"
      node_options {
        [type.googleapis.com/mediapipe.FilterDetectionsCalculatorOptions] { min_score: 0.3 }
      }
    }
    node {
      name: "best"
      calculator: "ClipDetectionVectorSizeCalculator"
      input_stream: "likely_detections"
      output_stream: "best_detections"
      node_options {
        [type.googleapis.com/mediapipe.ClipVectorSizeCalculatorOptions] { max_vec_size: 20 }
      }
    })pb");
  return "best_detections";
}

absl::Status PlanObjects(const File& file, const ObjectDetectorOptions& options, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(Model model, plan.AddModel(file));
  // A YOLO export keeps its labels outside the metadata.
  WEFT_ASSIGN_OR_RETURN(model.metadata, DescribeModel(file.contents()), _ << model.path);
  WEFT_RETURN_IF_ERROR(DetectorKindOf(model.metadata).status()) << model.path;
  WEFT_RETURN_IF_ERROR(PictureInputOf(model.metadata).status()) << model.path;
  WEFT_RETURN_IF_ERROR(CheckAllowlist(model, options.category_allowlist()));
  plan.SetSidePacket("model_path", MakePacket<std::string>(model.path));
  plan.Add(R"pb(
    node {
      name: "objects"
      calculator: "ObjectDetectorModule"
      input_stream: [ "PICTURE:picture", "REGION:region" ]
      input_side_packet: "MODEL_PATH:model_path"
      output_stream: "DETECTIONS:detections"
    })pb");
  const ObjectDetectorModuleOptions module = ModuleOptions(model.metadata, options);
  plan.SetOptions("objects", module);
  plan.AddResult("detections");
  if (!plan.draws()) return absl::OkStatus();
  plan.Add({{"$DRAWN", ChooseDrawn(module, options, plan)}}, R"pb(
    node {
      calculator: "DetectionMarks"
      input_stream: "DETECTIONS:$DRAWN"
      output_stream: "MARKS:marks"
    })pb");
  plan.Draw("marks");
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(ObjectDetectorOptions, PlanObjects, .name = "object_detector",
                   .results = {"detections"}, .is_for = IsObjectDetector);

}  // namespace
}  // namespace weft::internal::task
