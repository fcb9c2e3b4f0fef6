// Calculators, graphs and tests in MediaPipe's idioms, old and new. Nothing here names Weft.

#include "mediapipe/calculators/core/begin_loop_calculator.h"
#include "mediapipe/calculators/core/end_loop_calculator.h"
#include "mediapipe/calculators/example/scale_calculator.pb.h"
#include "mediapipe/framework/api2/builder.h"
#include "mediapipe/framework/api2/node.h"
#include "mediapipe/framework/api2/port.h"
#include "mediapipe/framework/calculator_framework.h"
#include "mediapipe/framework/calculator_runner.h"
#include "mediapipe/framework/formats/image.h"
#include "mediapipe/framework/formats/image_frame.h"
#include "mediapipe/framework/formats/image_frame_opencv.h"
#include "mediapipe/framework/formats/image_opencv.h"
#include "mediapipe/framework/formats/tensor.h"
#include "mediapipe/framework/formats/video_stream_header.h"
#include "mediapipe/framework/memory_manager_service.h"
#include "mediapipe/framework/port/gtest.h"
#include "mediapipe/framework/port/opencv_imgproc_inc.h"
#include "mediapipe/framework/port/parse_text_proto.h"
#include "mediapipe/framework/port/ret_check.h"
#include "mediapipe/framework/thread_pool_executor.h"
#include "mediapipe/framework/tool/options_util.h"
#include "mediapipe/framework/tool/tag_map_helper.h"
#include "mediapipe/util/header_util.h"
#include "mediapipe/util/packet_test_util.h"

#if !MEDIAPIPE_DISABLE_GPU
#include "mediapipe/gpu/gl_calculator_helper.h"
#endif

namespace mediapipe {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;

template <typename T>
auto At(int64 time, const T& payload) {
  return PacketContainsTimestampAndPayload<T>(Timestamp(time), payload);
}

// --- CalculatorBase.

constexpr absl::string_view kValueTag = "VALUE";

class ScaleCalculator : public CalculatorBase {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    RET_CHECK_GT(cc->Options<ScaleCalculatorOptions>().gain(), 0) << "the gain must be positive";
    cc->Inputs().Tag(kValueTag).Set<int>();
    cc->Outputs().Tag(kValueTag).Set<int>();
    cc->InputSidePackets().Tag("OPTIONS").SetAny().Optional();
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    cc->SetOffset(TimestampDiff(0));
    options_ = tool::RetrieveOptions(cc->Options<ScaleCalculatorOptions>(), cc->InputSidePackets());
    return CopyInputHeadersToOutputs(cc->Inputs(), &cc->Outputs());
  }

  absl::Status Process(CalculatorContext* cc) override {
    const int value = cc->Inputs().Tag(kValueTag).Get<int>();
    cc->Outputs().Tag(kValueTag).Add(new int(value * options_.gain()), cc->InputTimestamp());
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Add took ownership.
    cc->GetCounter("Scaled")->Increment();
    return absl::OkStatus();
  }

 private:
  ScaleCalculatorOptions options_;
};
REGISTER_CALCULATOR(ScaleCalculator);

constexpr char kScaleNode[] =
    R"pb(
  calculator: "ScaleCalculator" input_stream: "VALUE:in" output_stream: "VALUE:out"
    )pb";

TEST(ScaleCalculatorTest, UsesItsOptions) {
  CalculatorRunner runner(ParseTextProtoOrDie<CalculatorGraphConfig::Node>(R"pb(
    calculator: "ScaleCalculator"
    input_stream: "VALUE:in"
    output_stream: "VALUE:out"
    options {
      [mediapipe.ScaleCalculatorOptions.ext] { gain: 3 }
    }
  )pb"));
  runner.MutableInputs()->Tag("VALUE").packets.push_back(MakePacket<int>(7).At(Timestamp(10)));
  MP_ASSERT_OK(runner.Run());
  EXPECT_EQ(runner.Outputs().Tag("VALUE").packets[0].Get<int>(), 21);
  EXPECT_THAT(runner.GetCountersValues(), ElementsAre(Pair("ScaleCalculator-Scaled", 1)));
}

TEST(ScaleCalculatorTest, TakesOptionsFromAPacketOfEitherTypeAndPassesHeadersOn) {
  CalculatorOptions wrapped;
  wrapped.MutableExtension(ScaleCalculatorOptions::ext)->set_gain(5);
  for (const Packet& options :
       {MakePacket<CalculatorOptions>(wrapped),
        MakePacket<ScaleCalculatorOptions>(wrapped.GetExtension(ScaleCalculatorOptions::ext))}) {
    CalculatorRunner runner(absl::StrCat(kScaleNode, "input_side_packet: 'OPTIONS:options'"));
    runner.MutableSidePackets()->Tag("OPTIONS") = options;
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Adopt takes ownership.
    runner.MutableInputs()->Tag(kValueTag).header = Adopt(new VideoHeader{.width = 640});
    runner.MutableInputs()->Tag(kValueTag).packets = {MakePacket<int>(1).At(Timestamp(0))};
    MP_ASSERT_OK(runner.Run());
    const CalculatorRunner::StreamContents& out = runner.Outputs().Tag(kValueTag);
    EXPECT_THAT(out.packets, ElementsAre(At(0, 5)));
    EXPECT_THAT(out.packets[0], Not(::testing::AnyOf(At(1, 5), At(0, 6), At(0, 5.0))));
    EXPECT_EQ(out.header.Get<VideoHeader>().width, 640);
  }
}

TEST(ScaleCalculatorTest, ARetCheckInTheContractIsInternal) {
  CalculatorRunner runner(absl::StrCat(
      kScaleNode,
      "node_options { [type.googleapis.com/mediapipe.ScaleCalculatorOptions] { gain: 0 } }"));
  EXPECT_THAT(runner.Run(), StatusIs(absl::StatusCode::kInternal, HasSubstr("must be positive")));
}

constexpr GraphService<int> kStartService("start", GraphServiceBase::kAllowDefaultInitialization);

class CountCalculator : public ::mediapipe::CalculatorBase {
 public:
  static ::mediapipe::Status GetContract(::mediapipe::CalculatorContract* cc) {
    cc->Outputs().Index(0).Set<int>();
    cc->Outputs().Tag("TOTAL").Set<int>();
    cc->UseService(kStartService);
    return ::mediapipe::OkStatus();
  }

  ::mediapipe::Status Process(CalculatorContext* cc) final {
    if (count_ == 2) return tool::StatusStop();
    OutputStreamShard& out = cc->Outputs().Index(0);
    out.AddPacket(
        MakePacket<int>(cc->Service(kStartService).GetObject() + count_).At(Timestamp(count_)));
    ++count_;
    return ::mediapipe::OkStatus();
  }

  ::mediapipe::Status Close(CalculatorContext* cc) final {
    cc->Outputs().Tag("TOTAL").Add(absl::make_unique<int>(count_).release(),
                                   Timestamp::PostStream());
    return ::mediapipe::OkStatus();
  }

 private:
  int32 count_ = 0;
};
REGISTER_CALCULATOR(CountCalculator)

TEST(GraphTest, SinksOfEveryKindGetTheirPackets) {
  auto config = ParseTextProtoOrDie<CalculatorGraphConfig>(R"pb(
    node { calculator: "CountCalculator" output_stream: "in" output_stream: "TOTAL:total" }
    node { calculator: "ScaleCalculator" input_stream: "VALUE:in" output_stream: "VALUE:out" }
  )pb");
  std::vector<Packet> out, in, pairs;
  Packet total;
  std::string callback_name;
  std::pair<std::string, Packet> pair_callback;
  tool::AddVectorSink("out", &config, &out);
  tool::AddPostStreamPacketSink("total", &config, &total);
  tool::AddCallbackCalculator("in", &config, &callback_name, /*use_std_function=*/true);
  tool::AddMultiStreamCallback(
      {"in", "out"}, [&](const std::vector<Packet>& both) { pairs = both; }, &config,
      &pair_callback);

  CalculatorGraph graph;
  MP_ASSERT_OK(graph.SetExecutor("", std::make_shared<ThreadPoolExecutor>(2)));
  MP_ASSERT_OK(graph.SetServiceObject(kStartService, std::make_shared<int>(5)));
  MP_ASSERT_OK(graph.Initialize(config, {}));
  const auto keep = [&](const Packet& packet) { in.push_back(packet); };
  MP_ASSERT_OK(graph.Run(
      {{callback_name, MakePacket<std::function<void(const Packet&)>>(keep)}, pair_callback}));
  EXPECT_THAT(out, ElementsAre(At(0, 10), At(1, 12)));
  EXPECT_THAT(in, ElementsAre(At(0, 5), At(1, 6)));
  EXPECT_THAT(pairs, ElementsAre(At(1, 6), At(1, 12)));
  EXPECT_THAT(total, PacketContains<int>(2));
}

TEST(GraphTest, AMultiStreamCallbackMayObserveBounds) {
  auto config = ParseTextProtoOrDie<CalculatorGraphConfig>("input_stream: 'in'");
  std::vector<Packet> seen;
  std::map<std::string, Packet> side_packets;
  tool::AddMultiStreamCallback(
      {"in"}, [&](const std::vector<Packet>& packets) { seen = packets; }, &config, &side_packets,
      true);
  CalculatorGraph graph(config);
  MP_ASSERT_OK(graph.StartRun(side_packets));
  MP_ASSERT_OK(graph.SetInputStreamTimestampBound("in", Timestamp(8)));
  MP_ASSERT_OK(graph.WaitUntilIdle());
  ASSERT_EQ(seen.size(), 1);
  EXPECT_TRUE(seen[0].IsEmpty());
  EXPECT_EQ(seen[0].Timestamp(), Timestamp(7));
}

using BeginLoopPortedCalculator = BeginLoopCalculator<std::vector<int>>;
REGISTER_CALCULATOR(BeginLoopPortedCalculator);
using EndLoopPortedCalculator = EndLoopCalculator<std::vector<int>>;
REGISTER_CALCULATOR(EndLoopPortedCalculator);

// Sends `input` to "in" at 0, and returns what comes out of "out".
absl::StatusOr<Packet> RunOnce(CalculatorGraph& graph, const Packet& input) {
  ASSIGN_OR_RETURN(OutputStreamPoller poller, graph.AddOutputStreamPoller("out"));
  MP_RETURN_IF_ERROR(graph.StartRun({}));
  MP_RETURN_IF_ERROR(graph.AddPacketToInputStream("in", input.At(Timestamp(0))));
  MP_RETURN_IF_ERROR(graph.CloseAllPacketSources());
  MP_RETURN_IF_ERROR(graph.WaitUntilDone());
  Packet output;
  RET_CHECK(poller.Next(&output));
  return output;
}

TEST(GraphTest, LoopsOverASubgraphThatIsGivenWithIt) {
  const auto body = ParseTextProtoOrDie<CalculatorGraphConfig>(
      absl::StrCat("type: 'Body' input_stream: 'in' output_stream: 'out' node {", kScaleNode, "}"));
  const auto loop = ParseTextProtoOrDie<CalculatorGraphConfig>(R"pb(
    input_stream: "in"
    node {
      calculator: "BeginLoopPortedCalculator"
      input_stream: "ITERABLE:in"
      output_stream: [ "ITEM:item", "BATCH_END:end" ]
    }
    node { calculator: "Body" input_stream: "item" output_stream: "scaled" }
    node {
      calculator: "EndLoopPortedCalculator"
      input_stream: [ "ITEM:scaled", "BATCH_END:end" ]
      output_stream: "ITERABLE:out"
    }
  )pb");
  CalculatorGraph graph;
  EXPECT_THAT(graph.Initialize({body, loop}, {}, {}, "Other"),
              StatusIs(absl::StatusCode::kNotFound));
  MP_ASSERT_OK(graph.Initialize({body, loop}, {}));
  EXPECT_THAT(RunOnce(graph, MakePacket<std::vector<int>>(std::vector{1, 2})),
              IsOkAndHolds(At(0, std::vector{2, 4})));
}

TEST(ToolTest, CombinesStatusesAndReadsNames) {
  const absl::Status invalid = tool::StatusInvalid("a");
  EXPECT_EQ(tool::CombinedStatus("all:", {invalid, OkStatus(), invalid}),
            tool::StatusInvalid("all:\na\na"));
  EXPECT_EQ(tool::CombinedStatus("all:", {invalid, NotFoundError("b")}).code(),
            StatusCode::kUnknown);
  MP_EXPECT_OK(tool::CombinedStatus("all:", {OkStatus()}));
  EXPECT_EQ(tool::AddStatusPrefix("x: ", invalid), tool::StatusInvalid("x: a"));

  std::string tag, name;
  MP_ASSERT_OK(tool::ParseTagAndName("TAG:name", &tag, &name));
  EXPECT_EQ(tag + name, "TAGname");
  EXPECT_THAT(tool::ParseTagAndName("TAG:1:name", &tag, &name), Not(IsOk()));
  MP_ASSERT_OK_AND_ASSIGN(const auto tags, tool::CreateTagMap({"B:b", "A:a"}));
  CollectionItemId id = tags->GetId("B", 0);
  EXPECT_EQ(::testing::PrintToString((id += 3) - tags->EndId()), "2");
  EXPECT_EQ(id -= 4, tags->BeginId());
  EXPECT_TRUE(absl::flat_hash_set<Timestamp>({Timestamp(1)}).contains(Timestamp(1)));
}

TEST(FormatsTest, AMatViewHasTheFramesPixelsAndStride) {
  ImageFrame frame(ImageFormat::SRGB, 3, 2);
  formats::MatView(&frame).setTo(cv::Scalar(255, 0, 0));
  EXPECT_EQ(frame.PixelData()[frame.WidthStep()], 255);

  const Image gray(std::make_shared<ImageFrame>(ImageFormat::GRAY8, 3, 2));
  cv::cvtColor(formats::MatView(&std::as_const(frame)), *formats::MatView(&gray),
               cv::COLOR_RGB2GRAY);
  EXPECT_EQ(PixelReadLock(gray).Pixels()[gray.step() + 2], 76);

  ImageFrame floats(ImageFormat::VEC32F2, 1, 1), words(ImageFormat::SRGBA64, 1, 1), empty;
  EXPECT_EQ(formats::MatView(&floats).type(), CV_32FC2);
  EXPECT_EQ(formats::MatView(&words).type(), CV_16UC4);
  EXPECT_TRUE(formats::MatView(&empty).empty());
}

TEST(FormatsTest, AShapeActsAsAVectorOfInt) {
  const Tensor::Shape shape({2, 3, 4}, /*is_dynamic=*/true);
  const std::vector<int> dims = shape.dims;
  EXPECT_THAT(dims, ElementsAre(2, 3, 4));
  EXPECT_EQ(shape.dims, dims);
  EXPECT_TRUE(shape.is_dynamic);
  EXPECT_THAT(std::vector({BhwcBatchFromShape(shape), BhwcHeightFromShape(shape),
                           BhwcWidthFromShape(shape), BhwcDepthFromShape(shape)}),
              ElementsAre(2, 1, 3, 4));
  EXPECT_ANY_THROW(shape.dims.at(3));
  EXPECT_ANY_THROW(
      static_cast<void>(Tensor::Shape{int64{1} << 40}.dims.operator std::vector<int>()));
  EXPECT_ANY_THROW(Tensor(Tensor::ElementType::kUInt8, shape, nullptr, /*alignment=*/1 << 20));
}

}  // namespace

// --- Typed ports.

namespace api2 {
namespace {

// One float tensor from a gray picture of either type.
class GrayToTensorCalculator : public Node {
 public:
  static constexpr Input<OneOf<ImageFrame, Image>> kIn{"IMAGE"};
  static constexpr Input<float>::SideFallback::Optional kGain{"GAIN"};
  static constexpr Output<std::vector<Tensor>> kOut{"TENSORS"};
  MEDIAPIPE_NODE_CONTRACT(kIn, kGain, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kMemoryManagerService).Optional();
    RET_CHECK(kGain(cc).IsConnected()) << "no gain";
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    const std::shared_ptr<const ImageFrame> frame = kIn(cc).Visit(
        [&](const ImageFrame&) { return SharedPtrWithPacket<ImageFrame>(kIn(cc).packet()); },
        [](const Image& image) -> std::shared_ptr<const ImageFrame> {
          return image.GetImageFrameSharedPtr();
        });
    auto tensors = std::make_unique<std::vector<Tensor>>();
    tensors->emplace_back(Tensor::ElementType::kFloat32, Tensor::Shape{1, frame->Width()},
                          memory_manager_);
    auto view = tensors->back().GetCpuWriteView();
    for (int x = 0; x < frame->Width(); ++x)
      view.buffer<float>()[x] = frame->PixelData()[x] * *kGain(cc);
    kOut(cc).Send(std::move(tensors));
    return absl::OkStatus();
  }

 private:
  MemoryManager* memory_manager_ = nullptr;
};
MEDIAPIPE_REGISTER_NODE(GrayToTensorCalculator);

TEST(Api2Test, ANodeReadsEitherKindOfPictureAndUpdatesItsContract) {
  const std::string node =
      "calculator: 'GrayToTensorCalculator' input_stream: 'IMAGE:in' output_stream: 'TENSORS:out'";
  EXPECT_THAT(CalculatorRunner(node).Run().message(), HasSubstr("no gain"));

  ImageFrame frame(ImageFormat::GRAY8, 1, 1);
  frame.MutablePixelData()[0] = 4;
  Image image(std::make_shared<ImageFrame>(ImageFormat::GRAY8, 1, 1));
  PixelWriteLock(&image).Pixels()[0] = 6;
  CalculatorRunner runner(node + "input_side_packet: 'GAIN:gain'");
  runner.MutableSidePackets()->Tag("GAIN") = MakePacket<float>(0.5);
  runner.MutableInputs()->Tag("IMAGE").packets = {
      MakePacket<ImageFrame>(std::move(frame)).At(Timestamp(0)),
      MakePacket<Image>(image).At(Timestamp(1))};
  MP_ASSERT_OK(runner.Run());
  std::vector<float> values;
  for (const mediapipe::Packet& packet : runner.Outputs().Tag("TENSORS").packets) {
    values.push_back(*packet.Get<std::vector<Tensor>>()[0].GetCpuReadView().buffer<float>());
  }
  EXPECT_THAT(values, ElementsAre(2, 3));
}

TEST(Api2Test, ATensorMayBeMovedOnWhileItsWriteViewIsOpen) {
  Tensor tensor(Tensor::ElementType::kInt32, Tensor::Shape{1});
  auto view = tensor.GetCpuWriteView();
  *view.buffer<int32_t>() = 7;
  const Packet<Tensor> packet = MakePacket<Tensor>(std::move(tensor));
  EXPECT_EQ(*packet->GetCpuReadView().buffer<int32_t>(), 7);
}

TEST(Api2Test, PacketsConvertBothWays) {
  const Packet<int> typed = PacketAdopting(std::make_unique<int>(3)).At(Timestamp(1));
  const PacketBase base = FromOldPacket(ToOldPacket(typed));
  EXPECT_EQ(base.timestamp(), Timestamp(1));
  EXPECT_EQ(base.Get<int>(), 3);
  EXPECT_EQ(SharedPtrWithPacket(base.As<int>()).get(), &*typed);
  EXPECT_EQ(*typed.Share().value(), 3);
  EXPECT_FALSE(Packet<int>());
}

// An interface with two implementations, and a subgraph that chooses one.
struct Sum : NodeIntf {
  static constexpr Input<int>::Multiple kIn{""};
  static constexpr Output<int> kOut{""};
  MEDIAPIPE_NODE_INTERFACE(Sum, kIn, kOut)

  static absl::Status UpdateContract(CalculatorContract* cc) {
    RET_CHECK_GT(kIn(cc).Count(), 0) << "nothing to add";
    return absl::OkStatus();
  }
};
struct PlainSum : Sum {
  static constexpr char kCalculatorName[] = "PlainSum";
};
struct NegatedSum : Sum {
  static constexpr char kCalculatorName[] = "NegatedSum";
};

absl::Status SendSum(CalculatorContext* cc, int sign) {
  int sum = 0;
  for (const auto& input : Sum::kIn(cc)) sum += input.GetOr(0);
  Sum::kOut(cc).Send(sign * sum);
  return absl::OkStatus();
}

class PlainSumImpl : public NodeImpl<PlainSum, PlainSumImpl> {
  absl::Status Process(CalculatorContext* cc) override { return SendSum(cc, 1); }
};

class NegatedSumImpl : public NodeImpl<NegatedSum> {
  absl::Status Process(CalculatorContext* cc) override { return SendSum(cc, -1); }
};
MEDIAPIPE_NODE_IMPLEMENTATION(NegatedSumImpl);

class SumImpl : public SubgraphImpl<Sum, SumImpl> {
 public:
  absl::StatusOr<CalculatorGraphConfig> GetConfig(
      const CalculatorGraphConfig::Node& node) override {
    builder::Graph graph;
    const bool negates = Subgraph::GetOptions<ScaleCalculatorOptions>(node).gain() < 0;
    builder::Node<Sum>& sum = graph.AddNode<Sum>(negates ? "NegatedSum" : "PlainSum");
    for (int i = 0; i < node.input_stream_size(); ++i) graph[kIn][i] >> sum[kIn][i];
    sum[kOut] >> graph[kOut];
    return graph.GetConfig();
  }
};

class TwiceGraph : public Subgraph {
 public:
  absl::StatusOr<CalculatorGraphConfig> GetConfig(SubgraphContext* sc) override {
    builder::Graph graph;
    const builder::Source<int> in = graph[Input<int>("VALUE")];
    auto& sum = graph.AddNode<Sum>();
    sum.GetOptions(ScaleCalculatorOptions::ext) = sc->Options<ScaleCalculatorOptions>();
    in >> sum[Sum::kIn][0];
    in.ConnectTo(sum[Sum::kIn][1]);
    sum[Sum::kOut] >> graph.Out(kValueTag);
    return graph.GetConfig();
  }
};
REGISTER_MEDIAPIPE_GRAPH(::mediapipe::api2::TwiceGraph);

TEST(Api2Test, SubgraphsChooseAmongImplementations) {
  for (const int sign : {1, -1}) {
    builder::Graph builder;
    builder::GenericNode& twice = builder.AddNode("mediapipe.api2.TwiceGraph");
    twice.GetOptions<ScaleCalculatorOptions>().set_gain(sign);
    builder.In("IN").SetName("in").Cast<int>() >> twice.In(kValueTag);
    builder::Graph moved = std::move(builder);
    twice.Out(kValueTag).SetName("out") >> moved.Out("OUT");
    CalculatorGraph graph(moved.GetConfig());
    EXPECT_THAT(RunOnce(graph, MakePacket<int>(4)), IsOkAndHolds(At(0, sign * 8)));
  }
  EXPECT_THAT(CalculatorRunner("calculator: 'PlainSum' output_stream: 'out'").Run().message(),
              HasSubstr("nothing to add"));
}

// Takes each payload over, and sends its length one call late.
class LateLengthCalculator : public Node {
 public:
  static constexpr Input<OneOf<std::string, std::vector<int>>> kIn{""};
  static constexpr Output<int> kOut{""};
  static constexpr SideOutput<int>::Optional kLast{"LAST"};
  MEDIAPIPE_NODE_CONTRACT(kIn, kOut, kLast, TimestampChange::Arbitrary(),
                          StreamHandler("ImmediateInputStreamHandler"));

  absl::Status Process(CalculatorContext* cc) override {
    if (held_) kOut(cc).Send(held_);
    RET_CHECK(kIn(cc).Share<std::string>().ok());
    RET_CHECK_EQ(kIn(cc).At(Timestamp(5)).timestamp(), Timestamp(5));
    MP_ASSIGN_OR_RETURN(const int length,
                        kIn(cc).ConsumeAndVisit([](auto owned) -> int { return owned->size(); }));
    RET_CHECK(kIn(cc).IsEmpty());
    held_ = MakePacket<int>(length).At(cc->InputTimestamp());
    return absl::OkStatus();
  }

  absl::Status Close(CalculatorContext* cc) override {
    kLast(cc).Set(held_.GetOr(0));
    return absl::OkStatus();
  }

 private:
  Packet<int> held_;
};
REGISTER_CALCULATOR(LateLengthCalculator);

TEST(Api2Test, ANodeConsumesItsInputAndEmitsLate) {
  auto config = ParseTextProtoOrDie<CalculatorGraphConfig>(R"pb(
    input_stream: "in"
    node {
      calculator: "LateLengthCalculator"
      input_stream: "in"
      output_stream: "out"
      output_side_packet: "LAST:last"
    }
  )pb");
  std::vector<mediapipe::Packet> out;
  tool::AddVectorSink("out", &config, &out);
  CalculatorGraph graph(config);
  MP_ASSERT_OK(graph.StartRun({}));
  MP_ASSERT_OK(graph.AddPacketToInputStream(
      "in", mediapipe::MakePacket<std::string>("abc").At(Timestamp(1))));
  MP_ASSERT_OK(graph.WaitUntilIdle());
  EXPECT_THAT(out, IsEmpty());
  MP_ASSERT_OK(
      graph.AddPacketToInputStream("in", mediapipe::MakePacket<std::string>("d").At(Timestamp(2))));
  MP_ASSERT_OK(graph.CloseInputStream("in"));
  MP_ASSERT_OK(graph.WaitUntilDone());
  EXPECT_THAT(out, ElementsAre(At(1, 3)));
  EXPECT_THAT(graph.GetOutputSidePacket("last"), IsOkAndHolds(PacketContains<int>(1)));
}

}  // namespace
}  // namespace api2
}  // namespace mediapipe
