// Returning early with an error.

#ifndef WEFT_COMPAT_ABSL_STATUS_STATUS_MACROS_H_
#define WEFT_COMPAT_ABSL_STATUS_STATUS_MACROS_H_

#if __has_include_next("absl/status/status_macros.h")
#pragma GCC system_header
#include_next "absl/status/status_macros.h"
#else

#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_builder.h"
#include "absl/status/statusor.h"
#include "mediapipe/framework/deps/assign_or.h"

// Returns an error as a StatusBuilder, so `<< "text"` or `.SetPrepend()` may follow.
#define ABSL_RETURN_IF_ERROR(...)                                                          \
  for (::absl::Status weft_status = (__VA_ARGS__); ABSL_PREDICT_FALSE(!weft_status.ok());) \
  return ::absl::StatusBuilder(std::move(weft_status))

// Unwraps a StatusOr into `target`, which is in parentheses if it has a comma. A third argument is
// what to return instead of the error, which it knows as the StatusBuilder `_`.
#define ABSL_ASSIGN_OR_RETURN(target, expression, ...)                                      \
  WEFT_INTERNAL_ASSIGN_OR(WEFT_INTERNAL_JOIN(weft_result, __COUNTER__), target, expression, \
                          return WEFT_INTERNAL_FIRST(__VA_OPT__((__VA_ARGS__), ) _))

#endif
#endif  // WEFT_COMPAT_ABSL_STATUS_STATUS_MACROS_H_
