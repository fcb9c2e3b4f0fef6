// What a model of either format says about itself.

#ifndef WEFT_MODELS_METADATA_DESCRIBE_MODEL_H_
#define WEFT_MODELS_METADATA_DESCRIBE_MODEL_H_

#include "weft/models/metadata/metadata.h"

namespace weft::internal {

// What a detector's exporter records, outside the metadata.
struct ExportRecord {
  std::string task;  // From Ultralytics, such as "detect" or "pose". Otherwise empty.
  bool has_unreadable_names = false;
  size_t ssd_classes = 0;  // From the operator that makes an SSD model's outputs. Otherwise 0.
};

// As ReadMetadata, but it takes an .onnx file too. In either format, the class names that
// Ultralytics' exporters record become the first output's labels. The size that they record fills
// in the open extents of an .onnx model's picture.
absl::StatusOr<ModelMetadata> DescribeModel(const ModelFile& file, ExportRecord* record = nullptr);

}  // namespace weft::internal

#endif  // WEFT_MODELS_METADATA_DESCRIBE_MODEL_H_
