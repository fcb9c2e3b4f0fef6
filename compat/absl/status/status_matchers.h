// GoogleTest matchers and assertions for Status and StatusOr, under Abseil's names.

#ifndef WEFT_COMPAT_ABSL_STATUS_STATUS_MATCHERS_H_
#define WEFT_COMPAT_ABSL_STATUS_STATUS_MATCHERS_H_

#include "mediapipe/framework/port/status_matchers.h"

#if __has_include_next("absl/status/status_matchers.h")
#pragma GCC system_header
#include_next "absl/status/status_matchers.h"
#else

namespace absl_testing {

using ::mediapipe::IsOk;
using ::mediapipe::IsOkAndHolds;
using ::mediapipe::StatusIs;

}  // namespace absl_testing

#endif

// Abseil gained these after the matchers.
#ifndef ABSL_EXPECT_OK
#define ABSL_EXPECT_OK MP_EXPECT_OK
#define ABSL_ASSERT_OK MP_ASSERT_OK
#endif
#ifndef ABSL_ASSERT_OK_AND_ASSIGN
#define ABSL_ASSERT_OK_AND_ASSIGN MP_ASSERT_OK_AND_ASSIGN
#endif

#endif  // WEFT_COMPAT_ABSL_STATUS_STATUS_MATCHERS_H_
