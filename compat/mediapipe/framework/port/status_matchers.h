// GoogleTest matchers and assertions for Status and StatusOr. They are not Abseil's, whose library
// some systems leave out.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_STATUS_MATCHERS_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_STATUS_MATCHERS_H_

#include <string>

#include "absl/strings/string_view_testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mediapipe/framework/deps/assign_or.h"
#include "mediapipe/framework/port/status.h"
#include "weft/framework/testing/status_matchers.h"

namespace mediapipe {

MATCHER(IsOk, negation ? "is not OK" : "is OK") {
  const absl::Status status = weft::internal::StatusOf(arg);
  *result_listener << "whose status is " << status;
  return status.ok();
}

MATCHER_P(IsOkAndHolds, value,
          negation ? "is not OK, or holds another value" : "is OK and holds a matching value") {
  if (!::testing::ExplainMatchResult(IsOk(), arg, result_listener)) return false;
  *result_listener << " and whose value is " << ::testing::PrintToString(*arg) << " ";
  return ::testing::ExplainMatchResult(value, *arg, result_listener);
}

// Each argument is a value or a matcher.
MATCHER_P2(StatusIs, code, message,
           std::string(negation ? "lacks" : "has") + " a code that " +
               ::testing::DescribeMatcher<absl::StatusCode>(code) + " and a message that " +
               ::testing::DescribeMatcher<std::string>(message)) {
  const absl::Status status = weft::internal::StatusOf(arg);
  *result_listener << "whose status is " << status;
  return ::testing::Value(status.code(), code) &&
         ::testing::Value(std::string(status.message()), message);
}

template <typename Code>
auto StatusIs(Code code) {
  return StatusIs(code, ::testing::_);
}

}  // namespace mediapipe

#define MP_EXPECT_OK(...) WEFT_EXPECT_OK((__VA_ARGS__))
#define MP_ASSERT_OK(...) WEFT_ASSERT_OK((__VA_ARGS__))
#define MP_ASSERT_OK_AND_ASSIGN(target, ...)                                                   \
  WEFT_INTERNAL_ASSIGN_OR(WEFT_INTERNAL_JOIN(weft_result, __COUNTER__), target, (__VA_ARGS__), \
                          GTEST_FAIL() << #__VA_ARGS__ " is " << ::absl::Status(_))
#define MEDIAPIPE_EXPECT_OK MP_EXPECT_OK
#define MEDIAPIPE_ASSERT_OK MP_ASSERT_OK

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_STATUS_MATCHERS_H_
