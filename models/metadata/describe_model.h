// What a model of either format says about itself.

#ifndef WEFT_MODELS_METADATA_DESCRIBE_MODEL_H_
#define WEFT_MODELS_METADATA_DESCRIBE_MODEL_H_

#include "weft/models/metadata/metadata.h"

namespace weft::internal {

// As ReadMetadata, but it takes an .onnx file too. In either format, the class names that
// Ultralytics' exporters record become the first output's labels. The size that they record fills
// in the open extents of an .onnx model's picture.
absl::StatusOr<ModelMetadata> DescribeModel(const ModelFile& file);

}  // namespace weft::internal

#endif  // WEFT_MODELS_METADATA_DESCRIBE_MODEL_H_
