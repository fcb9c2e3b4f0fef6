// One person's pose, and then the face and the hands that it leads to.

#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/vision.h"
#include "weft/tasks/vision/bundled_models.h"
#include "weft/tasks/vision/face_landmarker.h"
#include "weft/tasks/vision/pose_landmarker.h"
#include "weft/tasks/vision/tracker.h"

namespace weft::internal::task {
namespace {

using Options = HolisticLandmarkerOptions;

const ModelKind kHandRecrop = {
    "hand_roi_refinement.tflite", "the model that corrects a hand's region", {256 * 256 * 3}, {4}};

bool Smooths(const Options& options, const Plan& plan) {
  return plan.tracks() && options.smooth_landmarks();
}

const char* RestartInput(const Plan& plan) {
  return plan.tracks() ? "input_stream: 'RESTART:is_cut'" : "";
}

// From "rough_body", "rough_world_body" and "rough_axis", to "body", "world_body" and
// "steady_axis".
void SmoothFollowedBody(Plan& plan) {
  plan.Add(R"pb(
    node {
      name: "scale"
      calculator: "PoseBoxModule"
      input_stream: [ "AXIS:rough_axis", "IMAGE_SIZE:loop_size" ]
      output_stream: "BOX:rough_box"
    })pb");
  SmoothBody("rough_axis", "rough_box", /*is_alone=*/true, plan);
}

// Connects the same streams without smoothing. MediaPipe filters even a still picture, which only
// rounds its landmarks, but the face and hand models amplify that rounding. So this filter, which
// has no memory, rounds them in the same way.
void RoundBody(Plan& plan) {
  plan.Add(R"pb(
    node {
      calculator: "LandmarksSmoothingCalculator"
      input_stream: [ "NORM_LANDMARKS:rough_body", "IMAGE_SIZE:loop_size" ]
      output_stream: "NORM_FILTERED_LANDMARKS:body"
      node_options {
        [type.googleapis.com/mediapipe.LandmarksSmoothingCalculatorOptions] {
          one_euro_filter { min_cutoff: 1e30 }
        }
      }
    }
    node {
      calculator: "PassThroughCalculator"
      input_stream: [ "rough_world_body", "rough_axis" ]
      output_stream: [ "world_body", "steady_axis" ]
    })pb");
}

// In the loop, it gives "body", "world_body" and "rough_mask".
absl::Status FindFollowedBody(const File& bundle, const Options& options, Plan& plan) {
  plan.Add(R"pb(
    node {
      name: "pose"
      calculator: "PoseLandmarksModule"
      input_stream: [ "PICTURE:loop_picture", "REGION:subject" ]
      input_side_packet: "WITH_MASK:with_mask"
      output_stream: [ "LANDMARKS:rough_body", "WORLD_LANDMARKS:rough_world_body" ]
      output_stream: [ "AXIS:rough_axis", "MASK:rough_mask" ]
    }
    node {
      name: "next"
      calculator: "PoseBoxModule"
      input_stream: [ "AXIS:steady_axis", "IMAGE_SIZE:loop_size" ]
      output_stream: "BOX:body_box"
    })pb");
  Smooths(options, plan) ? SmoothFollowedBody(plan) : RoundBody(plan);
  Widen("NORM_RECT", "body_box", "loop_size", "new_region", plan);
  WEFT_ASSIGN_OR_RETURN(const Model model, AddEntry(bundle, kPoseLandmarks, plan));
  WEFT_ASSIGN_OR_RETURN(const auto module_options,
                        LandmarksOptions(model, options.min_pose_presence_confidence()));
  plan.SetOptions("pose", module_options);
  return absl::OkStatus();
}

absl::Status AddPose(const File& bundle, const Options& options, Plan& plan) {
  // The detector runs only while nobody is followed, so no two regions ever overlap.
  AddTrackingLoop({1, 1, ChooseRegionsCalculatorOptions::TRACKED_STAY}, plan);
  WEFT_RETURN_IF_ERROR(FindPeople(bundle, options.min_pose_detection_confidence(),
                                  options.min_pose_suppression_threshold(), plan));
  WEFT_RETURN_IF_ERROR(FindFollowedBody(bundle, options, plan));
  Gather("NormalizedLandmarkListVector", "body", "bodies", plan);
  Gather("LandmarkListVector", "world_body", "world_bodies", plan);
  Gather("NormalizedRect", "next_region", "next_regions", plan);
  AddIds(LooksCalculatorOptions::POSE, "bodies", plan);
  plan.Add(R"pb(
    output_stream: [ "pose_landmarks", "pose_world_landmarks" ]
    node {
      calculator: "FirstPoseModule"
      input_stream: [ "LANDMARKS:bodies", "WORLD_LANDMARKS:world_bodies", "REGIONS:next_regions" ]
      output_stream: [ "LANDMARKS:pose_landmarks", "WORLD_LANDMARKS:pose_world_landmarks" ]
      output_stream: "REGION:pose_region"
    })pb");
  return absl::OkStatus();
}

absl::Status AddFace(const File& bundle, const Options& options, Plan& plan) {
  plan.Add({{"$RESTART", RestartInput(plan)}}, R"pb(
    output_stream: "face_landmarks"
    node {
      name: "head"
      calculator: "FaceFromPoseModule"
      input_stream: [ "PICTURE:picture", "POSE:pose_landmarks" ]
      input_stream: [ "LANDMARKS:face_landmarks", "NEXT_REGION:face_region" ]
      input_side_packet: "TRACKS:tracks" $RESTART
      output_stream: "REGION:face_to_read"
    }
    node {
      name: "face"
      calculator: "FaceMeshV2Module"
      input_stream: [ "PICTURE:picture", "REGION:face_to_read" ]
      output_stream: "LANDMARKS:face_landmarks"
    }
    # Unlike that module's NEXT_REGION, this one is not made square.
    node {
      calculator: "FaceLandmarksToRectCalculator"
      input_stream: [ "NORM_LANDMARKS:face_landmarks", "IMAGE_SIZE:size" ]
      output_stream: "NORM_RECT:face_box"
    }
    node {
      calculator: "RectTransformationCalculator"
      input_stream: [ "NORM_RECT:face_box", "IMAGE_SIZE:size" ]
      output_stream: "face_region"
      node_options {
        [type.googleapis.com/mediapipe.RectTransformationCalculatorOptions] {
          scale_x: 1.5
          scale_y: 1.5
        }
      }
    })pb");
  WEFT_ASSIGN_OR_RETURN(const Model detector, AddEntry(bundle, kFaceDetector, plan));
  WEFT_ASSIGN_OR_RETURN(const auto head,
                        DetectorOptions(detector, options.min_face_detection_confidence(),
                                        options.min_face_suppression_threshold()));
  plan.SetOptions("head", head);
  WEFT_ASSIGN_OR_RETURN(const Model mesh, AddEntry(bundle, kFaceMesh, plan));
  WEFT_ASSIGN_OR_RETURN(const auto face,
                        LandmarksOptions(mesh, options.min_face_presence_confidence()));
  plan.SetOptions("face", face);
  return absl::OkStatus();
}

absl::Status AddHands(const File& bundle, float min_presence, Plan& plan) {
  plan.Add({{"$RESTART", RestartInput(plan)}}, R"pb(
    output_stream: [ "left_hand_landmarks", "left_hand_world_landmarks" ]
    output_stream: [ "right_hand_landmarks", "right_hand_world_landmarks" ]
    node {
      name: "hands"
      calculator: "HandsFromPoseModule"
      input_stream: [ "PICTURE:picture", "POSE:pose_landmarks", "WORLD_POSE:pose_world_landmarks" ]
      input_side_packet: "TRACKS:tracks" $RESTART
      output_stream: [ "LEFT_LANDMARKS:left_hand_landmarks", "LEFT_REGION:left_hand_region" ]
      output_stream: [ "RIGHT_LANDMARKS:right_hand_landmarks", "RIGHT_REGION:right_hand_region" ]
      output_stream: "LEFT_WORLD_LANDMARKS:left_hand_world_landmarks"
      output_stream: "RIGHT_WORLD_LANDMARKS:right_hand_world_landmarks"
    })pb");
  WEFT_ASSIGN_OR_RETURN(const Model recrop, AddEntry(bundle, kHandRecrop, plan));
  WEFT_ASSIGN_OR_RETURN(const Model landmarks, AddEntry(bundle, kHandLandmarks, plan));
  TrackerModuleOptions options;
  WEFT_ASSIGN_OR_RETURN(*options.mutable_detector(),
                        DetectorOptions(recrop, /*min_score=*/0, /*max_overlap=*/0));
  WEFT_ASSIGN_OR_RETURN(*options.mutable_landmarks(), LandmarksOptions(landmarks, min_presence));
  plan.SetOptions("hands", options);
  return absl::OkStatus();
}

void SmoothMask(Plan& plan) {
  plan.Add(R"pb(
    node {
      calculator: "PreviousLoopbackCalculator"
      input_stream: [ "MAIN:rough_mask", "LOOP:steady_mask" ]
      input_stream_info { tag_index: "LOOP" back_edge: true }
      output_stream: "PREV_LOOP:last_mask"
    }
    node {
      calculator: "GateCalculator"
      input_stream: [ "ALLOW:is_same_subject", "last_mask" ]
      output_stream: "previous_mask"
    }
    node {
      name: "smooth_mask"
      calculator: "SegmentationSmoothingCalculator"
      input_stream: [ "MASK:rough_mask", "MASK_PREVIOUS:previous_mask" ]
      output_stream: "MASK_SMOOTHED:steady_mask"
      node_options {
        [type.googleapis.com/mediapipe.SegmentationSmoothingCalculatorOptions] {
          combine_with_previous_ratio: 0.7
        }
      }
    })pb");
}

// The command writes a mask for every picture, even one with nobody in it. A program gets no mask
// for such a picture.
void AddMask(bool smooths, Plan& plan) {
  if (smooths) SmoothMask(plan);
  Gather("Image", smooths ? "steady_mask" : "rough_mask", "body_masks", plan);
  plan.AddResult("mask");
  if (plan.Wants("mask")) {
    plan.Add(R"pb(
      node {
        calculator: "MergeMasksCalculator"
        input_stream: [ "MASKS:body_masks", "IMAGE_SIZE:size" ]
        output_stream: "MASK:mask"
      })pb");
    return;
  }
  plan.Add(R"pb(
    node {
      calculator: "SplitImageVectorCalculator"
      input_stream: "body_masks"
      output_stream: "mask"
      node_options {
        [type.googleapis.com/mediapipe.SplitVectorCalculatorOptions] {
          ranges { begin: 0 end: 1 }
          element_only: true
        }
      }
    })pb");
}

void DrawPerson(Plan& plan) {
  plan.Add(R"pb(
    node {
      name: "draw"
      calculator: "HolisticMarks"
      input_stream: [ "POSE:pose_landmarks", "POSE_REGION:pose_region", "IMAGE_SIZE:size" ]
      input_stream: [ "FACE:face_landmarks", "FACE_REGION:face_region" ]
      input_stream: [ "LEFT_HAND:left_hand_landmarks", "LEFT_HAND_REGION:left_hand_region" ]
      input_stream: [ "RIGHT_HAND:right_hand_landmarks", "RIGHT_HAND_REGION:right_hand_region" ]
      output_stream: "MARKS:marks"
    })pb");
  plan.DrawList("marks");
}

absl::Status PlanHolistic(const File& bundle, const Options& options, Plan& plan) {
  const bool with_mask = options.output_pose_segmentation_masks() || plan.Wants("mask");
  plan.SetSidePacket("with_mask", MakePacket<bool>(with_mask));
  plan.SetSidePacket("tracks", MakePacket<bool>(plan.tracks()));
  WEFT_RETURN_IF_ERROR(AddPose(bundle, options, plan));
  WEFT_RETURN_IF_ERROR(AddFace(bundle, options, plan));
  WEFT_RETURN_IF_ERROR(AddHands(bundle, options.min_hand_landmarks_confidence(), plan));
  if (options.output_face_blendshapes() || plan.Wants("blendshapes")) {
    plan.AddResult("blendshapes");
    WEFT_RETURN_IF_ERROR(ReadExpression(bundle, "face_landmarks", "picture", "blendshapes", plan));
  }
  if (with_mask) AddMask(Smooths(options, plan), plan);
  if (plan.draws()) DrawPerson(plan);
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(Options, PlanHolistic, .name = "holistic_landmarker",
                   .results = {"pose_landmarks", "face_landmarks", "left_hand_landmarks",
                               "right_hand_landmarks", "pose_world_landmarks",
                               "left_hand_world_landmarks", "right_hand_world_landmarks", "ids",
                               "blendshapes", "mask"},
                   .entries = {kPoseDetector.entry, kPoseLandmarks.entry, kFaceDetector.entry,
                               kFaceMesh.entry, kBlendshapes.entry, kHandLandmarks.entry,
                               kHandRecrop.entry});

}  // namespace
}  // namespace weft::internal::task
