// The parts of the pose landmarker that the holistic landmarker shares.

#ifndef WEFT_TASKS_VISION_POSE_LANDMARKER_H_
#define WEFT_TASKS_VISION_POSE_LANDMARKER_H_

#include "weft/tasks/planning/plan.h"

namespace weft::internal::task {

// From the tracking loop's "picture_to_search" to its "found_regions".
absl::Status FindPeople(const File& bundle, float min_score, float max_overlap, Plan& plan);

// Gives a person room to move. `tag` is NORM_RECT or NORM_RECTS, and the others name streams.
void Widen(const char* tag, const char* from, const char* size, const char* to, Plan& plan);

// In the loop, from "rough_body", "rough_world_body" and `axis`, to "body", "world_body" and
// "steady_axis". The filters are scaled by the stream `box`. For a person who `is_alone`, they
// carry on across the frames that have nobody, as MediaPipe's do.
void SmoothBody(const char* axis, const char* box, bool is_alone, Plan& plan);

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_VISION_POSE_LANDMARKER_H_
