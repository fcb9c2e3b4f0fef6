// What a .tflite file says about its inputs and outputs, and about how to use them.

#ifndef WEFT_MODELS_METADATA_METADATA_H_
#define WEFT_MODELS_METADATA_METADATA_H_

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weft/models/model.h"

namespace weft::internal {

// The model takes (pixel - mean) / std, for pixels from 0 to 255. Each list has one value, or one
// for each channel. All are finite, and no std is zero.
struct Normalization {
  std::vector<float> mean;
  std::vector<float> std;
};

// A score x of class i becomes scale / (1 + exp(-(slope * transformation(x) + offset))).
struct ScoreCalibration {
  enum class Transformation { kIdentity, kLog, kInverseLogistic };
  struct Sigmoid {
    float scale, slope, offset;
    std::optional<float> min_score;
  };

  Transformation transformation = Transformation::kIdentity;
  float default_score = 0;  // For a class without a sigmoid, and for a score below its minimum.
  std::vector<std::optional<Sigmoid>> sigmoids;  // By class.
};

struct BoxLayout {
  // The four numbers are: left, top, right, bottom; left, top, width, height; or x, y, width,
  // height.
  enum class Kind { kUnknown, kBoundaries, kUpperLeft, kCenter };

  Kind kind = Kind::kUnknown;
  std::array<int, 4> order = {0, 1, 2, 3};  // Where in the tensor each of the four is.
  bool in_pixels = false;
};

struct TensorInfo {
  Slot slot;  // Its type is kNone if a Tensor cannot have it.

  // The rest comes from the metadata.
  std::string name;
  std::optional<Normalization> normalization;
  std::vector<std::string> labels;                                // By class.
  std::map<std::string, std::vector<std::string>> display_names;  // By locale, and then by class.
  std::optional<float> score_threshold;
  std::optional<ScoreCalibration> calibration;
  std::optional<BoxLayout> box;
};

// How to decode a detector's raw boxes. The names are those of TensorsToDetectionsCalculator's
// options, and the values are as the file gives them.
struct DetectorDecoding {
  struct Anchor {
    float x_center, y_center, width, height;
  };

  std::vector<Anchor> anchors;
  int num_classes = 0, num_boxes = 0, num_coords = 0;
  int keypoint_coord_offset = 0, num_keypoints = 0, num_values_per_keypoint = 0;
  float x_scale = 0, y_scale = 0, w_scale = 0, h_scale = 0;
  bool apply_exponential_on_box_size = false, sigmoid_score = false;
};

struct ModelMetadata {
  enum class Activation { kNone, kSigmoid, kSoftmax };

  bool is_described = false;  // Whether it has metadata. If not, only the slots are set.
  std::string name;
  std::vector<TensorInfo> inputs, outputs;         // In the order in which the engines have them.
  std::optional<DetectorDecoding> detector;        // From DETECTOR_METADATA.
  std::optional<Activation> segmenter_activation;  // From SEGMENTER_METADATA.
};

// The limit for a model's metadata and the files that it names, together.
inline constexpr int64_t kMostMetadataBytes = 16 << 20;

// Takes any .tflite file. Any bytes give a result or an error, in bounded time and memory.
absl::StatusOr<ModelMetadata> ReadMetadata(const ModelFile& file);

}  // namespace weft::internal

#endif  // WEFT_MODELS_METADATA_METADATA_H_
