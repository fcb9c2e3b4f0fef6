// The names of a model's classes.

#ifndef WEFT_CALCULATORS_DETECTION_LABELS_H_
#define WEFT_CALCULATORS_DETECTION_LABELS_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "mediapipe/util/label_map.pb.h"
#include "weft/calculators/common/read_resource.h"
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

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_DETECTION_LABELS_H_
