#include "weft/tasks/vision/tracker.h"

#include "weft/graphs/modules/module_options.pb.h"

namespace weft::internal::task {
namespace {

void FollowRegions(const Tracking& tracking, Plan& plan) {
  plan.Add(R"pb(
    node {
      calculator: "SceneCutCalculator"
      input_stream: "IMAGE:picture"
      output_stream: [ "IS_CUT:is_cut", "IS_NEW_SCENE:is_new_scene", "SCENE:scene" ]
      output_stream: "THUMBNAIL:thumbnail"
    }
    node {
      name: "follow"
      calculator: "RegionTrackerModule"
      input_stream: [
        "PICTURE:picture",
        "FOUND_REGIONS:found_regions",
        "NEXT_REGIONS:next_regions",
        "DOUBT:is_cut",
        "THUMBNAIL:thumbnail",
        "RESTART:is_new_scene"
      ]
      input_side_packet: "MOST:most"
      output_stream: [ "SEARCH:picture_to_search", "REGIONS:regions" ]
    })pb");
  RegionTrackerModuleOptions options;
  options.set_max_overlap(tracking.max_overlap);
  options.set_rule(tracking.rule);
  // As in MediaPipe's tasks, a subject is followed while others come and go in the same scene.
  options.set_restart_on_cuts(false);
  plan.SetOptions("follow", options);
}

void SearchEveryPicture(Plan& plan) {
  plan.Add(R"pb(
    node {
      calculator: "PassThroughCalculator"
      input_stream: "picture"
      output_stream: "picture_to_search"
    }
    node {
      calculator: "ClipNormalizedRectVectorSizeCalculator"
      input_stream: "found_regions"
      input_side_packet: "most"
      output_stream: "regions"
    })pb");
}

}  // namespace

void AddTrackingLoop(const Tracking& tracking, Plan& plan) {
  plan.SetSidePacket("most", MakePacket<int>(tracking.most));
  plan.tracks() ? FollowRegions(tracking, plan) : SearchEveryPicture(plan);
  constexpr char kScenePorts[] =
      "input_stream: 'CLONE:3:scene' output_stream: 'CLONE:3:loop_scene'";
  plan.Add({{"$LOOP_SCENE", plan.tracks() ? kScenePorts : ""}}, R"pb(
    node {
      calculator: "BeginLoopNormalizedRectCalculator"
      input_stream: [ "ITERABLE:regions", "CLONE:0:picture", "CLONE:1:size", "CLONE:2:region" ]
      output_stream: [ "CLONE:0:loop_picture", "CLONE:1:loop_size", "CLONE:2:loop_region" ]
      output_stream: [ "ITEM:subject", "TIME:time", "BATCH_END:loop_end" ] $LOOP_SCENE
    }
    node {
      calculator: "CopyRectIdCalculator"
      input_stream: [ "FROM:subject", "TO:new_region" ]
      output_stream: "TO:next_region"
    })pb");
}

void AddIds(LooksCalculatorOptions::Subject subject, const std::string& landmarks, Plan& plan) {
  constexpr char kHistoryPorts[] =
      R"pb(input_stream: [ "LOOKS:looks", "THUMBNAIL:thumbnail" ]
           input_stream: [ "IS_NEW_SCENE:is_new_scene", "IS_CUT:is_cut" ])pb";
  plan.Add({{"$HISTORY", plan.tracks() ? kHistoryPorts : ""}}, R"pb(
    node {
      calculator: "SubjectIdsCalculator"
      input_stream: "REGIONS:next_regions"
      output_stream: "IDS:subject_ids" $HISTORY
    })pb");
  plan.AddListResult<int>("ids", "subject_ids");
  if (!plan.tracks()) return;
  const bool are_hands = subject == LooksCalculatorOptions::HAND;
  plan.Add(
      {{"$SUBJECTS", landmarks}, {"$SIDES", are_hands ? "input_stream: 'HANDEDNESS:sides'" : ""}},
      R"pb(
        node {
          name: "look"
          calculator: "LooksCalculator"
          input_stream: [ "IMAGE:picture", "LANDMARKS:$SUBJECTS" ] $SIDES
          output_stream: "LOOKS:looks"
        })pb");
  LooksCalculatorOptions options;
  options.set_subject(subject);
  plan.SetOptions("look", options);
}

void Gather(const std::string& type, const std::string& item, const std::string& list, Plan& plan) {
  plan.Add({{"$TYPE", type}, {"$ITEM", item}, {"$LIST", list}}, R"pb(
    node {
      calculator: "EndLoop$TYPECalculator"
      input_stream: [ "ITEM:$ITEM", "BATCH_END:loop_end" ]
      output_stream: "ITERABLE:$LIST"
    })pb");
}

void AddSmoothing(const std::string& rough, const std::string& steady, Plan& plan) {
  plan.Add({{"$ROUGH", rough}, {"$STEADY", steady}}, R"pb(
    node {
      name: "steady"
      calculator: "LandmarksSmoothingCalculator"
      input_stream: [
        "NORM_LANDMARKS:$ROUGH",
        "IMAGE_SIZE:loop_size",
        "SUBJECT:subject",
        "TIME:time"
      ]
      output_stream: "NORM_FILTERED_LANDMARKS:$STEADY"
      node_options {
        [type.googleapis.com/mediapipe.LandmarksSmoothingCalculatorOptions] {
          one_euro_filter { min_cutoff: 0.05 beta: 80 }
        }
      }
    })pb");
}

void DrawSubjects(const std::string& marks, const std::string& landmarks, Plan& plan) {
  if (!plan.draws()) return;
  plan.Add({{"$MARKS", marks}, {"$SUBJECTS", landmarks}}, R"pb(
    node {
      calculator: "BeginLoopSubjectCalculator"
      input_stream: [ "ITERABLE:$SUBJECTS", "REGIONS:next_regions", "CLONE:size" ]
      output_stream: [
        "ITEM:drawn",
        "REGION:drawn_region",
        "CLONE:drawn_size",
        "BATCH_END:drawn_end"
      ]
    }
    node {
      name: "draw"
      calculator: "$MARKS"
      input_stream: [ "LANDMARKS:drawn", "REGION:drawn_region", "IMAGE_SIZE:drawn_size" ]
      output_stream: "MARKS:subject_marks"
    }
    node {
      calculator: "EndLoopRenderDataCalculator"
      input_stream: [ "ITEM:subject_marks", "BATCH_END:drawn_end" ]
      output_stream: "ITERABLE:marks"
    })pb");
  plan.DrawList("marks");
}

}  // namespace weft::internal::task
