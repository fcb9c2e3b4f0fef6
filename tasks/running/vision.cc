#include "weft/tasks/vision.h"

#include <cmath>
#include <numeric>

namespace weft {
namespace {

// Leaves `field` as it is if there is no such result.
template <typename T>
void Copy(const TaskRunner::Results& results, const char* name, T& field) {
  const auto found = results.find(name);
  if (found != results.end() && !found->second.IsEmpty()) field = found->second.Get<T>();
}

}  // namespace

DetectorResult DetectorResult::From(const TaskRunner::Results& results) {
  DetectorResult result;
  Copy(results, "detections", result.detections);
  return result;
}

FaceLandmarkerResult FaceLandmarkerResult::From(const TaskRunner::Results& results) {
  FaceLandmarkerResult result;
  Copy(results, "ids", result.ids);
  Copy(results, "landmarks", result.landmarks);
  Copy(results, "blendshapes", result.blendshapes);
  Copy(results, "matrices", result.matrices);
  return result;
}

HandLandmarkerResult HandLandmarkerResult::From(const TaskRunner::Results& results) {
  HandLandmarkerResult result;
  Copy(results, "ids", result.ids);
  Copy(results, "landmarks", result.landmarks);
  Copy(results, "world_landmarks", result.world_landmarks);
  Copy(results, "handedness", result.handedness);
  return result;
}

GestureRecognizerResult GestureRecognizerResult::From(const TaskRunner::Results& results) {
  GestureRecognizerResult result = {HandLandmarkerResult::From(results)};
  Copy(results, "gestures", result.gestures);
  return result;
}

PoseLandmarkerResult PoseLandmarkerResult::From(const TaskRunner::Results& results) {
  PoseLandmarkerResult result;
  Copy(results, "ids", result.ids);
  Copy(results, "landmarks", result.landmarks);
  Copy(results, "world_landmarks", result.world_landmarks);
  Copy(results, "masks", result.masks);
  return result;
}

HolisticLandmarkerResult HolisticLandmarkerResult::From(const TaskRunner::Results& results) {
  HolisticLandmarkerResult result;
  Copy(results, "ids", result.ids);
  Copy(results, "pose_landmarks", result.pose_landmarks);
  Copy(results, "face_landmarks", result.face_landmarks);
  Copy(results, "left_hand_landmarks", result.left_hand_landmarks);
  Copy(results, "right_hand_landmarks", result.right_hand_landmarks);
  Copy(results, "pose_world_landmarks", result.pose_world_landmarks);
  Copy(results, "left_hand_world_landmarks", result.left_hand_world_landmarks);
  Copy(results, "right_hand_world_landmarks", result.right_hand_world_landmarks);
  Copy(results, "blendshapes", result.blendshapes);
  Copy(results, "mask", result.mask);
  return result;
}

ImageClassifierResult ImageClassifierResult::From(const TaskRunner::Results& results) {
  ImageClassifierResult result;
  Copy(results, "classes", result.classes);
  return result;
}

ImageEmbedderResult ImageEmbedderResult::From(const TaskRunner::Results& results) {
  ImageEmbedderResult result;
  Copy(results, "embeddings", result.embeddings);
  return result;
}

ImageSegmenterResult ImageSegmenterResult::From(const TaskRunner::Results& results) {
  ImageSegmenterResult result;
  Copy(results, "confidence_masks", result.confidence_masks);
  Copy(results, "category_mask", result.category_mask);
  return result;
}

absl::StatusOr<double> CosineSimilarity(std::span<const float> one, std::span<const float> other) {
  if (one.size() != other.size()) {
    return InvalidArgument() << "the embeddings have " << one.size() << " and " << other.size()
                             << " values";
  }
  const auto dot = [](std::span<const float> a, std::span<const float> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const double lengths = std::sqrt(dot(one, one) * dot(other, other));
  if (lengths == 0) return InvalidArgument() << "an embedding is all zeros";
  return dot(one, other) / lengths;
}

}  // namespace weft
