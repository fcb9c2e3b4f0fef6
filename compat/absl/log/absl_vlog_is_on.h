#if __has_include_next("absl/log/absl_vlog_is_on.h")
#pragma GCC system_header
#include_next "absl/log/absl_vlog_is_on.h"
#else
#include "absl/log/absl_log.h"
#endif
