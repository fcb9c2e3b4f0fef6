#include "weft/tasks/vision/pose_landmarker.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/vision.h"
#include "weft/tasks/vision/bundled_models.h"
#include "weft/tasks/vision/tracker.h"

namespace weft::internal::task {

void Widen(const char* tag, const char* from, const char* size, const char* to, Plan& plan) {
  plan.Add({{"$TAG", tag}, {"$FROM", from}, {"$SIZE", size}, {"$TO", to}}, R"pb(
    node {
      calculator: "RectTransformationCalculator"
      input_stream: [ "$TAG:$FROM", "IMAGE_SIZE:$SIZE" ]
      output_stream: "$TO"
      node_options {
        [type.googleapis.com/mediapipe.RectTransformationCalculatorOptions] {
          square_long: true
          scale_x: 1.25
          scale_y: 1.25
        }
      }
    })pb");
}

absl::Status FindPeople(const File& bundle, float min_score, float max_overlap, Plan& plan) {
  plan.Add(R"pb(
    node {
      name: "search"
      calculator: "PoseDetectorModule"
      input_stream: [ "PICTURE:picture_to_search", "REGION:region" ]
      output_stream: "DETECTIONS_IN_REGION:people_in_region"
    }
    node {
      calculator: "DetectionProjectionCalculator"
      input_stream: [ "DETECTIONS:people_in_region", "NORM_RECT:region", "IMAGE_DIMENSIONS:size" ]
      output_stream: "DETECTIONS:people"
    }
    # Upright, from between the hips to above the head.
    node {
      calculator: "AlignmentPointsRectsCalculator"
      input_stream: [ "DETECTIONS:people", "IMAGE_SIZE:size" ]
      output_stream: "NORM_RECTS:found_boxes"
      node_options {
        [type.googleapis.com/mediapipe.DetectionsToRectsCalculatorOptions] {
          rotation_vector_start_keypoint_index: 0
          rotation_vector_end_keypoint_index: 1
          rotation_vector_target_angle_degrees: 90
        }
      }
    })pb");
  Widen("NORM_RECTS", "found_boxes", "size", "found_regions", plan);
  WEFT_ASSIGN_OR_RETURN(const Model model, AddEntry(bundle, kPoseDetector, plan));
  WEFT_ASSIGN_OR_RETURN(const auto options, DetectorOptions(model, min_score, max_overlap));
  plan.SetOptions("search", options);
  return absl::OkStatus();
}

void SmoothBody(const char* axis, const char* box, bool is_alone, Plan& plan) {
  if (is_alone) {
    plan.Add({{"$BOX", box}}, R"pb(
      node {
        calculator: "BridgeGapsCalculator"
        input_stream: [ "SEARCHED:subject", "FOUND:$BOX", "FRAME_END:loop_end", "SCENE:loop_scene" ]
        output_stream: [ "FOUND:only_subject", "IS_SAME:is_same_subject" ]
      })pb");
  }
  const char* const person = is_alone ? "only_subject" : "subject";
  plan.Add({{"$AXIS", axis}, {"$BOX", box}, {"$PERSON", person}}, R"pb(
    node {
      name: "smooth"
      calculator: "PoseSmoothingModule"
      input_stream: [ "LANDMARKS:rough_body", "WORLD_LANDMARKS:rough_world_body" ]
      input_stream: [ "AXIS:$AXIS", "BOX:$BOX", "IMAGE_SIZE:loop_size" ]
      input_stream: [ "SUBJECT:subject", "PERSON:$PERSON", "TIME:time" ]
      output_stream: [ "LANDMARKS:body", "WORLD_LANDMARKS:world_body", "AXIS:steady_axis" ]
    })pb");
}

namespace {

// In the loop, it gives "body", "world_body" and "body_mask".
absl::Status FindBody(const File& bundle, const PoseLandmarkerOptions& options, Plan& plan) {
  const bool is_one = options.num_poses() == 1;
  const bool smooths =
      plan.tracks() && (options.has_smooth_landmarks() ? options.smooth_landmarks() : is_one);
  plan.Add({{"$ROUGH_", smooths ? "rough_" : ""}}, R"pb(
    node {
      name: "pose"
      calculator: "PoseLandmarksModule"
      input_stream: [ "PICTURE:loop_picture", "REGION:subject" ]
      input_side_packet: "WITH_MASK:with_masks"
      output_stream: [ "LANDMARKS:$ROUGH_body", "WORLD_LANDMARKS:$ROUGH_world_body" ]
      output_stream: [ "AXIS:axis", "MASK:body_mask" ]
    }
    node {
      name: "next"
      calculator: "PoseBoxModule"
      input_stream: [ "AXIS:axis", "IMAGE_SIZE:loop_size" ]
      output_stream: "BOX:body_box"
    })pb");
  Widen("NORM_RECT", "body_box", "loop_size", "new_region", plan);
  WEFT_ASSIGN_OR_RETURN(const Model model, AddEntry(bundle, kPoseLandmarks, plan));
  WEFT_ASSIGN_OR_RETURN(const auto module_options,
                        LandmarksOptions(model, options.min_pose_presence_confidence()));
  plan.SetOptions("pose", module_options);
  if (smooths) SmoothBody("axis", "new_region", is_one, plan);
  return absl::OkStatus();
}

absl::Status PlanPoses(const File& bundle, const PoseLandmarkerOptions& options, Plan& plan) {
  AddTrackingLoop({options.num_poses(), options.min_tracking_confidence(),
                   ChooseRegionsCalculatorOptions::LATER_REPLACES},
                  plan);
  WEFT_RETURN_IF_ERROR(FindPeople(bundle, options.min_pose_detection_confidence(), 0.5f, plan));
  WEFT_RETURN_IF_ERROR(FindBody(bundle, options, plan));
  Gather("NormalizedLandmarkListVector", "body", "bodies", plan);
  Gather("LandmarkListVector", "world_body", "world_bodies", plan);
  Gather("NormalizedRect", "next_region", "next_regions", plan);
  AddIds(LooksCalculatorOptions::POSE, "bodies", plan);
  plan.AddListResult<mediapipe::NormalizedLandmarkList>("landmarks", "bodies");
  plan.AddListResult<mediapipe::LandmarkList>("world_landmarks", "world_bodies");
  DrawSubjects("PoseMarks", "bodies", plan);

  const bool with_masks = options.output_segmentation_masks() || plan.Wants("mask");
  plan.SetSidePacket("with_masks", MakePacket<bool>(with_masks));
  if (!with_masks) return absl::OkStatus();
  Gather("Image", "body_mask", "body_masks", plan);
  if (!plan.draws()) {
    plan.AddListResult<Image>("masks", "body_masks");
    return absl::OkStatus();
  }
  plan.Add(R"pb(
    output_stream: "mask"
    node {
      calculator: "MergeMasksCalculator"
      input_stream: [ "MASKS:body_masks", "IMAGE_SIZE:size" ]
      output_stream: "MASK:mask"
    })pb");
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(PoseLandmarkerOptions, PlanPoses, .name = "pose_landmarker",
                   .results = {"landmarks", "world_landmarks", "ids", "mask"},
                   .entries = {kPoseDetector.entry, kPoseLandmarks.entry});

}  // namespace
}  // namespace weft::internal::task
