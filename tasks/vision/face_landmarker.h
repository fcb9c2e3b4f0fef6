// The part of the face landmarker that the holistic landmarker shares.

#ifndef WEFT_TASKS_VISION_FACE_LANDMARKER_H_
#define WEFT_TASKS_VISION_FACE_LANDMARKER_H_

#include "weft/tasks/planning/plan.h"

namespace weft::internal::task {

// Reads a face's blendshapes from its landmarks. `face`, `picture` and `to` name streams.
absl::Status ReadExpression(const File& bundle, const char* face, const char* picture,
                            const char* to, Plan& plan);

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_VISION_FACE_LANDMARKER_H_
