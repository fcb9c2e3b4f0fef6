#include "weft/tasks/vision/bundled_models.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace weft::internal::task {
namespace {

constexpr int64_t Rgb(int64_t side) noexcept { return side * side * 3; }

// An axis that may have any size is the batch.
bool Holds(const TensorInfo& tensor, int64_t values) {
  double count = 1;
  for (const int64_t dim : tensor.slot.dims) count *= dim < 0 ? 1 : static_cast<double>(dim);
  return count == static_cast<double>(values);
}

std::string Describe(std::span<const TensorInfo> tensors) {
  return absl::StrJoin(tensors, " and ", [](std::string* out, const TensorInfo& tensor) {
    absl::StrAppend(out, "[", absl::StrJoin(tensor.slot.dims, ", "), "]");
  });
}

template <typename Options>
absl::StatusOr<Options> OptionsFor(const Model& model) {
  Options options;
  options.set_model_path(model.path);
  const std::optional<Normalization>& terms = model.metadata.inputs[0].normalization;
  if (!terms) return options;
  if (std::ranges::count(terms->mean, terms->mean[0]) != std::ssize(terms->mean) ||
      std::ranges::count(terms->std, terms->std[0]) != std::ssize(terms->std)) {
    return Unimplemented() << model.path << ": its channels must all have the same mean and std";
  }
  options.mutable_input_range()->set_min((0 - terms->mean[0]) / terms->std[0]);
  options.mutable_input_range()->set_max((255 - terms->mean[0]) / terms->std[0]);
  return options;
}

}  // namespace

const ModelKind kFaceDetector = {
    "face_detector.tflite", "a face detector", {Rgb(128)}, {896 * 16, 896}};
const ModelKind kFullRangeFaceDetector = {
    "face_detector.tflite", "a face detector", {Rgb(192)}, {2304 * 16, 2304}};
const ModelKind kFaceMesh = {
    "face_landmarks_detector.tflite", "the face mesh of 478 landmarks", {Rgb(256)}, {478 * 3, 1}};
const ModelKind kBlendshapes = {"face_blendshapes.tflite", "the blendshape model", {146 * 2}, {52}};
const ModelKind kPalmDetector = {
    "hand_detector.tflite", "a palm detector", {Rgb(192)}, {2016 * 18, 2016}};
const ModelKind kHandLandmarks = {
    "hand_landmarks_detector.tflite", "a hand landmark model", {Rgb(224)}, {21 * 3, 1, 1, 21 * 3}};
const ModelKind kGestureEmbedder = {
    "gesture_embedder.tflite", "the gesture embedder", {21 * 3, 1, 21 * 3}, {128}};
const ModelKind kPoseDetector = {
    "pose_detector.tflite", "a pose detector", {Rgb(224)}, {2254 * 12, 2254}};
const ModelKind kPoseLandmarks = {"pose_landmarks_detector.tflite",
                                  "a pose landmark model",
                                  {Rgb(256)},
                                  {39 * 5, 1, 256 * 256, 64 * 64 * 39, 39 * 3}};

bool Fits(const ModelMetadata& model, const ModelKind& kind) {
  const auto is_float = [](const TensorInfo& in) { return in.slot.type == ElementType::kFloat32; };
  return std::ranges::all_of(model.inputs, is_float) &&
         std::ranges::equal(model.inputs, kind.inputs, Holds) &&
         model.outputs.size() >= kind.outputs.size() &&
         std::ranges::equal(std::span(model.outputs).first(kind.outputs.size()), kind.outputs,
                            Holds);
}

absl::Status CheckFits(const Model& model, const ModelKind& kind) {
  if (Fits(model.metadata, kind)) return absl::OkStatus();
  return InvalidArgument() << model.path << ": it is not " << kind.what << ", which takes "
                           << absl::StrJoin(kind.inputs, " and ") << " float32 values and gives "
                           << absl::StrJoin(kind.outputs, " and ") << "; this model takes "
                           << Describe(model.metadata.inputs) << " and gives "
                           << Describe(model.metadata.outputs);
}

absl::StatusOr<Model> AddEntry(const File& bundle, const ModelKind& kind, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(const File file, bundle.Entry(kind.entry));
  WEFT_ASSIGN_OR_RETURN(Model model, plan.AddModel(file));
  WEFT_RETURN_IF_ERROR(CheckFits(model, kind));
  return model;
}

absl::StatusOr<DetectorModuleOptions> DetectorOptions(const Model& model, float min_score,
                                                      float max_overlap) {
  WEFT_ASSIGN_OR_RETURN(auto options, OptionsFor<DetectorModuleOptions>(model));
  options.set_min_score(min_score);
  options.set_max_overlap(max_overlap);
  return options;
}

absl::StatusOr<LandmarksModuleOptions> LandmarksOptions(const Model& model, float min_presence) {
  WEFT_ASSIGN_OR_RETURN(auto options, OptionsFor<LandmarksModuleOptions>(model));
  options.set_min_presence(min_presence);
  // Regions are square, so this changes only the rounding, to match MediaPipe's.
  options.set_keep_aspect_ratio(false);
  return options;
}

absl::StatusOr<std::string> FaceDetectorModuleFor(const Model& model) {
  if (Fits(model.metadata, kFullRangeFaceDetector)) return "FullRangeFaceDetectorModule";
  WEFT_RETURN_IF_ERROR(CheckFits(model, kFaceDetector));
  return "FaceDetectorModule";
}

}  // namespace weft::internal::task
