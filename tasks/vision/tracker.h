// The parts that the face, hand and pose tasks share. Each finds regions with a detector, and then
// runs a loop with a turn for each region.

#ifndef WEFT_TASKS_VISION_TRACKER_H_
#define WEFT_TASKS_VISION_TRACKER_H_

#include <string>

#include "weft/calculators/tracking/choose_regions_calculator.pb.h"
#include "weft/calculators/tracking/looks_calculator.pb.h"
#include "weft/tasks/planning/plan.h"

namespace weft::internal::task {

struct Tracking {
  int most;
  float max_overlap;
  ChooseRegionsCalculatorOptions::Rule rule;
};

// Outside the loop, it gives "picture_to_search". It takes "found_regions" from the detector, and
// "next_regions", which lists the subjects that the task reports. A plan that tracks also gets
// "is_cut".
//
// Inside the loop, it gives "loop_picture", "loop_size", "loop_region", "time" and the subject's
// region, "subject". It takes the region for the next frame, "new_region", and gives that with the
// subject's rect_id as "next_region". "loop_end" ends each picture's turns, and "loop_scene" counts
// scenes.
void AddTrackingLoop(const Tracking& tracking, Plan& plan);

// Adds the result "ids", for the subjects of the list `landmarks`. For hands, it takes "sides" too.
void AddIds(LooksCalculatorOptions::Subject subject, const std::string& landmarks, Plan& plan);

// Gathers a stream of the loop into a list. `type` is what follows "EndLoop" in a calculator's
// name.
void Gather(const std::string& type, const std::string& item, const std::string& list, Plan& plan);

// Smooths a stream of normalised landmarks in the loop, relative to the subject's size.
void AddSmoothing(const std::string& rough, const std::string& steady, Plan& plan);

// Draws each subject of the list `landmarks` with the subgraph that describes one.
void DrawSubjects(const std::string& marks, const std::string& landmarks, Plan& plan);

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_VISION_TRACKER_H_
