// The calculators that choose or retime packets of any type, and what contracts refuse.

#include "mediapipe/calculators/core/packet_resampler_calculator.pb.h"
#include "weft/calculators/core/graph_fixture.h"
#include "weft/formats/video_header.h"

namespace weft {
namespace {

using ::testing::HasSubstr;

using GateTest = GraphFixture;

TEST_F(GateTest, DoesNotRememberItsState) {
  Start("in allow", NodeText("GateCalculator", "in ALLOW:allow -> out STATE_CHANGE:change"),
        "out change");
  Send("allow", true, 1);
  Close("allow");
  SendInts("in", {1, 2, 3});
  EXPECT_EQ(Seen("out"), "1@1 |4");
  EXPECT_EQ(Seen("change"), "false@2 |4");
}

TEST_F(GateTest, AnyDecisionIsAChangeFromUnspecified) {
  Start("allow",
        NodeText("GateCalculator", "ALLOW:allow -> STATE_CHANGE:change",
                 "initial_gate_state: UNSPECIFIED"),
        "change");
  Send("allow", false, 1);
  EXPECT_EQ(Seen("change"), "false@1");
}

TEST_F(GateTest, EmptyPacketsAsAllowIsNotInvertedForDisallow) {
  Start("in stop",
        NodeText("GateCalculator", "in DISALLOW:stop -> out STATE_CHANGE:change",
                 "empty_packets_as_allow: true initial_gate_state: GATE_ALLOW"),
        "out change");
  Send("stop", true, 1);
  SendInts("in", {1, 2});
  Finish();
  EXPECT_EQ(Seen("out"), "2@2");
  EXPECT_EQ(Seen("change"), "false@1 true@2");
}

TEST_F(GateTest, BlockingSidePacketClosesTheOutputsAndAMissingOneLeavesItToTheOption) {
  const std::string nodes = NodeText("GateCalculator", "in $ALLOW:allow -> out", "allow: true") +
                            NodeText("MergeCalculator", "out other -> merged");
  Start("in other", nodes, "merged", {{"allow", MakePacket<bool>(false)}});
  SendInts("in", {1});
  SendInts("other", {50});
  EXPECT_EQ(Seen("merged"), "50@50");

  Start("in other", nodes, "out");
  SendInts("in", {1});
  EXPECT_EQ(Seen("out"), "1@1");
}

using SelectingTest = GraphFixture;

TEST_F(SelectingTest, ValueOrDefaultSendsOnePacketForEachTick) {
  Start("in tick",
        NodeText("ValueOrDefaultCalculator", "IN:in TICK:tick $default -> OUT:out FLAG:flag"),
        "out flag", {{"default", MakePacket<int>(-1)}});
  SendInts("in", {1, 2, 4});
  SendInts("tick", {1, 3, 4, 5});
  Finish();
  EXPECT_EQ(Seen("out"), "1@1 -1@3 4@4 -1@5");
  EXPECT_EQ(Seen("flag"), "false@1 true@3 false@4 true@5");
}

TEST_F(SelectingTest, ImmediateMuxDropsWhatComesLateButAcknowledgesIt) {
  const auto start = [this](const std::string& options) {
    Start(
        "a b",
        NodeText("ImmediateMuxCalculator", "a b -> out seen", "", "",
                 "input_stream_handler { input_stream_handler: 'ImmediateInputStreamHandler' }"
                 "node_options { [type.googleapis.com/mediapipe.ImmediateMuxCalculatorOptions] {" +
                     options + "} }"),
        "out seen");
  };
  start("");
  SendInts("a", {5});
  SendInts("b", {3, 5, 8});
  Bound("a", 20);
  SendInts("b", {10});
  EXPECT_EQ(Seen("out"), "5@5 8@8 10@10");
  EXPECT_EQ(Seen("seen"), "true@5 true@6 true@7 true@8 true@10");

  start("process_timestamp_bounds: true");
  Bound("a", 20);
  SendInts("b", {10});
  EXPECT_EQ(Seen("out"), "|20");
  EXPECT_EQ(Seen("seen"), "true@20");
}

TEST_F(SelectingTest, APairMayHaveAnEmptyHalf) {
  Start("a b", NodeText("MakePairCalculator", "a b -> out"), "out");
  SendInts("a", {1, 2});
  Send("b", 0.5f, 2);
  ASSERT_EQ(Packets("out").size(), 2U);
  using Pair = std::pair<Packet, Packet>;
  EXPECT_EQ(Packets("out")[0].Get<Pair>().first.Get<int>(), 1);
  EXPECT_TRUE(Packets("out")[0].Get<Pair>().second.IsEmpty());
  EXPECT_EQ(Packets("out")[1].Get<Pair>().second.Get<float>(), 0.5f);
}

TEST_F(SelectingTest, AStreamsOnlyPacketOpensTheNodeThatNeedsIt) {
  Start("value tick",
        NodeText("StreamToSidePacketCalculator", "value -> $side") +
            NodeText("SidePacketToStreamCalculator", "TICK:tick $side -> AT_TICK:out"),
        "out");
  SendInts("tick", {1});
  EXPECT_EQ(Seen("out"), "");
  SendInts("value", {7});
  EXPECT_EQ(Seen("out"), "7@1");
  EXPECT_THAT([&] { SendInts("value", {8}); }, FailsWith("only once"));
}

TEST_F(SelectingTest, MuxWaitsOnlyForTheChosenInput) {
  Start("a b select", NodeText("MuxCalculator", "INPUT:0:a INPUT:1:b SELECT:select -> OUTPUT:out"),
        "out");
  Send("select", 1, 1);
  Send("select", 1, 2);
  SendInts("b", {1, 3});
  EXPECT_EQ(Seen("out"), "1@1 |3");
}

TEST_F(SelectingTest, MuxTakesASidePacketWithoutAChangeOfHandler) {
  const std::string node = NodeText("MuxCalculator", "INPUT:0:a INPUT:1:b $SELECT:n -> OUTPUT:out");
  Start("a b", node, "out", {{"n", MakePacket<int>(1)}});
  SendInts("a", {1, 3});
  SendInts("b", {2, 4});
  EXPECT_EQ(Seen("out"), "2@2 |4");

  Start("a b", node, "out", {{"n", MakePacket<int>(2)}});
  SendInts("a", {1});
  EXPECT_THAT([&] { SendInts("b", {1}); }, FailsWith("SELECT is 2"));
}

TEST_F(SelectingTest, MergeAndInnerJoinFollowTheLowestBound) {
  Start("a b",
        NodeText("MergeCalculator", "a b -> merged") +
            NodeText("PacketInnerJoinCalculator", "a b -> joined_a joined_b"),
        "merged joined_b");
  SendInts("a", {2, 3});
  Send("b", 10, 1);
  Send("b", 20, 2);
  Bound("a", 9);
  Bound("b", 7);
  EXPECT_EQ(Seen("merged"), "10@1 2@2 3@3 |7");
  EXPECT_EQ(Seen("joined_b"), "20@2 |7");
}

TEST_F(SelectingTest, PresenceIsFalseWhereOnlyTheBoundMoved) {
  Start("in", NodeText("PacketPresenceCalculator", "PACKET:in -> PRESENCE:out"), "out");
  SendInts("in", {1});
  Bound("in", 5);
  Finish();
  EXPECT_EQ(Seen("out"), "true@1 false@4");
}

class ClonerTest : public GraphFixture {
 protected:
  void TickBeforeAllInputsAreThere(const std::string& options) {
    Start("a b tick", NodeText("PacketClonerCalculator", "a b TICK:tick -> a_out b_out", options),
          "a_out b_out");
    SendInts("a", {1});
    Close("a");
    Bound("b", 6);
    SendInts("tick", {5});
  }
};

TEST_F(ClonerTest, BoundsFollowTheTick) {
  TickBeforeAllInputsAreThere("");
  EXPECT_EQ(Seen("b_out"), "|6");
  SendInts("b", {7, 20});
  SendInts("tick", {8});
  Bound("tick", 12);
  EXPECT_EQ(Seen("a_out"), "1@5 1@8 |12");
  EXPECT_EQ(Seen("b_out"), "7@8 |12");
}

TEST_F(ClonerTest, OneOptionWithholdsBoundsTooAndTheOtherOnlyPackets) {
  TickBeforeAllInputsAreThere("output_only_when_all_inputs_received: true");
  EXPECT_EQ(Seen("a_out"), "");
  SendInts("b", {8});
  SendInts("tick", {8});
  EXPECT_EQ(Seen("a_out"), "1@8");
  TickBeforeAllInputsAreThere("output_packets_only_when_all_inputs_received: true");
  EXPECT_EQ(Seen("a_out"), "|6");
}

using SidePacketTest = GraphFixture;

TEST_F(SidePacketTest, ConstantsHaveTheirFieldsTypes) {
  Start("",
        NodeText("ConstantSidePacketCalculator", "-> $PACKET:0:a $PACKET:1:b $PACKET:2:c",
                 "packet { uint64_value: 7 } packet { int_vector_value { int_value: [1, 2] } } "
                 "packet { string_vector_value { string_value: 'x' } }"),
        "");
  EXPECT_EQ(graph_->GetOutputSidePacket("a")->Get<uint64_t>(), 7);
  EXPECT_EQ(graph_->GetOutputSidePacket("b")->Get<std::vector<int>>(), (std::vector{1, 2}));
  EXPECT_EQ(graph_->GetOutputSidePacket("c")->Get<std::vector<std::string>>().at(0), "x");
}

TEST_F(SidePacketTest, ADefaultStandsInForOneThatIsNotSuppliedOrNotConnected) {
  const std::string name = "DefaultSidePacketCalculator";
  Start("",
        NodeText(name, "$OPTIONAL_VALUE:given $DEFAULT_VALUE:usual -> $VALUE:a") +
            NodeText(name, "$OPTIONAL_VALUE:absent $DEFAULT_VALUE:usual -> $VALUE:b") +
            NodeText(name, "$DEFAULT_VALUE:usual -> $VALUE:c"),
        "", {{"given", MakePacket<int>(7)}, {"usual", MakePacket<int>(2)}});
  Finish();
  for (const auto& [side, value] : {std::pair("a", 7), {"b", 2}, {"c", 2}}) {
    EXPECT_EQ(graph_->GetOutputSidePacket(side)->Get<int>(), value);
  }
}

TEST_F(SidePacketTest, GoesOutAtTheTimeThatTheTagNames) {
  const std::string name = "SidePacketToStreamCalculator";
  Start("tick",
        NodeText(name, "$v -> AT_PRESTREAM:pre") + NodeText(name, "$v -> AT_POSTSTREAM:post") +
            NodeText(name, "$v -> AT_ZERO:zero") +
            NodeText(name, "$v $TIMESTAMP:t -> AT_TIMESTAMP:given") +
            NodeText(name, "$v TICK:tick -> AT_TICK:each") +
            NodeText(name, "$v TICK:tick -> AT_FIRST_TICK:first"),
        "pre post zero given each first",
        {{"v", MakePacket<int>(7)}, {"t", MakePacket<int64_t>(-3)}});
  SendInts("tick", {1, 2});
  Bound("tick", 9);
  EXPECT_EQ(Seen("each"), "7@1 7@2 |9");
  Finish();
  EXPECT_EQ(Seen("pre") + Seen("post") + Seen("zero") + Seen("given") + Seen("first"),
            "7@PreStream7@PostStream7@07@-37@1");
}

class RateTest : public GraphFixture {
 protected:
  void StartResampler(const std::string& options) {
    Start("in", NodeText("PacketResamplerCalculator", "in -> out", "frame_rate: 1e5 " + options),
          "out");
  }
  void StartThinner(const std::string& options) {
    Start("in", NodeText("PacketThinnerCalculator", "in -> out", "period: 10 " + options), "out",
          {}, {{"in", MakePacket<VideoHeader>(VideoHeader{.frame_rate = 250'000})}});
  }
  double HeaderRate() { return graph_->GetStreamHeader("out")->Get<VideoHeader>().frame_rate; }
};

TEST_F(RateTest, ResamplerFillsSlotsAndMovesTheBoundToTheNext) {
  StartResampler("");
  SendInts("in", {0, 8, 12});
  EXPECT_EQ(Seen("out"), "0@0 12@10 |20");
  SendInts("in", {19, 23, 46});
  Bound("in", 100);
  EXPECT_EQ(Seen("out"), "0@0 12@10 19@20 23@30 23@40 |50");
  Finish();
  EXPECT_EQ(Seen("out"), "0@0 12@10 19@20 23@30 23@40 46@50");
}

TEST_F(RateTest, ResamplerKeepsToItsGridAndLimits) {
  StartResampler("base_timestamp: 1 start_time: 14 end_time: 28 round_limits: true");
  SendInts("in", {2, 1'000'000'000});
  Finish();
  EXPECT_EQ(Seen("out"), "2@11 2@21 2@31");
}

TEST_F(RateTest, ResamplerRefusesWhatItCannotFill) {
  StartResampler("");
  EXPECT_THAT([&] { SendInts("in", {0, 1'000'000'000}); }, FailsWith("the limit is 1000000"));
  StartResampler("");
  EXPECT_THAT([&] { Send("in", 0, Timestamp::PostStream()); }, FailsWith("cannot be resampled"));
}

TEST_F(RateTest, ResamplerTakesItsRateFromTheHeaderAndItsCapFromASidePacket) {
  CalculatorOptions more;
  more.MutableExtension(mediapipe::PacketResamplerCalculatorOptions::ext)->set_max_frame_rate(1e5);
  Start("in header",
        NodeText("PacketResamplerCalculator",
                 "DATA:in VIDEO_HEADER:header $OPTIONS:more -> DATA:out VIDEO_HEADER:header_out",
                 "use_input_frame_rate: true"),
        "out header_out", {{"more", MakePacket<CalculatorOptions>(more)}});
  Send("header", VideoHeader{.width = 640, .frame_rate = 2e5}, Timestamp::PreStream());
  SendInts("in", {0, 5, 10});
  EXPECT_EQ(Seen("out"), "0@0 10@10 |20");
  const auto& header = Packets("header_out").at(0).Get<VideoHeader>();
  EXPECT_EQ(header.width, 640);
  EXPECT_EQ(header.frame_rate, 1e5);
}

TEST_F(RateTest, AsyncThinnerMovesTheBoundAPeriodOn) {
  StartThinner("start_time: 3 update_frame_rate: true");
  SendInts("in", {2, 4, 13, 14});
  EXPECT_EQ(Seen("out"), "4@4 14@14 |24");
  Bound("in", 40);
  EXPECT_EQ(Seen("out"), "4@4 14@14 |40");
  EXPECT_DOUBLE_EQ(HeaderRate(), 250'000.0 / 3);
}

TEST_F(RateTest, SyncThinnerHoldsTheNearestUntilALaterPointOrTheEnd) {
  StartThinner("thinner_type: SYNC end_time: 40 update_frame_rate: true");
  SendInts("in", {-1, 8, 12, 13});
  EXPECT_EQ(Seen("out"), "|10");
  SendInts("in", {25});
  EXPECT_EQ(Seen("out"), "12@10 |30");
  SendInts("in", {40, 50});
  Finish();
  EXPECT_EQ(Seen("out"), "12@10 25@30");
  EXPECT_DOUBLE_EQ(HeaderRate(), 100'000);
}

using ContractTest = GraphFixture;

TEST_F(ContractTest, SidePacketsThatNobodyWillSupplyAreRefused) {
  EXPECT_THAT([&] { Start("in", NodeText("PacketThinnerCalculator", "in $PERIOD:p -> out"), ""); },
              FailsWith(R"("p" is neither supplied nor produced)"));
  EXPECT_THAT(
      Load("in", NodeText("MergeCalculator", "in -> a $ODD:p") +
                     NodeText("GateCalculator", "a $ALLOW:p -> out")),
      StatusIs(absl::StatusCode::kInvalidArgument, HasSubstr("no such output side packet")));
}

TEST_F(ContractTest, FaultsAreNamedBeforeTheRun) {
  const std::string split = "SplitFloatVectorCalculator";
  const std::string ranges = "SplitVectorCalculator";
  const std::string channel = "contained_node { calculator: 'PassThroughCalculator' } ";
  const std::pair<std::string, std::string> cases[] = {
      {NodeText("FlowLimiterCalculator", "a -> x"), "FINISHED"},
      {NodeText("FlowLimiterCalculator", "a FINISHED:b -> x", "max_in_queue: -1"), "negative"},
      {NodeText("GateCalculator", "a ALLOW:b $DISALLOW:s -> x"), "not both"},
      {NodeText("GateCalculator", "a b -> x"), "2 data inputs but 1 outputs"},
      {NodeText("MuxCalculator", "INPUT:a -> OUTPUT:x"), "needs SELECT"},
      {NodeText("MergeCalculator", "-> x"), "needs an untagged input"},
      {NodeText("PacketClonerCalculator", "a b -> x y"), "1 data inputs but 2 outputs"},
      {NodeText("PacketResamplerCalculator", "a -> x"), "frame_rate is -1"},
      {NodeText("PacketResamplerCalculator", "a -> x", "frame_rate: nan"), "not NaN"},
      {NodeText("PacketResamplerCalculator", "a -> x", "frame_rate: 1 jitter: 0.1"), "jitter"},
      {NodeText("PacketThinnerCalculator", "a -> x", "period: 0"), "period is 0"},
      {NodeText("PacketThinnerCalculator", "a -> x", "start_time: 2 end_time: 2"), "end_time"},
      {NodeText("ConstantSidePacketCalculator", "-> $PACKET:s"), "0 packets for 1"},
      {NodeText("ConstantSidePacketCalculator", "-> $PACKET:s", "packet {}"), "no value"},
      {NodeText("SidePacketToStreamCalculator", "$s -> x"), "AT_PRESTREAM"},
      {NodeText("SidePacketToStreamCalculator", "$s -> AT_TICK:x"), "TICK input"},
      {NodeText("BeginLoopFloatCalculator", "ITERABLE:a CLONE:b -> ITEM:x BATCH_END:y"), "CLONE"},
      {NodeText(split, "a -> x", "ranges { begin: 1 end: 1 }", ranges), "begin < end"},
      {NodeText(split, "a -> x", "ranges { end: 2 } element_only: true", ranges), "element_only"},
      {NodeText(split, "a -> x y", "ranges { end: 2 }", ranges), "need 1 untagged outputs"},
      {NodeText(split, "a -> x",
                "ranges { begin: 1 end: 3 } ranges { end: 2 } combine_outputs: true", ranges),
       "overlaps"},
      {NodeText("ClipDetectionVectorSizeCalculator", "a -> x", "max_vec_size: 0",
                "ClipVectorSizeCalculator"),
       "max_vec_size is 0"},
      {NodeText("SwitchContainer", "a -> x"), "no contained_node"},
      {NodeText("SwitchContainer", "a -> x", channel + "select: 0 enable: false"), "not both"},
      {NodeText("SwitchContainer", "a SELECT:b -> x", channel + "tick_input_stream: 'Z'"), "\"Z\""},
  };
  for (const auto& [node, cause] : cases) {
    EXPECT_THAT(Load("a b", node).ToString(), HasSubstr(cause)) << node;
  }
}

}  // namespace
}  // namespace weft
