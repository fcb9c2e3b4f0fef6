#if __has_include_next("absl/log/vlog_is_on.h")
#pragma GCC system_header
#include "glog/logging.h"
// After glog, so that Abseil's macros replace its namesakes.
#include_next "absl/log/vlog_is_on.h"
#else
#include "absl/log/absl_log.h"
#endif
