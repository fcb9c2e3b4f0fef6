// Reading "TAG:index:name".

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_VALIDATE_NAME_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_VALIDATE_NAME_H_

#include <algorithm>
#include <string>

#include "mediapipe/framework/port/status.h"
#include "weft/framework/tag_map.h"

namespace mediapipe::tool {

// An untagged entry's index is -1.
inline absl::Status ParseTagIndexName(const std::string& entry, std::string* tag, int* index,
                                      std::string* name) {
  MP_ASSIGN_OR_RETURN(const auto parts, weft::internal::ParsePortEntry(entry));
  *tag = parts.tag;
  *index = parts.index;
  *name = parts.name;
  return absl::OkStatus();
}

inline absl::Status ParseTagAndName(const std::string& entry, std::string* tag, std::string* name) {
  if (std::ranges::count(entry, ':') > 1) {
    return weft::InvalidArgument() << '"' << entry << "\" is neither name nor TAG:name";
  }
  int index = 0;
  return ParseTagIndexName(entry, tag, &index, name);
}

}  // namespace mediapipe::tool

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_VALIDATE_NAME_H_
