// A file of class names.

#ifndef WEFT_MODELS_METADATA_LABEL_FILE_H_
#define WEFT_MODELS_METADATA_LABEL_FILE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace weft::internal {

// One label for each line of UTF-8 text, without the spaces around it. A blank line keeps its
// place, since a label's position is its class, but those at the end are dropped.
absl::StatusOr<std::vector<std::string>> ParseLabelFile(std::string_view contents);

// Takes what ParseLabelFile made of a detector's file. Numbered lines, as in "5  bus" or "5: bus",
// go to the places that they name, and the gaps stay blank. A file in a structured format, such as
// TensorFlow's label map, is an error that names the format.
absl::StatusOr<std::vector<std::string>> LabelsByClass(std::vector<std::string> lines);

}  // namespace weft::internal

#endif  // WEFT_MODELS_METADATA_LABEL_FILE_H_
