// MediaPipe's ten vision tasks, with typed options and results. See docs/tasks.md.
//
//   HandLandmarkerOptions options;
//   options.set_num_hands(2);
//   WEFT_ASSIGN_OR_RETURN(
//       HandLandmarker hands,
//       HandLandmarker::Create({.model_asset_path = "hand_landmarker.task"}, options));
//   WEFT_ASSIGN_OR_RETURN(const HandLandmarkerResult found, hands.Run(picture));

#ifndef WEFT_TASKS_VISION_H_
#define WEFT_TASKS_VISION_H_

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/framework/status.h"
#include "weft/tasks/task_options.pb.h"
#include "weft/tasks/task_runner.h"

namespace weft {

// In every result, a list is empty if nothing was found, or if the options did not ask for it. The
// lists of a tracker have one item for each subject, in the same order. An id stays with its
// subject through a video. Masks have the picture's size, and stay on the GPU until they are read.

struct DetectorResult {
  static DetectorResult From(const TaskRunner::Results& results);

  std::vector<mediapipe::Detection> detections;  // Boxes are in fractions of the picture.
};

struct FaceLandmarkerResult {
  static FaceLandmarkerResult From(const TaskRunner::Results& results);

  std::vector<int> ids;
  std::vector<mediapipe::NormalizedLandmarkList> landmarks;
  std::vector<mediapipe::ClassificationList> blendshapes;
  std::vector<std::array<float, 16>> matrices;  // Row by row, in centimetres.
};

struct HandLandmarkerResult {
  static HandLandmarkerResult From(const TaskRunner::Results& results);

  std::vector<int> ids;
  std::vector<mediapipe::NormalizedLandmarkList> landmarks;
  std::vector<mediapipe::LandmarkList> world_landmarks;  // In metres.
  std::vector<mediapipe::ClassificationList> handedness;
};

struct GestureRecognizerResult : HandLandmarkerResult {
  static GestureRecognizerResult From(const TaskRunner::Results& results);

  std::vector<mediapipe::ClassificationList> gestures;
};

struct PoseLandmarkerResult {
  static PoseLandmarkerResult From(const TaskRunner::Results& results);

  std::vector<int> ids;
  std::vector<mediapipe::NormalizedLandmarkList> landmarks;
  std::vector<mediapipe::LandmarkList> world_landmarks;  // In metres.
  std::vector<Image> masks;                              // float32, from 0 to 1.
};

// Of one person. A part that was not found has no landmarks.
struct HolisticLandmarkerResult {
  static HolisticLandmarkerResult From(const TaskRunner::Results& results);

  mediapipe::NormalizedLandmarkList pose_landmarks, face_landmarks;
  mediapipe::NormalizedLandmarkList left_hand_landmarks, right_hand_landmarks;
  mediapipe::LandmarkList pose_world_landmarks;
  mediapipe::LandmarkList left_hand_world_landmarks, right_hand_world_landmarks;
  mediapipe::ClassificationList blendshapes;
  Image mask;
  std::vector<int> ids;  // The person's, if there is one.
};

struct ImageClassifierResult {
  static ImageClassifierResult From(const TaskRunner::Results& results);

  std::vector<mediapipe::ClassificationList> classes;  // For each of the model's outputs.
};

struct ImageEmbedderResult {
  static ImageEmbedderResult From(const TaskRunner::Results& results);

  std::vector<std::vector<float>> embeddings;  // For each of the model's outputs.
};

struct ImageSegmenterResult {
  static ImageSegmenterResult From(const TaskRunner::Results& results);

  std::vector<Image> confidence_masks;  // float32, one for each class.
  Image category_mask;                  // Each pixel's class, as a byte.
};

// From -1 to 1. Fails if the two differ in length, or if one is all zeros.
absl::StatusOr<double> CosineSimilarity(std::span<const float> one, std::span<const float> other);

// A TaskRunner with types. Its methods are explained there.
template <typename Options, typename Result>
class Task {
 public:
  using Callback =
      std::function<void(absl::StatusOr<Result> result, const Image& frame, int64_t timestamp_ms)>;

  static absl::StatusOr<Task> Create(BaseOptions base, const Options& options = {},
                                     Callback callback = nullptr) {
    TaskRunner::Callback untyped;
    if (callback) {
      untyped = [typed = std::move(callback)](const auto& results, const Image& frame, int64_t ms) {
        typed(Typed(results), frame, ms);
      };
    }
    WEFT_ASSIGN_OR_RETURN(auto runner,
                          TaskRunner::Create(std::move(base), options, std::move(untyped)));
    return Task(std::move(runner));
  }

  absl::StatusOr<Result> Run(const Image& picture, const ImageProcessingOptions& processing = {}) {
    return Typed(runner_->Run(picture, processing));
  }
  absl::StatusOr<Result> RunForVideo(const Image& frame, int64_t timestamp_ms,
                                     const ImageProcessingOptions& processing = {}) {
    return Typed(runner_->RunForVideo(frame, timestamp_ms, processing));
  }
  absl::Status RunAsync(const Image& frame, int64_t timestamp_ms,
                        const ImageProcessingOptions& processing = {}) {
    return runner_->RunAsync(frame, timestamp_ms, processing);
  }
  absl::Status Reset() { return runner_->Reset(); }

  const std::vector<std::string>& labels() const { return runner_->labels(); }
  const std::vector<std::string>& head_names() const { return runner_->head_names(); }

 private:
  explicit Task(std::unique_ptr<TaskRunner> runner) : runner_(std::move(runner)) {}

  static absl::StatusOr<Result> Typed(const absl::StatusOr<TaskRunner::Results>& results) {
    if (!results.ok()) return results.status();
    return Result::From(*results);
  }

  std::unique_ptr<TaskRunner> runner_;
};

using FaceDetector = Task<FaceDetectorOptions, DetectorResult>;
using FaceLandmarker = Task<FaceLandmarkerOptions, FaceLandmarkerResult>;
using HandLandmarker = Task<HandLandmarkerOptions, HandLandmarkerResult>;
using GestureRecognizer = Task<GestureRecognizerOptions, GestureRecognizerResult>;
using PoseLandmarker = Task<PoseLandmarkerOptions, PoseLandmarkerResult>;
using HolisticLandmarker = Task<HolisticLandmarkerOptions, HolisticLandmarkerResult>;
using ObjectDetector = Task<ObjectDetectorOptions, DetectorResult>;
using ImageClassifier = Task<ImageClassifierOptions, ImageClassifierResult>;
using ImageEmbedder = Task<ImageEmbedderOptions, ImageEmbedderResult>;
using ImageSegmenter = Task<ImageSegmenterOptions, ImageSegmenterResult>;

}  // namespace weft

#endif  // WEFT_TASKS_VISION_H_
