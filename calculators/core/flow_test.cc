// The calculators whose inputs are not synchronised: the flow limiter, the loopback and the switch.

#include <future>
#include <random>
#include <thread>

#include "mediapipe/calculators/core/flow_limiter_calculator.pb.h"
#include "weft/calculators/core/graph_fixture.h"
#include "weft/formats/image.h"
#include "weft/framework/node.h"

namespace weft {
namespace {

using ::testing::HasSubstr;

class SlowCalculator : public Node {
 public:
  static constexpr Input<AnyType> kIn{""};
  static constexpr Output<SameType<kIn>> kOut{""};
  WEFT_NODE_CONTRACT(kIn, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    kOut(cc).Send(kIn(cc).Take());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(SlowCalculator);

class FlowLimiterTest : public GraphFixture {
 protected:
  // The test plays the rest of the graph, through "done".
  void StartLimiter(const std::string& options, const PacketMap& side_packets = {}) {
    Start("in extra done options",
          NodeText("FlowLimiterCalculator",
                   "in extra FINISHED:done OPTIONS:options $MAX_IN_FLIGHT:most -> out extra_out "
                   "ALLOW:allow",
                   options),
          "out extra_out allow", side_packets);
  }

  static std::string LoopThrough(const std::string& calculator) {
    return NodeText("FlowLimiterCalculator", "in FINISHED:out -> limited", "", "",
                    BackEdge("FINISHED")) +
           NodeText(calculator, "limited -> out");
  }

  void SendHundredImagesAtOnce() {
    options_.threads = 2;
    Start("in", LoopThrough("SlowCalculator"), "out");
    const Packet image = MakePacket<Image>(*Image::Create(PixelFormat::kRgb, 4, 4));
    for (int i = 0; i < 100; ++i) {
      WEFT_ASSERT_OK(graph_->AddPacketToInputStream("in", image.At(Timestamp(i)), kPatience));
    }
    Finish();
  }

  int64_t Dropped() {
    return graph_->GetCounterFactory()->GetCounter("FlowLimiterCalculator-Dropped")->Get();
  }
};

class RealTimeFlowLimiterTest : public GraphFixture {
 protected:
  void StartLimiter(int most) {
    Start("a b done",
          NodeText("RealTimeFlowLimiterCalculator",
                   "a b FINISHED:done $MAX_IN_FLIGHT:most -> a_out b_out ALLOW:allow"),
          "a_out b_out allow", {{"most", MakePacket<int>(most)}});
  }
};

TEST_F(RealTimeFlowLimiterTest, TheFirstPacketOfATimestampDecidesForTheOthers) {
  StartLimiter(2);
  SendInts("a", {1, 2, 3});
  SendInts("done", {100});
  SendInts("b", {1, 2, 3, 4});
  SendInts("a", {4, 5});
  EXPECT_EQ(Seen("a_out"), "1@1 2@2 4@4 |6");
  EXPECT_EQ(Seen("b_out"), "1@1 2@2 4@4");
  EXPECT_EQ(Seen("allow"), "false@1 true@2 false@3");
  SendInts("done", {101, 102});
  EXPECT_THAT([&] { SendInts("done", {103}); }, FailsWith("no frame was in flight"));
  EXPECT_THAT([&] { StartLimiter(0); }, FailsWith("at least 1"));
}

TEST_F(RealTimeFlowLimiterTest, ALosslessRunPassesEverything) {
  options_.lossless = true;
  StartLimiter(1);
  SendInts("a", {1, 2, 3});
  EXPECT_EQ(Seen("a_out"), "1@1 2@2 3@3");
}

TEST_F(FlowLimiterTest, DropsUntilAPacketOrABoundFinishesTheFrame) {
  StartLimiter("");
  SendInts("in", {1, 2});
  EXPECT_EQ(Seen("out"), "1@1 |3");
  SendInts("done", {1});
  SendInts("in", {3, 4});
  Bound("done", 4);
  SendInts("in", {5});
  Bound("in", 9);
  EXPECT_EQ(Seen("out"), "1@1 3@3 5@5 |9");
  EXPECT_EQ(Seen("allow"), "true@1 false@2 true@3 false@4 true@5 |9");
  EXPECT_EQ(Dropped(), 2);
}

TEST_F(FlowLimiterTest, QueuesTheNewestAndHoldsTheBoundAtTheQueue) {
  StartLimiter("max_in_queue: 2");
  SendInts("in", {10, 20, 30, 40});
  EXPECT_EQ(Seen("out"), "10@10 |30");
  Close("in");
  SendInts("done", {10});
  EXPECT_EQ(Seen("out"), "10@10 30@30 |40");
  Close("done");  // That finishes every frame.
  Finish();
  EXPECT_EQ(Seen("allow"), "true@10 false@20 true@30 true@40");
  EXPECT_EQ(Dropped(), 1);
}

TEST_F(FlowLimiterTest, CountsTheFramesThatStillWaitAtTheEnd) {
  StartLimiter("max_in_flight: 0 max_in_queue: 2");
  SendInts("in", {10, 20});
  EXPECT_EQ(Dropped(), 0);
  Finish();
  EXPECT_EQ(Seen("allow"), "false@10 false@20");
  EXPECT_EQ(Dropped(), 2);
}

TEST_F(FlowLimiterTest, OtherInputsCannotRunAheadWithoutBound) {
  options_.queue_budget.packets = 3;
  StartLimiter("");
  EXPECT_THAT([&] { SendInts("extra", {1, 2, 3}); }, FailsWith(R"(They wait for stream "in")"));
}

TEST_F(FlowLimiterTest, GivesUpOnAFrameAfterTheTimeout) {
  StartLimiter("in_flight_timeout: 10");
  SendInts("in", {0, 10, 11});
  EXPECT_EQ(Seen("out"), "0@0 11@11");
}

TEST_F(FlowLimiterTest, DoesNotWaitForAFrameThatFinishedIsAlreadyPast) {
  StartLimiter("");
  Bound("done", 3);
  SendInts("in", {1, 2, 3, 4});
  EXPECT_EQ(Seen("out"), "1@1 2@2 3@3 |5");
}

TEST_F(FlowLimiterTest, OtherInputsFollowTheLatestDecisionWhetherEarlyOrLate) {
  for (const bool early : {true, false}) {
    StartLimiter("");
    if (early) SendInts("extra", {5, 10, 15, 20, 25, 30, 35});
    EXPECT_TRUE(Packets("extra_out").empty());
    SendInts("in", {10, 20});
    SendInts("done", {10});
    SendInts("in", {30});
    if (!early) SendInts("extra", {5, 10, 15, 20, 25, 30, 35});
    EXPECT_EQ(Seen("extra_out"), "5@5 10@10 15@15 30@30 |35");
    Finish();
    EXPECT_EQ(Seen("extra_out"), "5@5 10@10 15@15 30@30 35@35");
  }
}

TEST_F(FlowLimiterTest, TakesItsLimitFromASidePacketAndThenFromAStream) {
  StartLimiter("", {{"most", MakePacket<int>(2)}});
  SendInts("in", {1, 2, 3});
  mediapipe::FlowLimiterCalculatorOptions options;
  options.set_max_in_flight(3);
  Send("options", options, 3);
  SendInts("in", {4, 5});
  EXPECT_EQ(Seen("out"), "1@1 2@2 4@4 |6");
}

TEST_F(FlowLimiterTest, PassesAPacketAtPreStream) {
  StartLimiter("");
  Bound("done", 0);
  Send("extra", 7, Timestamp::PreStream());
  SendInts("in", {1});
  EXPECT_EQ(Packets("extra_out").size(), 1);
}

TEST_F(FlowLimiterTest, LiveRunAccountsForEveryFrame) {
  SendHundredImagesAtOnce();
  EXPECT_GT(Dropped(), 0);
  EXPECT_EQ(Packets("out").size() + Dropped(), 100);
}

TEST_F(FlowLimiterTest, LosslessRunDropsNothing) {
  options_.lossless = true;
  SendHundredImagesAtOnce();
  EXPECT_EQ(Packets("out").size(), 100);
  EXPECT_EQ(Dropped(), 0);
}

TEST_F(FlowLimiterTest, SendingOneFrameAndPollingForItNeverDrops) {
  for (const int threads : {1, 2, 8}) {
    options_.threads = threads;
    WEFT_ASSERT_OK(Load("in", LoopThrough("PassThroughCalculator")));
    WEFT_ASSERT_OK_AND_ASSIGN(OutputStreamPoller poller, graph_->AddOutputStreamPoller("out"));
    WEFT_ASSERT_OK(graph_->StartRun());
    for (int i = 0; i < 3000; ++i) {
      WEFT_ASSERT_OK(graph_->AddPacketToInputStream("in", MakePacket<int>(i).At(Timestamp(i))));
      WEFT_ASSERT_OK_AND_ASSIGN(const Packet result, poller.Next(kPatience));
      ASSERT_EQ(result.Get<int>(), i);
    }
    Finish();
    EXPECT_EQ(Dropped(), 0);
  }
}

TEST_F(FlowLimiterTest, GraphLevelHandlerDisplacesItsOwn) {
  Start("in",
        "input_stream_handler { input_stream_handler: 'DefaultInputStreamHandler' }" +
            LoopThrough("PassThroughCalculator"),
        "out");
  SendInts("in", {1});
  EXPECT_EQ(Seen("out"), "");
  EXPECT_THAT(graph_->Diagnose(), HasSubstr("\"FlowLimiterCalculator\" waits for stream \"out\""));
}

class LoopbackTest : public GraphFixture {
 protected:
  void SetUp() override {
    Start("main loop",
          NodeText("PreviousLoopbackCalculator", "MAIN:main LOOP:loop -> PREV_LOOP:out"), "out");
  }
};

TEST_F(LoopbackTest, WaitsForTheLoopAndKeepsBoundsInTurn) {
  SendInts("main", {10, 20});
  Bound("main", 25);
  EXPECT_EQ(Seen("out"), "|11");
  SendInts("loop", {5, 10});
  EXPECT_EQ(Seen("out"), "10@20 |25");
  SendInts("main", {30});
  EXPECT_EQ(Seen("out"), "10@20 |25");
  Bound("loop", 21);
  EXPECT_EQ(Seen("out"), "10@20 |31");
}

TEST_F(LoopbackTest, TakesOnlyTheExactTimestampFromALoopFarAhead) {
  SendInts("loop", {9, 10, 11, 21, 30});
  Close("loop");
  SendInts("main", {10});
  Bound("main", 15);
  SendInts("main", {20, 30, 40, 50});
  EXPECT_EQ(Seen("out"), "10@20 30@40 |51");
}

TEST_F(LoopbackTest, AnswersAfterMainHasEnded) {
  SendInts("main", {1});
  Send("main", 2, Timestamp::Max());
  Close("main");
  SendInts("loop", {1});
  EXPECT_EQ(Seen("out"), "1@Max");
}

TEST_F(LoopbackTest, SurvivesPreStream) {
  Send("main", 1, Timestamp::PreStream());
  Send("loop", 1, Timestamp::PreStream());
  Finish();
  EXPECT_EQ(Seen("out"), "");
}

TEST_F(LoopbackTest, ReleasesLoopPacketsThatCannotBeAskedFor) {
  bool released = false;
  static constexpr int kValue = 0;
  SendInts("main", {10});
  SendPacket("loop", PointToForeign(&kValue, [&] { released = true; }).At(Timestamp(12)));
  EXPECT_FALSE(released);
  Bound("main", 13);
  EXPECT_TRUE(released);
  graph_.reset();
}

template <int kAmount>
class Add : public Node {
 public:
  static constexpr Input<int> kIn{""};
  static constexpr Output<int> kOut{""};
  WEFT_NODE_CONTRACT(kIn, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    kOut(cc).Send(*kIn(cc) + kAmount);
    return absl::OkStatus();
  }
};
using Add100 = Add<100>;
using Add200 = Add<200>;
WEFT_REGISTER_CALCULATOR(Add100);
WEFT_REGISTER_CALCULATOR(Add200);

class SwitchTest : public GraphFixture {
 protected:
  static std::string Adders(const std::string& ports, const std::string& options = "") {
    return NodeText(
        "SwitchContainer", ports,
        "contained_node { calculator: 'Add100' } contained_node { calculator: 'Add200' }" +
            options);
  }
};

TEST_F(SwitchTest, OptionsThenSidePacketThenStreamChoose) {
  const std::string node = Adders("in ENABLE:on $SELECT:first -> out", "enable: true");
  Start("in on", node, "out");
  SendInts("in", {1});
  Finish();
  EXPECT_EQ(Seen("out"), "201@1");

  Start("in on", node, "out", {{"first", MakePacket<int>(0)}});
  SendInts("in", {1, 2, 3});
  EXPECT_EQ(Seen("out"), "");
  Send("on", true, 2);
  EXPECT_EQ(Seen("out"), "101@1 202@2");
}

TEST_F(SwitchTest, BoundsGoOnlyThroughTheActiveChannel) {
  Start("in", Adders("in -> out", "select: 1"),
        "out switchcontainer__c0__in switchcontainer__c1__in");
  Bound("in", 7);
  EXPECT_EQ(Seen("out"), "|7");
  EXPECT_EQ(Seen("switchcontainer__c1__in"), "|7");
  EXPECT_EQ(Seen("switchcontainer__c0__in"), "");
}

TEST_F(SwitchTest, AChannelsBoundEndsWhereTheChannelDoes) {
  Start("in select", NodeText("SwitchContainer", "in SELECT:select -> out", R"(
          contained_node {
            calculator: 'PacketThinnerCalculator'
            options { [mediapipe.PacketThinnerCalculatorOptions.ext] { period: 100 } }
          }
          contained_node { calculator: 'PassThroughCalculator' })"),
        "out");
  SendInts("in", {1, 2, 3});
  Send("select", 1, 3);
  EXPECT_EQ(Seen("out"), "1@1 3@3");
}

TEST_F(SwitchTest, WhatWaitsForAnUnsettledChannelIsDiagnosedAndBounded) {
  options_.queue_budget.packets = 5;
  Start("in select", NodeText("SwitchContainer", "in SELECT:select -> out", R"(
          contained_node {
            calculator: 'PacketThinnerCalculator'
            options { [mediapipe.PacketThinnerCalculatorOptions.ext] { thinner_type: SYNC } }
          }
          contained_node { calculator: 'PassThroughCalculator' })"),
        "out");
  Send("select", 1, 2);
  Close("select");
  SendInts("in", {1, 2, 3, 4});
  EXPECT_TRUE(graph_->IsStalled());
  EXPECT_THAT(
      graph_->Diagnose(),
      HasSubstr(R"(keeps 3 packet(s) while it waits for stream "switchcontainer__c0__out")"));
  EXPECT_THAT([&] { SendInts("in", {5, 6}); }, FailsWith("backlog has reached the budget"));
}

TEST_F(SwitchTest, AsyncSelectionDoesNotWaitForTheControl) {
  Start("in select", Adders("in SELECT:select -> out", "async_selection: true"), "out");
  SendInts("in", {1});
  Send("select", 1, 1000);
  SendInts("in", {2});
  EXPECT_EQ(Seen("out"), "101@1 202@2");
}

TEST_F(SwitchTest, RoutesPreStreamAndPostStream) {
  Start("in select", Adders("in SELECT:select -> out"), "out");
  Send("select", 1, 5);
  Send("in", 1, Timestamp::PreStream());
  Finish();
  EXPECT_EQ(Seen("out"), "101@PreStream");

  Start("in select", Adders("in SELECT:select -> out"), "out");
  Send("select", 1, 5);
  Send("in", 1, Timestamp::PostStream());
  Finish();
  EXPECT_EQ(Seen("out"), "201@PostStream");
}

TEST_F(SwitchTest, ResultsDoNotDependOnTheSchedule) {
  for (int seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    options_.threads = 1 << seed % 4;
    Start("in select", Adders("in SELECT:select -> out", seed % 3 ? "" : "synchronize_io: true"),
          "out");
    std::map<std::string, std::vector<Packet>> inputs;
    std::string expected;
    for (int t = 0, channel = 0; t < 40; ++t) {
      if (random() % 3 == 0) {
        channel = static_cast<int>(random() % 2);
        inputs["select"].push_back(MakePacket<int>(channel).At(Timestamp(t)));
      }
      if (random() % 2 == 0) continue;
      inputs["in"].push_back(MakePacket<int>(t).At(Timestamp(t)));
      expected += " " + std::to_string(t + 100 + 100 * channel) + "@" + std::to_string(t);
    }
    const auto feed = [&](const std::string& stream) {
      for (const Packet& packet : inputs.at(stream)) {
        WEFT_EXPECT_OK(graph_->AddPacketToInputStream(stream, packet, kPatience));
      }
      WEFT_EXPECT_OK(graph_->CloseInputStream(stream));
    };
    std::future<void> other = std::async(std::launch::async, feed, "select");
    feed("in");
    other.get();
    Finish();
    ASSERT_EQ(" " + Seen("out"), expected) << "seed " << seed;
  }
}

TEST_F(SwitchTest, EveryNodeIsOpenedWithSideInputsAndHeaders) {
  Start("in",
        NodeText("SwitchContainer", "A:in B:in $X:side -> A:a B:b $X:side_out",
                 "contained_node { calculator: 'PassThroughCalculator' } "
                 "contained_node { calculator: 'PassThroughCalculator' }"),
        "b", {{"side", MakePacket<int>(5)}}, {{"in", MakePacket<int>(6)}});
  SendInts("in", {1});
  EXPECT_EQ(Seen("b"), "1@1");
  EXPECT_EQ(graph_->GetOutputSidePacket("switchcontainer__c1__side_out")->Get<int>(), 5);
  EXPECT_EQ(graph_->GetStreamHeader("switchcontainer__c1__a")->Get<int>(), 6);
  EXPECT_EQ(graph_->GetStreamHeader("a")->Get<int>(), 6);
}

TEST_F(SwitchTest, WithNoStreamsChoosesASidePacket) {
  std::string nodes;
  for (const char* value : {"10", "11"}) {
    nodes += std::string("contained_node { calculator: 'ConstantSidePacketCalculator' options {") +
             "[mediapipe.ConstantSidePacketCalculatorOptions.ext] { packet { int_value: " + value +
             " } } } }";
  }
  Start("", NodeText("SwitchContainer", "$ENABLE:on -> $PACKET:chosen", nodes), "",
        {{"on", MakePacket<bool>(true)}});
  Finish();
  EXPECT_EQ(graph_->GetOutputSidePacket("chosen")->Get<int>(), 11);
}

TEST_F(SwitchTest, RefusesAChannelThatIsNotThere) {
  Start("in select", Adders("in SELECT:select -> out"), "out");
  Send("select", 2, 1);
  EXPECT_THAT([&] { SendInts("in", {1}); }, FailsWith("channel 2"));
  EXPECT_THAT([&] { Start("in", Adders("in -> out", "select: -1"), ""); }, FailsWith("channel -1"));
}

}  // namespace
}  // namespace weft
