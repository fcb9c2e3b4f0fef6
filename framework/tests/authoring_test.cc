// What calculator and graph authors use: typed ports, the builder, Harness and CalculatorRunner.

#include <string>
#include <thread>

#include "mediapipe/framework/stream_handler/default_input_stream_handler.pb.h"
#include "mediapipe/framework/thread_pool_executor.pb.h"
#include "weft/framework/builder.h"
#include "weft/framework/subgraph.h"
#include "weft/framework/testing/calculator_runner.h"
#include "weft/framework/testing/harness.h"
#include "weft/framework/testing/scripted_graph.h"
#include "weft/framework/testing/test_options.pb.h"

namespace weft {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

Strings Shown(const std::vector<Packet>& packets) {
  Strings shown;
  std::ranges::transform(packets, std::back_inserter(shown), Show);
  return shown;
}

struct Scale : NodeIntf {
  static constexpr Input<int> kIn{"VALUE"};
  static constexpr Input<int>::SideFallback kGain{"GAIN"};
  static constexpr Output<int> kOut{"VALUE"};
  static constexpr SideOutput<int>::Optional kTotal{"TOTAL"};
  WEFT_NODE_INTERFACE(Scale, kIn, kGain, kOut, kTotal);
};

// Adds the `size` of its options, if it has any, and drops what comes to 0.
class ScaleImpl : public NodeImpl<Scale, ScaleImpl> {
 public:
  absl::Status Process(CalculatorContext* cc) override {
    const int bias = cc->HasOptions<TestOptions>() ? cc->Options<TestOptions>().size() : 0;
    const int value = *kIn(cc) * kGain(cc).GetOr(2) + bias;
    if (value != 0) kOut(cc).Send(value);
    total_ += value;
    cc->GetCounter("calls")->Increment();
    return absl::OkStatus();
  }
  absl::Status Close(CalculatorContext* cc) override {
    kTotal(cc).Set(total_);
    return absl::OkStatus();
  }

 private:
  int total_ = 0;
};

class Lengths : public Node {
 public:
  static constexpr Input<OneOf<int, std::string>>::Multiple kIn{""};
  static constexpr Output<int> kSum{"SUM"};
  static constexpr Output<SameType<kIn>>::Optional kFirst{"FIRST"};
  WEFT_NODE_CONTRACT(kIn, kSum, kFirst, StreamHandler("ImmediateInputStreamHandler"),
                     TimestampChange::Offset(5));

  absl::Status Process(CalculatorContext* cc) override {
    int sum = 0;
    for (const auto input : kIn(cc)) {
      if (input.IsEmpty()) continue;
      sum += input.Visit([](int n) { return n; },
                         [](const std::string& text) { return static_cast<int>(text.size()); });
    }
    kSum(cc).Send(std::make_unique<int>(sum), cc->InputTimestamp() + 5);
    kFirst(cc).Send(kIn(cc)[0].packet().At(cc->InputTimestamp() + 5));
    return absl::OkStatus();
  }
};

class Naturals : public Node {
 public:
  static constexpr Output<int> kOut{""};
  WEFT_NODE_CONTRACT(kOut);

  absl::Status Process(CalculatorContext* cc) override {
    kOut(cc).Send(IntAt(next_++));
    return absl::OkStatus();
  }

 private:
  int next_ = 0;
};

TEST(Harness, ShowsPacketsAndBoundsAfterEachStep) {
  Harness<ScaleImpl> scale;
  WEFT_ASSERT_OK(scale.Send(Scale::kIn, 7, Timestamp(10)));
  EXPECT_THAT(scale.Take(Scale::kOut), IsEmpty());
  WEFT_ASSERT_OK(scale.Send(Scale::kGain, 3, Timestamp(10)));
  EXPECT_THAT(Shown(scale.Take(Scale::kOut)), ElementsAre("21@10"));

  WEFT_ASSERT_OK(scale.Send(Scale::kIn, 0, Timestamp(20)));
  WEFT_ASSERT_OK(scale.SetBound(Scale::kGain, Timestamp(15)));
  EXPECT_EQ(scale.Bound(Scale::kOut), Timestamp(15));
  WEFT_ASSERT_OK(scale.Close(Scale::kGain));
  EXPECT_THAT(scale.Take(Scale::kOut), IsEmpty());
  EXPECT_EQ(scale.Bound(Scale::kOut), Timestamp(21));

  EXPECT_TRUE(scale.Side(Scale::kTotal).IsEmpty());
  WEFT_ASSERT_OK(scale.Finish());
  EXPECT_EQ(scale.Bound(Scale::kOut), Timestamp::Done());
  EXPECT_EQ(scale.Side(Scale::kTotal).Get<int>(), 21);
}

TEST(Harness, StepsASourceOneCallAtATime) {
  Harness<Naturals> source;
  WEFT_ASSERT_OK(source.Step());
  WEFT_ASSERT_OK(source.Step());
  EXPECT_THAT(Shown(source.Take(Naturals::kOut)), ElementsAre("0@0", "1@1"));
  WEFT_ASSERT_OK(source.Finish());
  EXPECT_THAT(source.Take(Naturals::kOut), IsEmpty());
}

TEST(Harness, ReportsErrorsAndMisuse) {
  Harness<ScaleImpl> scale;
  EXPECT_THAT([&] { return scale.Send("VALEU", IntAt(0)); },
              ThrowsMessage<StatusError>(HasSubstr("no input stream VALEU")));
  EXPECT_THROW(scale.SetSide(Scale::kGain, MakePacket<int>(1)), StatusError);
  WEFT_ASSERT_OK(scale.Send(Scale::kGain, 3, Timestamp(1)));
  EXPECT_THAT(scale.SetBound(Scale::kIn, Timestamp(2)),
              StatusIs(StatusCode::kInternal, HasSubstr("ScaleImpl\" failed in Process at 1")));
}

using HarnessOfAScript = ScriptedGraphTest;

TEST_F(HarnessOfAScript, LeavesADeferredCallOpen) {
  std::function<void()> finish;
  script("late").process = [&](CalculatorContext* cc) {
    finish = [cc, done = cc->Defer()] { done(Forward(cc)); };
    return absl::OkStatus();
  };
  Harness late("name: 'late' calculator: 'Scripted' input_stream: 'a' output_stream: 'b'");
  WEFT_ASSERT_OK(late.Send("", IntAt(4)));
  EXPECT_THAT(late.Take(""), IsEmpty());
  std::jthread device(finish);
  WEFT_ASSERT_OK(late.Finish());
  EXPECT_THAT(Shown(late.Take("")), ElementsAre("4@4"));
}

TEST(TypedPorts, ASideFallbackIsAStreamOrASidePacketButNotBoth) {
  Harness<ScaleImpl> side("input_stream: 'VALUE:in'");
  side.SetSide(Scale::kGain, MakePacket<int>(10));
  WEFT_ASSERT_OK(side.Send(Scale::kIn, 7, Timestamp(0)));
  EXPECT_THAT(Shown(side.Take(Scale::kOut)), ElementsAre("70@0"));

  Harness<ScaleImpl> both;
  both.SetSide(Scale::kGain, MakePacket<int>(10));
  EXPECT_THAT(both.Step(), StatusIs(StatusCode::kInvalidArgument, HasSubstr("not both")));
}

TEST(TypedPorts, TheContractSetsArityTypesHandlerAndOffset) {
  Harness<Lengths> lengths("input_stream: ['a', 'b']");
  WEFT_ASSERT_OK(lengths.Send(Lengths::kIn, 4, Timestamp(0)));
  WEFT_ASSERT_OK(lengths.Send({Lengths::kIn, 1}, MakePacket<std::string>("abc").At(Timestamp(1))));
  EXPECT_THAT(Shown(lengths.Take(Lengths::kSum)), ElementsAre("4@5", "3@6"));
  EXPECT_THAT(Shown(lengths.Take(Lengths::kFirst)), ElementsAre("4@5"));
  EXPECT_THAT(lengths.Send(Lengths::kIn, 1.5F, Timestamp(2)),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("float")));
}

TEST(CalculatorRunner, RunsAgainWithNewInputs) {
  CalculatorRunner runner(R"(calculator: "Scale" input_stream: "VALUE:in" external_input: "GAIN:g"
                             output_stream: "VALUE:out" output_side_packet: "TOTAL:total")");
  runner.MutableInputs()->Tag("VALUE").packets = {IntAt(0), IntAt(1), IntAt(2)};
  for (const int gain : {3, 5}) {
    runner.MutableSidePackets()->Tag("GAIN") = MakePacket<int>(gain);
    WEFT_ASSERT_OK(runner.Run());
    EXPECT_THAT(Shown(runner.Outputs().Tag("VALUE").packets),
                ElementsAre(std::to_string(gain) + "@1", std::to_string(2 * gain) + "@2"));
    EXPECT_EQ(runner.OutputSidePackets().Tag("TOTAL").Get<int>(), 3 * gain);
  }
  EXPECT_EQ(runner.GetCounter("Scale-calls")->Get(), 6);

  runner.MutableInputs()->Tag("VALUE").packets = {IntAt(2), IntAt(1)};
  EXPECT_THAT(runner.Run(), StatusIs(StatusCode::kInvalidArgument, HasSubstr("out of order")));
}

template <typename From, typename To>
concept Connects = requires(From from, To to) { from >> to; };
static_assert(Connects<builder::Stream<int>, builder::Destination<int>>);
static_assert(Connects<builder::Stream<>, builder::Destination<int>>);
static_assert(!Connects<builder::Stream<float>, builder::Destination<int>>);
static_assert(!Connects<builder::SidePacket<int>, builder::Destination<int>>);

TEST(Builder, WritesEveryKindOfPortAndSetting) {
  builder::Graph graph;
  graph.SetType("Built");
  builder::Component& pool = graph.AddExecutor("ThreadPoolExecutor");
  pool.GetOptions<mediapipe::ThreadPoolExecutorOptions>().set_num_threads(2);
  builder::Node& first = graph.AddNode("First");
  builder::Node& second = graph.AddNode("Second");
  first.SetExecutor(pool);
  first.GetOptions<TestOptions>().set_size(3);
  second.GetOptions<mediapipe::InputStreamInfo>().set_tag_index("any");
  second.GetOptions<mediapipe::InputStreamInfo>().set_back_edge(true);
  second.SetInputStreamHandler("DefaultInputStreamHandler")
      .GetOptions<mediapipe::DefaultInputStreamHandlerOptions>()
      .set_batch_size(4);
  graph.In("IN").SetName("in") >> first.In(0) >> second.In("PAIR")[1];
  first.Out(1) >> second.In("PAIR");
  second.Out("OUT").SetName("out") >> graph.Out("OUT") >> first.In("LOOP").AsBackEdge();
  graph.SideIn("SEED") >> first.SideIn("SEED");
  first.SideOut("SUM") >> graph.SideOut("SUM");
  first.In("ONLY_MENTIONED");

  const auto expected = ParseGraph(R"(
    type: "Built"
    input_stream: "IN:in" output_stream: "OUT:out"
    input_side_packet: "SEED:__side_packet_0" output_side_packet: "SUM:__side_packet_3"
    executor { name: "_b_executor_0" type: "ThreadPoolExecutor"
               options { [mediapipe.ThreadPoolExecutorOptions.ext] { num_threads: 2 } } }
    node { calculator: "First" executor: "_b_executor_0"
           input_stream: ["in", "LOOP:out"] output_stream: ["__stream_1", "__stream_2"]
           input_side_packet: "SEED:__side_packet_0" output_side_packet: "SUM:__side_packet_3"
           input_stream_info { tag_index: "LOOP" back_edge: true }
           options { [weft.TestOptions.ext] { size: 3 } } }
    node { calculator: "Second" input_stream: ["PAIR:0:__stream_2", "PAIR:1:in"]
           output_stream: "OUT:out"
           node_options { [type.googleapis.com/mediapipe.InputStreamInfo] {
             tag_index: "any" back_edge: true } }
           input_stream_handler { input_stream_handler: "DefaultInputStreamHandler"
             options { [mediapipe.DefaultInputStreamHandlerOptions.ext] { batch_size: 4 } } } })");
  WEFT_ASSERT_OK(expected.status());
  EXPECT_EQ(graph.GetConfig().DebugString(), expected->config.DebugString());
}

TEST(Builder, RefusesGapsSecondSourcesAndStrangers) {
  builder::Graph graph;
  builder::Node& node = graph.AddNode("Some");
  graph.In(0) >> node.In(1);
  const auto fault = ThrowsMessage<StatusError>(HasSubstr("(Some): port :0 has no source"));
  EXPECT_THAT([&] { graph.GetConfig(); }, fault);
  EXPECT_THROW(graph.In(1) >> node.In(1), StatusError);
  builder::Graph other;
  other.In(0) >> node.In(0);
  EXPECT_THAT([&] { graph.GetConfig(); }, fault);
}

struct ScaleTwice : NodeIntf {
  static constexpr Input<int> kIn{"IN"};
  static constexpr Output<int> kOut{"OUT"};
  WEFT_NODE_INTERFACE(ScaleTwice, kIn, kOut);
};

class ScaleTwiceImpl : public SubgraphImpl<ScaleTwice, ScaleTwiceImpl> {
  absl::StatusOr<CalculatorGraphConfig> GetConfig(SubgraphContext* context) override {
    builder::Graph graph;
    builder::Stream<int> value = graph[kIn];
    for (int i = 0; i < 2; ++i) {
      builder::Node& scale = graph.AddNode<Scale>();
      scale.GetOptions<TestOptions>() = context->Options<TestOptions>();
      value >> scale[Scale::kIn];
      value = scale[Scale::kOut];
    }
    value >> graph[kOut];
    return graph.GetConfig();
  }
};

TEST(Builder, MakesASubgraphFromItsNodesOptions) {
  Harness twice(R"(calculator: "ScaleTwice" input_stream: "IN:a" output_stream: "OUT:b"
                   options { [weft.TestOptions.ext] { size: 1 } })");
  WEFT_ASSERT_OK(twice.Send(ScaleTwice::kIn, 5, Timestamp(0)));
  EXPECT_THAT(Shown(twice.Take(ScaleTwice::kOut)), ElementsAre("23@0"));
}

}  // namespace
}  // namespace weft
