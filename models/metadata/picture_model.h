// What follows from the description of a model that takes a picture.

#ifndef WEFT_MODELS_METADATA_PICTURE_MODEL_H_
#define WEFT_MODELS_METADATA_PICTURE_MODEL_H_

#include <vector>

#include "weft/models/metadata/metadata.h"

namespace weft::internal {

enum class DetectorKind {
  kYolo,      // One output, without anchors.
  kAnchored,  // Boxes and scores, for the anchors in the metadata.
  kSsd,       // Boxes, classes, scores and their number, in any order.
};

// Fails if the model is no object detector.
absl::StatusOr<DetectorKind> DetectorKindOf(const ModelMetadata& model);
bool IsYolo(const ModelMetadata& model);

// An RGB picture, as a model takes it.
struct PictureInput {
  int width, height;
  bool is_planar;  // [1, 3, height, width], and otherwise [1, height, width, 3].
  ElementType type;
  // A level from 0 to 255 becomes level * scale + bias. There is one of each, or three.
  std::vector<float> scale, bias;
};

// Floats are normalised as the metadata says. If it does not, they are from 0 to 1 for YOLO, and
// otherwise from -1 to 1. A quantised YOLO model gets those numbers under its scale and zero point.
// Other bytes take the levels as they are, from their least value.
absl::StatusOr<PictureInput> PictureInputOf(const ModelMetadata& model);

}  // namespace weft::internal

#endif  // WEFT_MODELS_METADATA_PICTURE_MODEL_H_
