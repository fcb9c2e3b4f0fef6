// The hand landmarker, and the gesture recognizer that is built on it.

#include "mediapipe/calculators/tensor/inference_calculator.pb.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/vision.h"
#include "weft/tasks/vision/bundled_models.h"
#include "weft/tasks/vision/classes.h"
#include "weft/tasks/vision/tracker.h"

namespace weft::internal::task {
namespace {

constexpr char kHandsBundle[] = "hand_landmarker.task";
constexpr char kGesturesBundle[] = "hand_gesture_recognizer.task";

const ModelKind kCannedGestures = {
    "canned_gesture_classifier.tflite", "a gesture classifier", {128}, {}};
const ModelKind kCustomGestures = {
    "custom_gesture_classifier.tflite", "a gesture classifier", {128}, {}};

absl::Status FindPalms(const File& bundle, float min_score, Plan& plan) {
  plan.Add(R"pb(
    node {
      name: "search"
      calculator: "PalmDetectorModule"
      input_stream: [ "PICTURE:picture_to_search", "REGION:region" ]
      output_stream: "DETECTIONS:palms"
    }
    # MediaPipe's task gives the angle as 90 radians, which leaves the hand about 27 degrees askew.
    node {
      calculator: "DetectionsToRectsCalculator"
      input_stream: [ "DETECTIONS:palms", "IMAGE_SIZE:size" ]
      output_stream: "NORM_RECTS:found_boxes"
      node_options {
        [type.googleapis.com/mediapipe.DetectionsToRectsCalculatorOptions] {
          rotation_vector_start_keypoint_index: 0
          rotation_vector_end_keypoint_index: 2
          rotation_vector_target_angle: 90
        }
      }
    }
    node {
      calculator: "RectTransformationCalculator"
      input_stream: [ "NORM_RECTS:found_boxes", "IMAGE_SIZE:size" ]
      output_stream: "found_regions"
      node_options {
        [type.googleapis.com/mediapipe.RectTransformationCalculatorOptions] {
          shift_y: -0.5
          square_long: true
          scale_x: 2.6
          scale_y: 2.6
        }
      }
    })pb");
  WEFT_ASSIGN_OR_RETURN(const Model model, AddEntry(bundle, kPalmDetector, plan));
  WEFT_ASSIGN_OR_RETURN(const auto options, DetectorOptions(model, min_score, 0.3f));
  plan.SetOptions("search", options);
  return absl::OkStatus();
}

// In the loop, it gives "hand", "world_hand" and "side".
absl::Status FindJoints(const File& bundle, float min_presence, bool smooths, Plan& plan) {
  plan.Add({{"$ROUGH_", smooths ? "rough_" : ""}}, R"pb(
    node {
      name: "hand"
      calculator: "HandLandmarksModule"
      input_stream: [ "PICTURE:loop_picture", "REGION:subject" ]
      output_stream: [ "LANDMARKS:$ROUGH_hand", "WORLD_LANDMARKS:$ROUGH_world_hand" ]
      output_stream: [ "HANDEDNESS:side", "NEXT_REGION:new_region" ]
    })pb");
  WEFT_ASSIGN_OR_RETURN(const Model model, AddEntry(bundle, kHandLandmarks, plan));
  WEFT_ASSIGN_OR_RETURN(const auto options, LandmarksOptions(model, min_presence));
  plan.SetOptions("hand", options);
  if (!smooths) return absl::OkStatus();
  AddSmoothing("rough_hand", "hand", plan);
  plan.Add(R"pb(
    node {
      name: "steady_world"
      calculator: "LandmarksSmoothingCalculator"
      input_stream: [ "LANDMARKS:rough_world_hand", "SUBJECT:subject", "TIME:time" ]
      output_stream: "FILTERED_LANDMARKS:world_hand"
      node_options {
        [type.googleapis.com/mediapipe.LandmarksSmoothingCalculatorOptions] {
          one_euro_filter { min_cutoff: 0.05 beta: 80 }
        }
      }
    })pb");
  return absl::OkStatus();
}

// With gestures, it takes the list "all_gestures", and gives "distinct_gestures".
absl::Status AddHands(const File& bundle, const auto& options, bool has_gestures, Plan& plan) {
  AddTrackingLoop({options.num_hands(), options.min_tracking_confidence(),
                   ChooseRegionsCalculatorOptions::TRACKED_STAY},
                  plan);
  WEFT_RETURN_IF_ERROR(FindPalms(bundle, options.min_hand_detection_confidence(), plan));
  WEFT_RETURN_IF_ERROR(FindJoints(bundle, options.min_hand_presence_confidence(),
                                  plan.tracks() && options.smooth_landmarks(), plan));
  Gather("NormalizedLandmarkListVector", "hand", "all_hands", plan);
  Gather("LandmarkListVector", "world_hand", "all_world_hands", plan);
  Gather("ClassificationList", "side", "all_sides", plan);
  Gather("NormalizedRect", "next_region", "all_regions", plan);
  constexpr char kGesturePorts[] = R"pb(input_stream: "CLASSIFICATIONS:1:all_gestures"
                                        output_stream: "CLASSIFICATIONS:1:distinct_gestures")pb";
  plan.Add({{"$GESTURES", has_gestures ? kGesturePorts : ""}}, R"pb(
    node {
      calculator: "DistinctHandsCalculator"
      input_stream: [ "LANDMARKS:all_hands", "WORLD_LANDMARKS:all_world_hands", "IMAGE_SIZE:size" ]
      input_stream: [ "REGIONS:all_regions", "CLASSIFICATIONS:0:all_sides" ]
      output_stream: [ "LANDMARKS:hands", "WORLD_LANDMARKS:world_hands" ]
      output_stream: [ "REGIONS:next_regions", "CLASSIFICATIONS:0:sides" ] $GESTURES
    })pb");
  AddIds(LooksCalculatorOptions::HAND, "hands", plan);
  plan.AddListResult<mediapipe::NormalizedLandmarkList>("landmarks", "hands");
  plan.AddListResult<mediapipe::LandmarkList>("world_landmarks", "world_hands");
  plan.AddListResult<mediapipe::ClassificationList>("handedness", "sides");
  DrawSubjects("HandMarks", "hands", plan);
  return absl::OkStatus();
}

absl::Status PlanHands(const File& bundle, const HandLandmarkerOptions& options, Plan& plan) {
  return AddHands(bundle, options, /*has_gestures=*/false, plan);
}

WEFT_REGISTER_TASK(HandLandmarkerOptions, PlanHands, .name = "hand_landmarker",
                   .results = {"landmarks", "world_landmarks", "handedness", "ids"},
                   .entries = {kPalmDetector.entry, kHandLandmarks.entry});

void AddInference(const std::string& name, const Model& model, const char* in,
                  const std::string& out, Plan& plan) {
  plan.Add({{"$NAME", name}, {"$IN", in}, {"$OUT", out}}, R"pb(
    node {
      name: "$NAME"
      calculator: "InferenceCalculator"
      input_stream: "TENSORS:$IN"
      output_stream: "TENSORS:$OUT"
    })pb");
  mediapipe::InferenceCalculatorOptions options;
  options.set_model_path(model.path);
  plan.SetOptions(name, options);
}

// From "embedding" to the stream `name`.
absl::Status AddClassifier(const std::string& name, const File& bundle, const ModelKind& kind,
                           const ClassifierOptions& options, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(const Model model, AddEntry(bundle, kind, plan));
  if (model.metadata.outputs.empty() || model.metadata.outputs[0].labels.empty()) {
    return InvalidArgument() << model.path << ": its metadata does not name its gestures";
  }
  WEFT_RETURN_IF_ERROR(CheckAllowlist(model, options.category_allowlist()));
  AddInference(name + "_classifier", model, "embedding", name + "_scores", plan);
  plan.Add({{"$NAME", name}}, R"pb(
    node {
      name: "$NAME"
      calculator: "TensorsToClassificationCalculator"
      input_stream: "TENSORS:$NAME_scores"
      output_stream: "CLASSIFICATIONS:$NAME"
    })pb");
  plan.SetOptions(name, ClassDecoding(model, 0, options));
  return absl::OkStatus();
}

absl::Status PlanGestures(const File& bundle, const GestureRecognizerOptions& options, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(const File hands, bundle.Entry(kHandsBundle));
  WEFT_ASSIGN_OR_RETURN(const File gestures, bundle.Entry(kGesturesBundle));
  WEFT_RETURN_IF_ERROR(AddHands(hands, options, /*has_gestures=*/true, plan));

  WEFT_ASSIGN_OR_RETURN(const Model embedder, AddEntry(gestures, kGestureEmbedder, plan));
  AddInference("embedder", embedder, "hand_shape", "embedding", plan);
  WEFT_RETURN_IF_ERROR(AddClassifier("canned", gestures, kCannedGestures,
                                     options.canned_gestures_classifier_options(), plan));
  const bool has_custom = gestures.Has(kCustomGestures.entry);
  if (has_custom) {
    WEFT_RETURN_IF_ERROR(AddClassifier("custom", gestures, kCustomGestures,
                                       options.custom_gestures_classifier_options(), plan));
  }
  plan.Add({{"$ANSWERS", has_custom ? R"("custom", "canned")" : R"("canned")"}}, R"pb(
    node {
      calculator: "HandToTensorsCalculator"
      input_stream: [ "LANDMARKS:hand", "WORLD_LANDMARKS:world_hand", "HANDEDNESS:side" ]
      input_stream: [ "IMAGE_SIZE:loop_size", "NORM_RECT:loop_region" ]
      output_stream: "TENSORS:hand_shape"
    }
    node {
      calculator: "BestGestureCalculator"
      input_stream: [ $ANSWERS ]
      output_stream: "gesture"
    }
  )pb");
  Gather("ClassificationList", "gesture", "all_gestures", plan);
  plan.AddListResult<mediapipe::ClassificationList>("gestures", "distinct_gestures");
  if (!plan.draws()) return absl::OkStatus();
  plan.Add(R"pb(
    node {
      calculator: "GesturesToRenderDataCalculator"
      input_stream: [ "LANDMARKS:hands", "GESTURES:distinct_gestures" ]
      output_stream: "RENDER_DATA:gesture_marks"
    })pb");
  plan.Draw("gesture_marks");
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(GestureRecognizerOptions, PlanGestures, .name = "gesture_recognizer",
                   .results = {"gestures", "landmarks", "world_landmarks", "handedness", "ids"},
                   .entries = {kHandsBundle, kGesturesBundle});

}  // namespace
}  // namespace weft::internal::task
