// What needs no library. //sdk/tests:sdk_test loads real ones.

#include "weft/framework/plugin.h"

#include "weft/framework/support/registry.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Plugin, AProgramThatIsNoHostIsToldWhatToLink) {
  EXPECT_THAT(LoadPlugin("libmine.so"), StatusIs(absl::StatusCode::kFailedPrecondition,
                                                 HasSubstr("libweft.so or, in Bazel")));
}

TEST(Plugin, NamesAreAddedAllOrNone) {
  const int entry = 0;
  NameTable table("thing");
  table.Add("Old", &entry);
  {
    HeldNames held;
    table.Add("Innocent", &entry);
    table.Add("Old", &entry);
    EXPECT_THAT(held.Release(),
                StatusIs(absl::StatusCode::kAlreadyExists, HasSubstr("thing \"Old\"")));
  }
  EXPECT_EQ(table.Find("Old", "").value_or(nullptr), &entry);

  HeldNames held;
  table.Add("New", &entry);
  EXPECT_THAT(table.Names(), ElementsAre("Old"));
  WEFT_ASSERT_OK(held.Release());
  EXPECT_THAT(table.Names(), ElementsAre("New", "Old"));
}

}  // namespace
}  // namespace weft::internal
