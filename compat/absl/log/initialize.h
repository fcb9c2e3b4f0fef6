// Starting the log.

#ifndef WEFT_COMPAT_ABSL_LOG_INITIALIZE_H_
#define WEFT_COMPAT_ABSL_LOG_INITIALIZE_H_

#if __has_include_next("absl/log/initialize.h")
#pragma GCC system_header
#include_next "absl/log/initialize.h"
#else

#include <cerrno>

#include "glog/logging.h"

namespace absl {

// Like Abseil's, the log then has no files, and shows what reaches the stderr threshold.
inline void InitializeLog() {
  google::InitGoogleLogging(program_invocation_name);
  for (int severity = 0; severity < google::NUM_SEVERITIES; ++severity) {
    google::SetLogDestination(severity, "");
  }
}

}  // namespace absl

#endif
#endif  // WEFT_COMPAT_ABSL_LOG_INITIALIZE_H_
