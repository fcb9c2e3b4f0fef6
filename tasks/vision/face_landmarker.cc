// The face detector, and the face landmarker that is built on it.

#include "weft/tasks/vision/face_landmarker.h"

#include <array>

#include "weft/calculators/face/face_matrix_calculator.pb.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/vision.h"
#include "weft/tasks/vision/bundled_models.h"
#include "weft/tasks/vision/tracker.h"

namespace weft::internal::task {
namespace {

constexpr char kCanonicalFace[] = "geometry_pipeline_metadata_landmarks.binarypb";

// From the stream `picture` to "found_faces".
absl::Status FindFaces(const File& file, const char* picture, float min_score, float max_overlap,
                       Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(const Model model, plan.AddModel(file));
  WEFT_ASSIGN_OR_RETURN(const std::string module, FaceDetectorModuleFor(model));
  WEFT_ASSIGN_OR_RETURN(const auto options, DetectorOptions(model, min_score, max_overlap));
  plan.Add({{"$MODULE", module}, {"$IN", picture}}, R"pb(
    node {
      name: "search"
      calculator: "$MODULE"
      input_stream: [ "PICTURE:$IN", "REGION:region" ]
      output_stream: "DETECTIONS:found_faces"
    })pb");
  plan.SetOptions("search", options);
  return absl::OkStatus();
}

bool IsFaceDetector(const ModelMetadata& model) {
  return Fits(model, kFaceDetector) || Fits(model, kFullRangeFaceDetector);
}

absl::Status PlanDetector(const File& file, const FaceDetectorOptions& options, Plan& plan) {
  WEFT_RETURN_IF_ERROR(FindFaces(file, "picture", options.min_detection_confidence(),
                                 options.min_suppression_threshold(), plan));
  plan.Add(R"pb(
    output_stream: "detections"
    node {
      calculator: "ClampDetectionsCalculator"
      input_stream: "DETECTIONS:found_faces"
      output_stream: "DETECTIONS:detections"
    })pb");
  if (!plan.draws()) return absl::OkStatus();
  plan.Add(R"pb(
    node {
      calculator: "DetectionMarks"
      input_stream: "DETECTIONS:detections"
      output_stream: "MARKS:marks"
    })pb");
  plan.Draw("marks");
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(FaceDetectorOptions, PlanDetector, .name = "face_detector",
                   .results = {"detections"}, .is_for = IsFaceDetector);

absl::Status FindRegions(const File& bundle, float min_score, Plan& plan) {
  plan.Add(R"pb(
    # Level with the eyes.
    node {
      calculator: "DetectionsToRectsCalculator"
      input_stream: [ "DETECTIONS:found_faces", "IMAGE_SIZE:size" ]
      output_stream: "NORM_RECTS:found_boxes"
      node_options {
        [type.googleapis.com/mediapipe.DetectionsToRectsCalculatorOptions] {
          rotation_vector_start_keypoint_index: 0
          rotation_vector_end_keypoint_index: 1
          rotation_vector_target_angle_degrees: 0
        }
      }
    }
    node {
      calculator: "RectTransformationCalculator"
      input_stream: [ "NORM_RECTS:found_boxes", "IMAGE_SIZE:size" ]
      output_stream: "found_regions"
      node_options {
        [type.googleapis.com/mediapipe.RectTransformationCalculatorOptions] {
          scale_x: 1.5
          scale_y: 1.5
        }
      }
    })pb");
  WEFT_ASSIGN_OR_RETURN(const File detector, bundle.Entry(kFaceDetector.entry));
  return FindFaces(detector, "picture_to_search", min_score, 0.5f, plan);
}

// In the loop, it gives "face".
absl::Status FindMesh(const File& bundle, float min_presence, bool smooths, Plan& plan) {
  plan.Add({{"$ROUGH_", smooths ? "rough_" : ""}}, R"pb(
    node {
      name: "face"
      calculator: "FaceMeshV2Module"
      input_stream: [ "PICTURE:loop_picture", "REGION:subject" ]
      output_stream: [ "LANDMARKS:$ROUGH_face", "NEXT_REGION:new_region" ]
    })pb");
  WEFT_ASSIGN_OR_RETURN(const Model model, AddEntry(bundle, kFaceMesh, plan));
  WEFT_ASSIGN_OR_RETURN(const auto options, LandmarksOptions(model, min_presence));
  plan.SetOptions("face", options);
  if (smooths) AddSmoothing("rough_face", "face", plan);
  return absl::OkStatus();
}

absl::Status AddBlendshapes(const File& bundle, Plan& plan) {
  Gather("ClassificationList", "expression", "expressions", plan);
  plan.AddListResult<mediapipe::ClassificationList>("blendshapes", "expressions");
  return ReadExpression(bundle, "face", "loop_picture", "expression", plan);
}

absl::Status AddMatrices(const File& bundle, Plan& plan) {
  plan.Add(R"pb(
    node {
      name: "head"
      calculator: "FaceMatrixCalculator"
      input_stream: [ "LANDMARKS:face", "IMAGE_SIZE:loop_size" ]
      output_stream: "MATRIX:head"
    })pb");
  WEFT_ASSIGN_OR_RETURN(const File canonical_face, bundle.Entry(kCanonicalFace));
  FaceMatrixCalculatorOptions options;
  options.set_canonical_face_path(plan.AddFile(canonical_face));
  plan.SetOptions("head", options);
  Gather("AffineMatrix", "head", "heads", plan);
  plan.AddListResult<std::array<float, 16>>("matrices", "heads");
  return absl::OkStatus();
}

absl::Status PlanLandmarker(const File& bundle, const FaceLandmarkerOptions& options, Plan& plan) {
  const bool smooths =
      options.has_smooth_landmarks() ? options.smooth_landmarks() : options.num_faces() == 1;
  AddTrackingLoop({options.num_faces(), options.min_tracking_confidence(),
                   ChooseRegionsCalculatorOptions::LATER_REPLACES},
                  plan);
  WEFT_RETURN_IF_ERROR(FindRegions(bundle, options.min_face_detection_confidence(), plan));
  WEFT_RETURN_IF_ERROR(
      FindMesh(bundle, options.min_face_presence_confidence(), plan.tracks() && smooths, plan));
  Gather("NormalizedLandmarkListVector", "face", "faces", plan);
  Gather("NormalizedRect", "next_region", "next_regions", plan);
  AddIds(LooksCalculatorOptions::FACE, "faces", plan);
  plan.AddListResult<mediapipe::NormalizedLandmarkList>("landmarks", "faces");
  if (options.output_face_blendshapes() || plan.Wants("blendshapes")) {
    WEFT_RETURN_IF_ERROR(AddBlendshapes(bundle, plan));
  }
  if (options.output_facial_transformation_matrixes() || plan.Wants("matrices")) {
    WEFT_RETURN_IF_ERROR(AddMatrices(bundle, plan));
  }
  DrawSubjects("FaceMarks", "faces", plan);
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(FaceLandmarkerOptions, PlanLandmarker, .name = "face_landmarker",
                   .results = {"landmarks", "ids", "blendshapes", "matrices"},
                   .entries = {kFaceDetector.entry, kFaceMesh.entry, kBlendshapes.entry,
                               kCanonicalFace});

}  // namespace

absl::Status ReadExpression(const File& bundle, const char* face, const char* picture,
                            const char* to, Plan& plan) {
  plan.Add({{"$FACE", face}, {"$IN", picture}, {"$TO", to}}, R"pb(
    node {
      name: "expression"
      calculator: "FaceBlendshapesModule"
      input_stream: [ "LANDMARKS:$FACE", "PICTURE:$IN" ]
      output_stream: "BLENDSHAPES:$TO"
    })pb");
  WEFT_ASSIGN_OR_RETURN(const Model model, AddEntry(bundle, kBlendshapes, plan));
  BlendshapesModuleOptions options;
  options.set_model_path(model.path);
  plan.SetOptions("expression", options);
  return absl::OkStatus();
}

}  // namespace weft::internal::task
