// Commands that share a fence on GL.

#include <set>

#include "weft/framework/support/value_or_throw.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/storage/storages.h"
#include "weft/gpu/testing/spy.h"

namespace weft::internal {
namespace {

class SharedFenceTest : public testing::Test {
 protected:
  static FencePtr Promise(Queue& queue) {
    return ValueOrThrow(queue.Submit({}, absl::OkStatus, {}, Fencing::kShared));
  }

  const std::shared_ptr<Gpu> gpu_ = ValueOrThrow(Gpu::Create({.api = GpuApi::kGl}));
  Driver& driver_ = Storages::Of(ValueOrThrow(gpu_->GetPlacement()))->device()->driver();
  std::shared_ptr<Queue> queue_ = ValueOrThrow(driver_.NewQueue());
};

TEST_F(SharedFenceTest, ABurstOfCommandsHasAFewFences) {
  std::set<FencePtr> fences;
  WEFT_ASSERT_OK(queue_->Run([&] {
    for (int i = 0; i < 40; ++i) fences.insert(Promise(*queue_));
    return absl::OkStatus();
  }));
  EXPECT_EQ(fences.size(), 3);
  queue_ = nullptr;
  for (const FencePtr& fence : fences) WEFT_EXPECT_OK(fence->Wait());
}

TEST_F(SharedFenceTest, ACommandNeverGetsAFenceThatWasPlacedBeforeIt) {
  WEFT_ASSERT_OK(queue_->Run([&] {
    const FencePtr first = Promise(*queue_);
    EXPECT_EQ(Promise(*queue_), first);
    EXPECT_FALSE(first->Poll());
    WEFT_EXPECT_OK(first->Wait());
    const FencePtr second = Promise(*queue_);
    EXPECT_NE(second, first);
    EXPECT_EQ(ValueOrThrow(queue_->Submit({}, absl::OkStatus)), second);
    EXPECT_NE(Promise(*queue_), second);
    return absl::OkStatus();
  }));
}

TEST_F(SharedFenceTest, AnotherContextWaitsForAPromisedFence) {
  const auto other = ValueOrThrow(driver_.NewQueue());
  const auto buffer = ValueOrThrow(driver_.NewBuffer(64, nullptr));
  const Use write[] = {{buffer.get(), Access::kWrite}};
  const int64_t waits = DeviceWaits();
  for (int i = 0; i < 100; ++i) {
    WEFT_ASSERT_OK(queue_->Submit(write, absl::OkStatus, {}, Fencing::kShared));
    WEFT_ASSERT_OK(other->Order(write));
  }
  EXPECT_EQ(DeviceWaits() - waits, 100);
}

}  // namespace
}  // namespace weft::internal
