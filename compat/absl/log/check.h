// The assertions without their prefix. glog has most of them already.

#ifndef WEFT_COMPAT_ABSL_LOG_CHECK_H_
#define WEFT_COMPAT_ABSL_LOG_CHECK_H_

#if __has_include_next("absl/log/check.h")
#pragma GCC system_header
#include "glog/logging.h"
// After glog, so that Abseil's macros replace its namesakes.
#include_next "absl/log/check.h"
#else

#include "absl/log/absl_check.h"

// glog's CHECK_EQ and the like go through this, and would need operands that can be printed.
#undef CHECK_OP
#define CHECK_OP(name, op, a, b) WEFT_INTERNAL_CHECK_OP(a, op, b)

#define CHECK_OK ABSL_CHECK_OK
#define DCHECK_OK ABSL_DCHECK_OK
#define QCHECK ABSL_CHECK
#define QCHECK_OK ABSL_CHECK_OK
#define QCHECK_EQ ABSL_CHECK_EQ
#define QCHECK_NE ABSL_CHECK_NE
#define QCHECK_LT ABSL_CHECK_LT
#define QCHECK_LE ABSL_CHECK_LE
#define QCHECK_GT ABSL_CHECK_GT
#define QCHECK_GE ABSL_CHECK_GE

#endif
#endif  // WEFT_COMPAT_ABSL_LOG_CHECK_H_
