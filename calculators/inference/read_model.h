// Reads a model's file from a graph's resources.

#ifndef WEFT_CALCULATORS_INFERENCE_READ_MODEL_H_
#define WEFT_CALCULATORS_INFERENCE_READ_MODEL_H_

#include <memory>
#include <string>

#include "absl/strings/match.h"
#include "weft/calculators/common/read_resource.h"
#include "weft/framework/authoring/file_resources.h"
#include "weft/models/model.h"

namespace weft::internal {

// Fails unless the file is a TFLite model, or its name ends in .onnx.
inline absl::StatusOr<ModelFile> ReadModel(const Resources& resources, const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<Resource> resource, ReadResource(resources, path));
  ModelFile file = {resource->ToStringView(), resource, PathOf(*resource)};
  if (file.IsTflite() || absl::EndsWithIgnoreCase(path, ".onnx")) return file;
  return InvalidArgument() << path << " is no TFLite model (it has " << file.bytes.size()
                           << " bytes); copy or download it again, or name it *.onnx if it is that";
}

// For errors.
inline std::string NameOf(const ModelFile& file) {
  return file.path.empty() ? "the model" : file.path;
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_INFERENCE_READ_MODEL_H_
