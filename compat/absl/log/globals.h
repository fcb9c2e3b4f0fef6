// Abseil's logging settings, as glog's flags.

#ifndef WEFT_COMPAT_ABSL_LOG_GLOBALS_H_
#define WEFT_COMPAT_ABSL_LOG_GLOBALS_H_

#if __has_include_next("absl/log/globals.h")
#pragma GCC system_header
#include_next "absl/log/globals.h"
#else

#include <utility>

#include "absl/base/log_severity.h"
#include "glog/logging.h"

namespace absl {

inline void SetMinLogLevel(LogSeverityAtLeast level) {
  FLAGS_minloglevel = static_cast<int>(level);
}
inline void SetStderrThreshold(LogSeverityAtLeast level) {
  FLAGS_stderrthreshold = static_cast<int>(level);
}
inline void SetStderrThreshold(LogSeverity level) {
  FLAGS_stderrthreshold = static_cast<int>(level);
}
// Returns the former level.
inline int SetGlobalVLogLevel(int level) { return std::exchange(FLAGS_v, level); }

}  // namespace absl

#endif
#endif  // WEFT_COMPAT_ABSL_LOG_GLOBALS_H_
