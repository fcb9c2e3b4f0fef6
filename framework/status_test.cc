#include "weft/framework/status.h"

#include <memory>
#include <stdexcept>

#include "weft/framework/testing/status_matchers.h"

namespace weft {
namespace {

using absl::StatusCode;

absl::StatusOr<std::unique_ptr<int>> Half(int n) {
  if (n % 2 != 0) return InvalidArgument() << n << " is odd";
  return std::make_unique<int>(n / 2);
}

absl::StatusOr<int> Eighth(int n) {
  WEFT_RET_CHECK(n >= 0) << "got " << n;
  WEFT_ASSIGN_OR_RETURN(auto half, Half(n));
  WEFT_ASSIGN_OR_RETURN(auto quarter, Half(*half), _ << "half of " << n);
  WEFT_RETURN_IF_ERROR(Half(*quarter).status()) << "quarter of " << n;
  return *quarter / 2;
}

TEST(Status, MacrosKeepTheCodeAndPrependContext) {
  WEFT_ASSERT_OK_AND_ASSIGN(const int eighth, Eighth(16));
  EXPECT_EQ(eighth, 2);
  EXPECT_THAT(Eighth(1), StatusIs(StatusCode::kInvalidArgument, "1 is odd"));
  EXPECT_THAT(Eighth(2), StatusIs(StatusCode::kInvalidArgument, "half of 2: 1 is odd"));
  EXPECT_THAT(Eighth(4), StatusIs(StatusCode::kInvalidArgument, "quarter of 4: 1 is odd"));
  EXPECT_THAT(Eighth(-8), StatusIs(StatusCode::kInternal, "got -8: check failed: n >= 0"));
}

TEST(Status, ExceptionsBecomeStatuses) {
  const auto caught = [](const auto& exception) {
    try {
      throw exception;
    } catch (...) {
      return CurrentExceptionStatus();
    }
  };
  EXPECT_THAT(caught(StatusError(NotFound() << "x")), StatusIs(StatusCode::kNotFound, "x"));
  EXPECT_THAT(caught(std::runtime_error("y")), StatusIs(StatusCode::kUnknown, "exception: y"));
  EXPECT_EQ(caught(7).code(), StatusCode::kUnknown);
}

}  // namespace
}  // namespace weft
