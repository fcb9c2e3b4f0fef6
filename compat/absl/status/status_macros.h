// Returning early with an error.

#ifndef WEFT_COMPAT_ABSL_STATUS_STATUS_MACROS_H_
#define WEFT_COMPAT_ABSL_STATUS_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_builder.h"
#include "absl/status/statusor.h"
#include "weft/framework/status.h"

// Returns an error as a StatusBuilder, so `<< "text"` or `.SetPrepend()` may follow.
#define ABSL_RETURN_IF_ERROR(...)                                                          \
  for (::absl::Status weft_status = (__VA_ARGS__); ABSL_PREDICT_FALSE(!weft_status.ok());) \
  return ::absl::StatusBuilder(std::move(weft_status))

// Unwraps a StatusOr into `target`, which is in parentheses if it has a comma. A third argument is
// what to return instead of the error, which it knows as the StatusBuilder `_`.
#define ABSL_ASSIGN_OR_RETURN(target, expression, ...)                                      \
  WEFT_INTERNAL_ASSIGN_OR(WEFT_INTERNAL_JOIN(weft_result, __COUNTER__), target, expression, \
                          return WEFT_INTERNAL_FIRST(__VA_OPT__((__VA_ARGS__), ) _))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and statements.
#define WEFT_INTERNAL_ASSIGN_OR(result, target, expression, ...)          \
  auto result = (expression);                                             \
  if (ABSL_PREDICT_FALSE(!result.ok())) {                                 \
    [[maybe_unused]] ::absl::StatusBuilder _(std::move(result).status()); \
    __VA_ARGS__;                                                          \
  }                                                                       \
  WEFT_INTERNAL_UNWRAP(target) = *std::move(result)

// Takes the parentheses off `(a, b)`, but not off `(*map)[key]`, of which something follows them.
#define WEFT_INTERNAL_UNWRAP(x) WEFT_INTERNAL_UNWRAP_UNLESS(x, WEFT_INTERNAL_DROP x)
#define WEFT_INTERNAL_UNWRAP_UNLESS(x, ...) \
  WEFT_INTERNAL_FIRST(__VA_OPT__(WEFT_INTERNAL_KEEP, ) WEFT_INTERNAL_STRIP)(x)
#define WEFT_INTERNAL_STRIP(x) WEFT_INTERNAL_KEEP x
#define WEFT_INTERNAL_KEEP(...) __VA_ARGS__
#define WEFT_INTERNAL_DROP(...)
#define WEFT_INTERNAL_FIRST(first, ...) first
// NOLINTEND(bugprone-macro-parentheses)

#endif  // WEFT_COMPAT_ABSL_STATUS_STATUS_MACROS_H_
