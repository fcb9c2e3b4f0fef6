// The models that the bundles hold, and the options with which the modules run them.

#ifndef WEFT_TASKS_VISION_BUNDLED_MODELS_H_
#define WEFT_TASKS_VISION_BUNDLED_MODELS_H_

#include <cstdint>
#include <initializer_list>
#include <string>

#include "weft/graphs/modules/module_options.pb.h"
#include "weft/tasks/planning/plan.h"

namespace weft::internal::task {

// What a module needs of a model. It tells the right model from a wrong one under the same name.
struct ModelKind {
  const char* entry;                       // Its name in a bundle.
  const char* what;                        // For errors.
  std::initializer_list<int64_t> inputs;   // How many float32 values each has.
  std::initializer_list<int64_t> outputs;  // Likewise. The model may have more outputs.
};

extern const ModelKind kFaceDetector, kFullRangeFaceDetector, kFaceMesh, kBlendshapes;
extern const ModelKind kPalmDetector, kHandLandmarks, kGestureEmbedder;
extern const ModelKind kPoseDetector, kPoseLandmarks;

bool Fits(const ModelMetadata& model, const ModelKind& kind);
absl::Status CheckFits(const Model& model, const ModelKind& kind);

// Adds that entry of the bundle to the graph's resources. Fails unless it fits.
absl::StatusOr<Model> AddEntry(const File& bundle, const ModelKind& kind, Plan& plan);

// Each takes the range of the model's input from its metadata, if it is there.
absl::StatusOr<DetectorModuleOptions> DetectorOptions(const Model& model, float min_score,
                                                      float max_overlap);
absl::StatusOr<LandmarksModuleOptions> LandmarksOptions(const Model& model, float min_presence);

// The module that runs this face detector, which may be of short or of full range.
absl::StatusOr<std::string> FaceDetectorModuleFor(const Model& model);

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_VISION_BUNDLED_MODELS_H_
