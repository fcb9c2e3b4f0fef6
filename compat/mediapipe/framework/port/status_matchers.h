// GoogleTest matchers and assertions for statuses, under MediaPipe's names.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_STATUS_MATCHERS_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_STATUS_MATCHERS_H_

#include "absl/status/status_matchers.h"
#include "mediapipe/framework/port/status.h"

namespace mediapipe {

using ::absl_testing::IsOk;
using ::absl_testing::IsOkAndHolds;
using ::absl_testing::StatusIs;

}  // namespace mediapipe

#define MP_EXPECT_OK ABSL_EXPECT_OK
#define MP_ASSERT_OK ABSL_ASSERT_OK
#define MP_ASSERT_OK_AND_ASSIGN ABSL_ASSERT_OK_AND_ASSIGN
#define MEDIAPIPE_EXPECT_OK ABSL_EXPECT_OK
#define MEDIAPIPE_ASSERT_OK ABSL_ASSERT_OK

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_STATUS_MATCHERS_H_
