#include "weft/framework/runtime/wake_policy.h"

#include <chrono>

#include "gtest/gtest.h"

namespace weft::internal {
namespace {

using std::chrono::microseconds;

CallTimes Quick() {
  CallTimes times;
  while (times.is_slow()) times.NoteTimedCall(microseconds(1));
  return times;
}

TEST(WakePolicy, ANodeIsSlowUntilFourCallsInARowAreQuick) {
  CallTimes times;
  for (const int time : {1, 1, 1, 5, 1, 1, 1}) {
    times.NoteTimedCall(microseconds(time));
    EXPECT_TRUE(times.is_slow() && times.is_due_for_timing());
  }
  times.NoteTimedCall(microseconds(1));
  EXPECT_FALSE(times.is_slow() || times.is_due_for_timing());
}

TEST(WakePolicy, BehindAQuickCallOnlyAWatchdogIsWoken) {
  WakePolicy policy;
  CallTimes times = Quick();
  EXPECT_FALSE(policy.NeedsAnotherThread(/*has_work=*/false));
  const WakePolicy::QuickCall call = policy.BeginQuickCall();
  EXPECT_TRUE(policy.NeedsAnotherThread(/*has_work=*/false));
  EXPECT_FALSE(policy.IsWorthAFreeWorker(times));
  EXPECT_TRUE(policy.IsWorthAFreeWorker(CallTimes()));
  policy.BeginWatch();
  EXPECT_FALSE(policy.NeedsAnotherThread(/*has_work=*/true));
  policy.EndQuickCall(call, times);
  EXPECT_TRUE(policy.NeedsAnotherThread(/*has_work=*/true));
  EXPECT_FALSE(times.is_slow());
}

TEST(WakePolicy, ACallThatWasWrittenOffMakesItsNodeSlow) {
  WakePolicy policy;
  CallTimes times = Quick();
  const WakePolicy::QuickCall call = policy.BeginQuickCall();
  policy.WriteOffQuickCalls();
  EXPECT_TRUE(policy.IsWorthAFreeWorker(Quick()));
  policy.EndQuickCall(call, times);
  EXPECT_TRUE(times.is_slow());
  EXPECT_TRUE(policy.IsWorthAFreeWorker(Quick()));
}

TEST(WakePolicy, AWatchdogThatFindsNothingLooksLessOften) {
  WakePolicy policy;
  for (const int naps : {1, 2, 4, 8, 16, 16}) {
    EXPECT_EQ(policy.BeginWatch(), naps);
    policy.EndWatch(/*calls_in_nap=*/1000);
    policy.NoteSearch(/*found_waiting_node=*/false);
  }
  policy.NoteSearch(/*found_waiting_node=*/true);
  EXPECT_EQ(policy.BeginWatch(), 1);
}

TEST(WakePolicy, NobodyIsWokenForACallThatIsShorterThanWaking) {
  WakePolicy policy;
  WakeTimes wakes;
  CallTimes times;
  times.NoteTimedCall(microseconds(30));
  policy.BeginWatch();
  EXPECT_FALSE(policy.OthersCanWaitFor(times, wakes));
  for (int i = 0; i < 10; ++i) wakes.Note(microseconds(60));
  EXPECT_TRUE(policy.OthersCanWaitFor(times, wakes));
}

}  // namespace
}  // namespace weft::internal
