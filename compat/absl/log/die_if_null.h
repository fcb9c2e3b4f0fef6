// Passes a pointer on, or ends the process if it is null.

#ifndef WEFT_COMPAT_ABSL_LOG_DIE_IF_NULL_H_
#define WEFT_COMPAT_ABSL_LOG_DIE_IF_NULL_H_

#if __has_include_next("absl/log/die_if_null.h")
#pragma GCC system_header
#include_next "absl/log/die_if_null.h"
#else

#include "glog/logging.h"

#define ABSL_DIE_IF_NULL CHECK_NOTNULL

#endif
#endif  // WEFT_COMPAT_ABSL_LOG_DIE_IF_NULL_H_
