#if __has_include_next("absl/log/vlog_is_on.h")
#include_next "absl/log/vlog_is_on.h"
#else
#include "absl/log/absl_log.h"
#endif
