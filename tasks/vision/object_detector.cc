#include <algorithm>
#include <cmath>
#include <string>

#include "weft/graphs/modules/object_detector_options.pb.h"
#include "weft/models/metadata/picture_model.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/task_options.pb.h"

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

absl::Status PlanObjects(const File& file, const ObjectDetectorOptions& options, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(const Model model, plan.AddModel(file));
  WEFT_RETURN_IF_ERROR(DetectorKindOf(model.metadata).status()) << model.path;
  WEFT_RETURN_IF_ERROR(PictureInputOf(model.metadata).status()) << model.path;
  plan.SetSidePacket("model_path", MakePacket<std::string>(model.path));
  plan.Add(R"pb(
    node {
      name: "objects"
      calculator: "ObjectDetectorModule"
      input_stream: [ "PICTURE:picture", "REGION:region" ]
      input_side_packet: "MODEL_PATH:model_path"
      output_stream: "DETECTIONS:detections"
    })pb");
  plan.SetOptions("objects", ModuleOptions(model.metadata, options));
  plan.AddResult("detections");
  if (!plan.draws()) return absl::OkStatus();
  plan.Add(R"pb(
    node {
      name: "marks"
      calculator: "DetectionsToRenderDataCalculator"
      input_stream: "DETECTIONS:detections"
      output_stream: "RENDER_DATA:marks"
      node_options {
        [type.googleapis.com/mediapipe.DetectionsToRenderDataCalculatorOptions] {
          color { r: 0 g: 255 b: 128 }
          thickness: 3
          text_delimiter: " "
          text { outline_thickness: 2 }
        }
      }
    })pb");
  plan.Draw("marks");
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(ObjectDetectorOptions, PlanObjects, .name = "object_detector",
                   .is_for = IsObjectDetector);

}  // namespace
}  // namespace weft::internal::task
