// Random graphs under random schedules, against the reference interpreter. Other seeds:
// --test_arg=--gtest_random_seed=N --test_arg=--gtest_shuffle.

#include <algorithm>

#include "gtest/gtest.h"
#include "weft/framework/verification/reference.h"
#include "weft/framework/verification/trial.h"

namespace weft::verification {
namespace {

uint64_t FirstSeed() {
  const int chosen = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  return uint64_t{1'000'000} * chosen;
}

std::string Describe(uint64_t seed, const GraphModel& model) {
  return "seed " + std::to_string(seed) + "\n" + ConfigText(model, /*executor_per_node=*/false);
}

void ExpectCalls(const Trial& trial, const Transcript& expected) {
  for (size_t id = 0; id < expected.calls.size(); ++id) {
    EXPECT_EQ(trial.probe().nodes[id].calls, expected.calls[id]) << "node " << id;
  }
}

void ExpectEachOpenWasClosed(const Trial& trial) {
  EXPECT_STREQ(trial.probe().broken_rule, nullptr);
  for (const Probe::NodeRecord& node : trial.probe().nodes) {
    EXPECT_LE(node.opens, 1);
    EXPECT_EQ(node.closes, node.opens);
  }
}

void ExpectFaultlessRun(Trial& trial, const Prediction& expected) {
  ASSERT_EQ(trial.Run(nullptr, [&] { ExpectCalls(trial, expected.when_fed); }), absl::OkStatus());
  ExpectCalls(trial, expected.at_end);
  ExpectEachOpenWasClosed(trial);
  for (size_t id = 0; id < expected.opens.size(); ++id) {
    EXPECT_EQ(trial.probe().nodes[id].opens, expected.opens[id]) << "node " << id;
  }
  for (int id = 0; id < std::ssize(expected.at_end.streams); ++id) {
    if (!trial.IsRead(id)) continue;
    EXPECT_EQ(trial.probe().streams[id], expected.at_end.streams[id]) << "stream " << id;
  }
}

// A run that is cut short gives less, but nothing else.
void ExpectOrderlyEnd(const Trial& trial, const Prediction& expected) {
  ExpectEachOpenWasClosed(trial);
  for (size_t id = 0; id < expected.at_end.streams.size(); ++id) {
    EXPECT_TRUE(std::ranges::includes(expected.at_end.streams[id], trial.probe().streams[id]))
        << "stream " << id;
  }
}

void ExpectNothingOutlivesTheGraph(Trial& trial) {
  trial.DestroyGraph();
  EXPECT_EQ(Alive::count.load(), 0);
  EXPECT_FALSE(trial.GraphHoldsExecutor());
}

class RandomGraphs : public testing::TestWithParam<Schedule> {
 protected:
  using Fault = absl::Status (*)(CalculatorGraph&);

  // Shuffled runs are the cheapest, and differ the most.
  int Scaled(int count) const { return GetParam() == Schedule::kShuffled ? 4 * count : count; }

  // Calls `check` for the calls of a few graphs, in turn, until it has had `total` of them.
  void ForEveryCall(
      uint64_t seed, int total,
      const std::function<void(GraphModel&, const Prediction&, uint64_t, int)>& check) {
    for (seed = FirstSeed() + seed + 100 * static_cast<int>(GetParam()); total > 0; ++seed) {
      GraphModel model = RandomGraph(seed);
      SCOPED_TRACE(Describe(seed, model));
      const Prediction expected = Predict(model);
      const int calls = CountCalls(model, seed);
      for (int call = 0; call < calls; ++call, --total) {
        SCOPED_TRACE("call " + std::to_string(call));
        check(model, expected, seed, call);
        if (HasFailure()) return;
      }
    }
  }

  int CountCalls(const GraphModel& model, uint64_t seed) const {
    Trial trial(model, GetParam(), seed);
    EXPECT_EQ(trial.Run(), absl::OkStatus());
    return trial.calls();
  }

  void ExpectRecovery(uint64_t first_seed, Fault fault, const std::string& message) {
    ForEveryCall(first_seed, Scaled(60),
                 [&](GraphModel& model, const Prediction& expected, uint64_t seed, int victim) {
                   Trial trial(model, GetParam(), seed);
                   bool is_too_late = false;
                   bool drops_completion = false;
                   const absl::Status status = trial.Run([&](int call, Site site, int id) {
                     if (call != victim) return absl::OkStatus();
                     is_too_late = site == Site::kClose && !expected.closes_by_itself[id];
                     drops_completion = site == Site::kCompletion && fault == Throw;
                     return fault(trial.graph());
                   });
                   EXPECT_EQ(status.ok(), is_too_late) << status;
                   if (!is_too_late) {
                     EXPECT_PRED_FORMAT2(testing::IsSubstring,
                                         drops_completion ? "dropped" : message, status.ToString());
                   }
                   ExpectOrderlyEnd(trial, expected);
                   ExpectFaultlessRun(trial, expected);
                   ExpectNothingOutlivesTheGraph(trial);
                 });
  }

  static absl::Status Fail(CalculatorGraph& /*graph*/) { return absl::DataLossError("planted"); }
  static absl::Status Throw(CalculatorGraph& /*graph*/) { throw std::runtime_error("planted"); }
  static absl::Status Cancel(CalculatorGraph& graph) {
    graph.Cancel();
    return absl::OkStatus();
  }
};

TEST_P(RandomGraphs, AgreeWithTheReference) {
  for (int i = 0; i < Scaled(200) && !HasFailure(); ++i) {
    const uint64_t seed = FirstSeed() + 10'000 * (1 + static_cast<int>(GetParam())) + i;
    const GraphModel model = RandomGraph(seed);
    SCOPED_TRACE(Describe(seed, model));
    Trial trial(model, GetParam(), seed);
    ExpectFaultlessRun(trial, Predict(model));
    ExpectNothingOutlivesTheGraph(trial);
  }
}

TEST_P(RandomGraphs, RecoverFromAnErrorInAnyCall) { ExpectRecovery(1000, Fail, "DATA_LOSS"); }

TEST_P(RandomGraphs, RecoverFromAnExceptionInAnyCall) { ExpectRecovery(2000, Throw, "planted"); }

TEST_P(RandomGraphs, RecoverFromCancellingInAnyCall) { ExpectRecovery(3000, Cancel, "CANCELLED"); }

// Without the application's thread, which cannot be in a call and in the destructor at once.
using RandomGraphsOnOtherThreads = RandomGraphs;

TEST_P(RandomGraphsOnOtherThreads, MayBeDestroyedDuringAnyCall) {
  ForEveryCall(4000, Scaled(60),
               [](GraphModel& model, const Prediction& expected, uint64_t seed, int victim) {
                 model.max_queue_size = -1;
                 Trial trial(model, GetParam(), seed);
                 CalculatorGraph& graph = trial.graph();
                 std::atomic<bool> reached = false;
                 const auto hold_until_cancelled = [&](int call, Site site, int id) {
                   if (call != victim || (site == Site::kClose && !expected.closes_by_itself[id])) {
                     return absl::OkStatus();
                   }
                   reached = true;
                   while (!graph.HasError())
                     std::this_thread::sleep_for(std::chrono::microseconds(50));
                   return absl::OkStatus();
                 };
                 ASSERT_EQ(trial.StartAndFeed(hold_until_cancelled), absl::OkStatus());
                 // The last few calls come only when the run is ended, so the graph may go idle
                 // first.
                 const Deadline deadline = kPatience;
                 while (!reached && !graph.WaitUntilIdle(std::chrono::microseconds(200)).ok()) {
                   ASSERT_FALSE(deadline.HasPassed()) << graph.Diagnose();
                 }
                 ExpectNothingOutlivesTheGraph(trial);
                 ExpectOrderlyEnd(trial, expected);
               });
}

std::string NameOf(const testing::TestParamInfo<Schedule>& info) {
  constexpr const char* kNames[] = {"Shuffled", "OneThread", "TwoThreads", "EightThreads",
                                    "ApplicationThread"};
  return kNames[static_cast<int>(info.param)];
}

using enum Schedule;
INSTANTIATE_TEST_SUITE_P(, RandomGraphs,
                         testing::Values(kShuffled, kOneThread, kTwoThreads, kEightThreads,
                                         kApplicationThread),
                         NameOf);
INSTANTIATE_TEST_SUITE_P(, RandomGraphsOnOtherThreads,
                         testing::Values(kShuffled, kOneThread, kTwoThreads, kEightThreads),
                         NameOf);

}  // namespace
}  // namespace weft::verification
