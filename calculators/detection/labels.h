// The names of a model's classes.

#ifndef WEFT_CALCULATORS_DETECTION_LABELS_H_
#define WEFT_CALCULATORS_DETECTION_LABELS_H_

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/util/label_map.pb.h"
#include "weft/calculators/inference/read_model.h"
#include "weft/models/metadata/describe_model.h"
#include "weft/models/metadata/label_file.h"

namespace weft::internal {

using Labels = std::map<int64_t, mediapipe::LabelMapItem>;  // By class.

inline Labels NumberLabels(const auto& names) {
  Labels labels;
  for (int id = 0; const std::string& name : names) labels[id++].set_name(name);
  return labels;
}

inline absl::StatusOr<std::vector<std::string>> ReadLabels(const Resources& resources,
                                                           const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(const auto file, ReadResource(resources, path));
  WEFT_ASSIGN_OR_RETURN(auto names, ParseLabelFile(file->ToStringView()), _ << path);
  return names;
}

inline absl::StatusOr<ModelMetadata> ReadDescription(const Resources& resources,
                                                     const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(const ModelFile file, ReadModel(resources, path));
  WEFT_ASSIGN_OR_RETURN(ModelMetadata model, DescribeModel(file), _ << path);
  return model;
}

inline Labels LabelsOf(const TensorInfo& output, const std::string& locale) {
  Labels labels = NumberLabels(output.labels);
  const auto names = output.display_names.find(locale);
  if (names == output.display_names.end()) return labels;
  for (size_t id = 0; id < std::min(output.labels.size(), names->second.size()); ++id) {
    labels[id].set_display_name(names->second[id]);
  }
  return labels;
}

// The labels of the first output that has any.
inline Labels LabelsOf(const ModelMetadata& model, const std::string& locale) {
  for (const TensorInfo& output : model.outputs) {
    if (!output.labels.empty()) return LabelsOf(output, locale);
  }
  return {};
}

// Appends the names of the detection's classes to it. Returns whether any class has a name.
inline bool AddLabels(const Labels& labels, mediapipe::Detection& detection) {
  const int before = detection.label_size();
  for (const int id : detection.label_id()) {
    const auto label = labels.find(id);
    if (label == labels.end()) continue;
    detection.add_label(label->second.name());
    if (label->second.has_display_name()) detection.add_display_name(label->second.display_name());
  }
  return detection.label_size() > before;
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_DETECTION_LABELS_H_
