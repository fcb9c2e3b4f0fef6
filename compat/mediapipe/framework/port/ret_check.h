// Assertions that return INTERNAL, as a StatusBuilder: `<< "text"` or `.SetCode(...)` may follow.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_RET_CHECK_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_RET_CHECK_H_

#include "mediapipe/framework/port/status.h"

#define WEFT_INTERNAL_RET_CHECK_FAILURE(text)                  \
  return (::absl::StatusBuilder(::absl::StatusCode::kInternal) \
          << "RET_CHECK failure (" __FILE__ ":" << __LINE__ << ") " text)

#define RET_CHECK_FAIL() WEFT_INTERNAL_RET_CHECK_FAILURE("")

#define RET_CHECK(...)                                        \
  while (ABSL_PREDICT_FALSE(!static_cast<bool>(__VA_ARGS__))) \
  WEFT_INTERNAL_RET_CHECK_FAILURE(#__VA_ARGS__ " ")

#define RET_CHECK_OK(...)                                                                  \
  for (::absl::Status weft_status = (__VA_ARGS__); ABSL_PREDICT_FALSE(!weft_status.ok());) \
  WEFT_INTERNAL_RET_CHECK_FAILURE(#__VA_ARGS__ " returned " << weft_status << " ")

// The spacing shows in the message.
// clang-format off
#define RET_CHECK_EQ(a, b) RET_CHECK((a)==(b))
#define RET_CHECK_NE(a, b) RET_CHECK((a)!=(b))
#define RET_CHECK_LT(a, b) RET_CHECK((a)<(b))
#define RET_CHECK_LE(a, b) RET_CHECK((a)<=(b))
#define RET_CHECK_GT(a, b) RET_CHECK((a)>(b))
#define RET_CHECK_GE(a, b) RET_CHECK((a)>=(b))
// clang-format on

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_RET_CHECK_H_
