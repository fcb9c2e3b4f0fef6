// The status that stops a source, and ways to combine others.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_STATUS_UTIL_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_STATUS_UTIL_H_

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mediapipe/framework/port/status.h"
#include "weft/framework/calculator.h"

namespace mediapipe::tool {

using ::weft::StatusStop;

inline absl::Status StatusInvalid(absl::string_view text) {
  return absl::InvalidArgumentError(text);
}
inline absl::Status StatusUnknown(absl::string_view text) { return absl::UnknownError(text); }
inline absl::Status StatusFail(absl::string_view text) { return absl::UnknownError(text); }

inline absl::Status AddStatusPrefix(absl::string_view prefix, const absl::Status& status) {
  return StatusBuilder(status).SetPrepend() << prefix;
}

// The errors' messages, a line each below `heading`. Their code if they agree, and else UNKNOWN.
inline absl::Status CombinedStatus(absl::string_view heading,
                                   const std::vector<absl::Status>& statuses) {
  StatusCode code = StatusCode::kOk;
  std::string message(heading);
  for (const absl::Status& status : statuses) {
    if (status.ok()) continue;
    code = code == StatusCode::kOk || code == status.code() ? status.code() : StatusCode::kUnknown;
    absl::StrAppend(&message, "\n", status.message());
  }
  return {code, message};
}

}  // namespace mediapipe::tool

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_STATUS_UTIL_H_
