// The logging macros without their prefix. glog has most of them already.

#ifndef WEFT_COMPAT_ABSL_LOG_LOG_H_
#define WEFT_COMPAT_ABSL_LOG_LOG_H_

#if __has_include_next("absl/log/log.h")
#pragma GCC system_header
#include "glog/logging.h"
// After glog, so that Abseil's macros replace its namesakes.
#include_next "absl/log/log.h"
#else

#include "absl/log/absl_log.h"

// glog's are several statements, and so cannot follow an `if`.
#undef LOG_EVERY_N
#undef LOG_FIRST_N
#undef LOG_IF_EVERY_N
#define LOG_EVERY_N ABSL_LOG_EVERY_N
#define LOG_FIRST_N ABSL_LOG_FIRST_N
#define LOG_IF_EVERY_N ABSL_LOG_IF_EVERY_N

#define LOG_EVERY_POW_2 ABSL_LOG_EVERY_POW_2
#define LOG_EVERY_N_SEC ABSL_LOG_EVERY_N_SEC
#define LOG_IF_FIRST_N ABSL_LOG_IF_FIRST_N
#define LOG_IF_EVERY_POW_2 ABSL_LOG_IF_EVERY_POW_2
#define LOG_IF_EVERY_N_SEC ABSL_LOG_IF_EVERY_N_SEC
#define VLOG_FIRST_N ABSL_VLOG_FIRST_N
#define VLOG_EVERY_N_SEC ABSL_VLOG_EVERY_N_SEC

#endif
#endif  // WEFT_COMPAT_ABSL_LOG_LOG_H_
