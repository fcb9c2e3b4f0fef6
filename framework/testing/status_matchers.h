// GoogleTest assertions on absl::Status and absl::StatusOr.

#ifndef WEFT_FRAMEWORK_TESTING_STATUS_MATCHERS_H_
#define WEFT_FRAMEWORK_TESTING_STATUS_MATCHERS_H_

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "weft/framework/status.h"

namespace weft {
namespace internal {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

}  // namespace internal

// EXPECT_THAT(Load("x"), StatusIs(absl::StatusCode::kNotFound, HasSubstr("x")));
MATCHER_P2(StatusIs, code, message,
           absl::StatusCodeToString(code) + " with a message that " +
               ::testing::DescribeMatcher<std::string>(message)) {
  const absl::Status status = internal::StatusOf(arg);
  *result_listener << "whose status is " << status;
  return status.code() == code && ::testing::Value(std::string(status.message()), message);
}

}  // namespace weft

#define WEFT_EXPECT_OK(result) EXPECT_EQ(::weft::internal::StatusOf(result), ::absl::OkStatus())
#define WEFT_ASSERT_OK(result) ASSERT_EQ(::weft::internal::StatusOf(result), ::absl::OkStatus())

// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration.
#define WEFT_ASSERT_OK_AND_ASSIGN(target, expression)            \
  auto WEFT_INTERNAL_JOIN(weft_result, __LINE__) = (expression); \
  WEFT_ASSERT_OK(WEFT_INTERNAL_JOIN(weft_result, __LINE__));     \
  target = *std::move(WEFT_INTERNAL_JOIN(weft_result, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // WEFT_FRAMEWORK_TESTING_STATUS_MATCHERS_H_
