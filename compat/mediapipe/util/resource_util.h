// Files by path, outside a graph's resources. `--resource-root` does not apply to them.

#ifndef WEFT_COMPAT_MEDIAPIPE_UTIL_RESOURCE_UTIL_H_
#define WEFT_COMPAT_MEDIAPIPE_UTIL_RESOURCE_UTIL_H_

#include <string>

#include "mediapipe/framework/port/file_helpers.h"

namespace mediapipe {

// `path` as it is, or else under bazel-bin/.
inline absl::StatusOr<std::string> PathToResourceAsFile(const std::string& path) {
  const absl::Status found = file::Exists(path);
  if (found.ok()) return path;
  if (std::string built = file::JoinPath("bazel-bin", path); file::Exists(built).ok()) return built;
  return found;
}

inline absl::Status GetResourceContents(const std::string& path, std::string* contents,
                                        bool /*read_as_binary*/ = true) {
  MP_ASSIGN_OR_RETURN(const std::string found, PathToResourceAsFile(path));
  return file::GetContents(found, contents);
}

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_UTIL_RESOURCE_UTIL_H_
