// Passes a pointer on, or ends the process if it is null.

#ifndef WEFT_COMPAT_ABSL_LOG_DIE_IF_NULL_H_
#define WEFT_COMPAT_ABSL_LOG_DIE_IF_NULL_H_

#include "glog/logging.h"

#define ABSL_DIE_IF_NULL CHECK_NOTNULL

#endif  // WEFT_COMPAT_ABSL_LOG_DIE_IF_NULL_H_
