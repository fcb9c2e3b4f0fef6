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

}  // namespace weft::internal

#endif  // WEFT_MODELS_METADATA_LABEL_FILE_H_
