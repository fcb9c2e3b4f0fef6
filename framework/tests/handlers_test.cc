#include "absl/strings/substitute.h"
#include "weft/framework/input_stream_handler.h"
#include "weft/framework/testing/scripted_graph.h"

namespace weft {
namespace {

using absl::StatusCode;
using ::testing::HasSubstr;

// Delivers the newest packet of the first input and drops the rest.
class NewestHandler final : public InputStreamHandler {
 public:
  Readiness GetReadiness(InputQueues queues) override {
    const InputQueue& queue = *queues[0];
    if (queue.empty()) return queue.IsDone() ? Readiness::Close() : Readiness::Wait(queue.bound());
    return Readiness::Process(queue[queue.size() - 1].Timestamp());
  }
  void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) override {
    queues[0]->DropBefore(input_timestamp);
    queues[0]->PopTo(inputs[0]);
  }
};
WEFT_REGISTER_INPUT_STREAM_HANDLER(NewestHandler);

// The node runs on the application's thread, so only within Calls().
class Handlers : public ScriptedGraphTest {
 protected:
  absl::Status StartWith(const std::string& handler, const std::string& options = "",
                         const std::string& ports = "a b") {
    script("n").process = NotingInputs("calls");
    script("n").close = Noting("calls", "close");
    const std::string settings = absl::Substitute(
        "options { [mediapipe.$0InputStreamHandlerOptions.ext] { $1 } }", handler, options);
    WEFT_RETURN_IF_ERROR(Start(absl::Substitute(
        "input_stream: ['a', 'b', 'c'] executor { type: 'ApplicationThreadExecutor' }\n"
        "n: $0 -> | input_stream_handler { input_stream_handler: '$1InputStreamHandler' $2 }",
        ports, handler, options.empty() ? "" : settings)));
    return Idle();
  }

  // Those since the last time.
  Strings Calls() {
    WEFT_EXPECT_OK(Idle());
    return TakeNoted("calls");
  }
};

TEST_F(Handlers, ImmediateDeliversAtOnceAndTellsWhenAnInputEnds) {
  WEFT_ASSERT_OK(StartWith("Immediate"));
  WEFT_ASSERT_OK(Add("a", {5}));
  EXPECT_EQ(Calls(), Strings{"5: 5@5 -@Unstarted"});
  WEFT_ASSERT_OK(Add("b", {2, 7}));
  WEFT_ASSERT_OK(Add("a", {7}));
  EXPECT_EQ(Calls(), (Strings{"2: -@6 2@2", "7: 7@7 7@7"}));
  WEFT_ASSERT_OK(graph_->CloseInputStream("a"));
  EXPECT_EQ(Calls(), Strings{"8: -@Max -@7"});
  WEFT_ASSERT_OK(graph_->CloseInputStream("b"));
  EXPECT_EQ(Calls(), Strings{"close"});
}

TEST_F(Handlers, ImmediateWithBoundsTellsOfAnEndAtMax) {
  script("n").contract = [](auto* cc) { cc->SetProcessTimestampBounds(true); };
  WEFT_ASSERT_OK(StartWith("Immediate"));
  WEFT_ASSERT_OK(Bound("b", 4));
  WEFT_ASSERT_OK(graph_->CloseInputStream("a"));
  EXPECT_EQ(Calls(), (Strings{"3: -@Max -@3", "Max: -@Max -@3"}));
}

TEST_F(Handlers, SyncSetServesOneSetPerCallLowestTimestampFirst) {
  WEFT_ASSERT_OK(StartWith("SyncSet", "sync_set { tag_index: ':2' }", "a b c"));
  WEFT_ASSERT_OK(Add("a", {1, 3}));
  WEFT_ASSERT_OK(Add("b", {1}));
  WEFT_ASSERT_OK(Add("c", {1, 9}));
  EXPECT_EQ(Calls(), (Strings{"1: -@0 -@0 1@1", "1: 1@1 1@1 -@8", "9: -@2 -@1 9@9"}));
}

TEST_F(Handlers, SyncSetWithBoundsLosesNoPacketOfALaggingSet) {
  script("n").contract = [](auto* cc) { cc->SetProcessTimestampBounds(true); };
  WEFT_ASSERT_OK(StartWith("SyncSet", "sync_set { tag_index: '' }"));
  WEFT_ASSERT_OK(Bound("a", 50));
  EXPECT_EQ(Calls().size(), 1);
  WEFT_ASSERT_OK(Add("b", {2}));
  EXPECT_EQ(Calls(), Strings{"2: -@49 2@2"});
}

TEST_F(Handlers, SyncSetRefusesARepeatedPort) {
  EXPECT_THAT(StartWith("SyncSet", "sync_set { tag_index: [':1', ':1'] }"),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("\":1\" is listed twice")));
}

TEST_F(Handlers, FixedSizeCutsAllInputsAtTheLatestCutoff) {
  WEFT_ASSERT_OK(StartWith("FixedSize"));
  WEFT_ASSERT_OK(Add("a", {1, 2, 3}));
  WEFT_ASSERT_OK(Add("b", {1}));
  WEFT_ASSERT_OK(Add("b", {3}));
  EXPECT_EQ(Calls(), Strings{"3: 3@3 3@3"});
}

TEST_F(Handlers, FixedSizeKeepsOneTimestampForAScheduledCall) {
  WEFT_ASSERT_OK(StartWith("FixedSize"));
  WEFT_ASSERT_OK(Add("a", {1}));
  WEFT_ASSERT_OK(Add("b", {1, 2, 3}));
  EXPECT_EQ(Calls(), Strings{"1: 1@1 1@1"});
}

TEST_F(Handlers, FixedMinSizeCutsOnlyWhenAllQueuesAreLong) {
  WEFT_ASSERT_OK(StartWith("FixedSize", "fixed_min_size: true"));
  WEFT_ASSERT_OK(Add("a", {1, 2, 3, 4}));
  WEFT_ASSERT_OK(Add("b", {1, 2}));
  EXPECT_EQ(Calls(), Strings{"2: 2@2 2@2"});
}

TEST_F(Handlers, MuxWaitsOnlyForTheSelectedInput) {
  WEFT_ASSERT_OK(StartWith("Mux", "", "a b SELECT:c"));
  WEFT_ASSERT_OK(graph_->AddPacketToInputStream("c", IntAt(1).At(Timestamp(5))));
  WEFT_ASSERT_OK(Add("b", {4}));
  EXPECT_EQ(Calls(), Strings{});
  WEFT_ASSERT_OK(Add("b", {5}));
  EXPECT_EQ(Calls(), Strings{"5: -@Unstarted 5@5 1@5"});
  WEFT_ASSERT_OK(Add("c", {7}));
  EXPECT_THAT(Idle(), StatusIs(StatusCode::kInvalidArgument, HasSubstr("selector at 7 is 7")));
}

TEST_F(Handlers, BarrierPairsPacketsWhateverTheirTimestamps) {
  WEFT_ASSERT_OK(StartWith("Barrier"));
  WEFT_ASSERT_OK(Add("a", {10, 20}));
  WEFT_ASSERT_OK(Add("b", {1}));
  WEFT_ASSERT_OK(graph_->CloseInputStream("b"));
  EXPECT_EQ(Calls(), (Strings{"1: 10@10 1@1", "close"}));
}

TEST_F(Handlers, EarlyCloseClosesWithItsFirstInput) {
  WEFT_ASSERT_OK(StartWith("EarlyClose"));
  WEFT_ASSERT_OK(Add("a", {1, 2}));
  WEFT_ASSERT_OK(Add("b", {1}));
  WEFT_ASSERT_OK(graph_->CloseInputStream("b"));
  EXPECT_EQ(Calls(), (Strings{"1: 1@1 1@1", "close"}));
  WEFT_EXPECT_OK(Add("a", {3}));
}

TEST_F(Handlers, TimestampAlignShiftsInputsToTheBase) {
  WEFT_ASSERT_OK(StartWith("TimestampAlign", "timestamp_base_tag_index: ':0'"));
  WEFT_ASSERT_OK(Add("a", {1}));
  EXPECT_EQ(Calls(), Strings{"1: 1@1 -@1"});
  WEFT_ASSERT_OK(Add("b", {100, 101}));
  WEFT_ASSERT_OK(Add("a", {2, 4}));
  EXPECT_EQ(Calls(), (Strings{"2: 2@2 100@2", "3: -@3 101@3"}));
}

TEST_F(Handlers, DefaultHoldsBackABatch) {
  WEFT_ASSERT_OK(StartWith("Default", "batch_size: 2", "a"));
  WEFT_ASSERT_OK(Add("a", {1}));
  EXPECT_EQ(Calls(), Strings{});
  WEFT_ASSERT_OK(Add("a", {2, 3}));
  EXPECT_EQ(Calls(), (Strings{"1: 1@1", "2: 2@2"}));
  WEFT_ASSERT_OK(graph_->CloseInputStream("a"));
  EXPECT_EQ(Calls(), (Strings{"3: 3@3", "close"}));
}

TEST_F(Handlers, TheGraphsHandlerDisplacesTheContractsAndMayBeTheUsersOwn) {
  script("n") = {
      .contract = [](auto* cc) { cc->SetInputStreamHandler("ImmediateInputStreamHandler"); },
      .process = NotingInputs("calls")};
  options_.profile = true;
  WEFT_ASSERT_OK(Start(R"(
      input_stream: "a" executor { type: "ApplicationThreadExecutor" }
      input_stream_handler { input_stream_handler: "NewestHandler" }
      n: a ->)"));
  WEFT_ASSERT_OK(Add("a", {1, 2, 3}));
  EXPECT_EQ(Calls(), Strings{"3: 3@3"});
  EXPECT_EQ(graph_->Profile().nodes.at(0).dropped, 2);
}

}  // namespace
}  // namespace weft
