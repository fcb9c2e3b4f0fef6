// The code in calculators.md and embedding.md.

#include <algorithm>
#include <chrono>
#include <sstream>

#include "weft/formats/image.h"
#include "weft/framework/builder.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/node.h"
#include "weft/framework/testing/harness.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu_service.h"

namespace {

using ::testing::HasSubstr;

class ScaleCalculator : public weft::Node {
 public:
  static constexpr weft::Input<float> kIn{"VALUE", "The number to scale."};
  static constexpr weft::SideInput<float>::Optional kGain{"GAIN", "The factor. By default, 2."};
  static constexpr weft::Output<float> kOut{"VALUE", "The product."};
  WEFT_NODE_CONTRACT(weft::Summary("Multiplies each number by a factor."), kIn, kGain, kOut);

  absl::Status Process(weft::CalculatorContext* cc) override {
    kOut(cc).Send(*kIn(cc) * kGain(cc).GetOr(2));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(ScaleCalculator);

constexpr char kScaleGraph[] = R"(
  input_stream: "in"
  output_stream: "out"
  node {
    calculator: "ScaleCalculator"
    input_stream: "VALUE:in"
    input_side_packet: "GAIN:gain"
    output_stream: "VALUE:out"
  }
)";

class BrightnessCalculator : public weft::Node {
 public:
  static constexpr weft::Input<weft::Image> kIn{"IMAGE", "A picture with uint8 samples."};
  static constexpr weft::Output<double> kOut{"MEAN", "The mean, from 0 to 255."};
  WEFT_NODE_CONTRACT(weft::Summary("Averages a picture over all its pixels and channels."), kIn,
                     kOut);

  absl::Status Process(weft::CalculatorContext* cc) override {
    const weft::Image& image = *kIn(cc);
    if (image.element_type() != weft::ElementType::kUInt8) {
      return weft::InvalidArgument() << "expected uint8, not " << image.element_type();
    }
    WEFT_ASSIGN_OR_RETURN(const auto view, image.Read<weft::HostView>());
    double sum = 0;
    for (const uint8_t sample : view.elements<uint8_t>()) sum += sample;
    kOut(cc).Send(sum / image.bytes());
    return absl::OkStatus();
  }
};

weft::Image Filled(uint8_t byte, weft::ElementType type = weft::ElementType::kUInt8) {
  weft::Image image = weft::Image::Create(weft::PixelFormat::kRgb, 6, 4, type).value();
  std::ranges::fill(image.Write<weft::HostView>()->elements<uint8_t>(), byte);
  return image;
}

TEST(CalculatorsPage, Scale) {
  weft::Harness<ScaleCalculator> scale;
  scale.SetSide(ScaleCalculator::kGain, weft::MakePacket<float>(3));
  WEFT_ASSERT_OK(scale.Send(ScaleCalculator::kIn, 7, weft::Timestamp(10)));
  EXPECT_EQ(scale.Take(ScaleCalculator::kOut)[0].Get<float>(), 21);
  EXPECT_EQ(scale.Bound(ScaleCalculator::kOut), weft::Timestamp(11));
}

TEST(CalculatorsPage, Brightness) {
  weft::Harness<BrightnessCalculator> brightness;
  WEFT_ASSERT_OK(brightness.Send(BrightnessCalculator::kIn, Filled(9), weft::Timestamp(0)));
  EXPECT_EQ(brightness.Take(BrightnessCalculator::kOut).at(0).Get<double>(), 9);
  const weft::Image deep = Filled(9, weft::ElementType::kUInt16);
  EXPECT_THAT(brightness.Send(BrightnessCalculator::kIn, deep, weft::Timestamp(1)),
              weft::StatusIs(absl::StatusCode::kInvalidArgument, HasSubstr("not uint16")));
}

absl::Status MakeMosaics(const std::vector<weft::Image>& frames,
                         std::vector<weft::Tensor>& mosaics) {
  WEFT_ASSIGN_OR_RETURN(weft::GraphSource source, weft::LoadGraphFile("graphs/mosaic.pbtxt"));
  weft::CalculatorGraph graph;
  WEFT_RETURN_IF_ERROR(graph.Initialize(std::move(source)));
  WEFT_RETURN_IF_ERROR(graph.ObserveOutputStream("out", [&](const weft::Packet& packet) {
    mosaics.push_back(packet.Get<weft::Tensor>());
    return absl::OkStatus();
  }));

  WEFT_RETURN_IF_ERROR(graph.StartRun());
  weft::Timestamp time(0);
  for (const weft::Image& frame : frames) {
    const weft::Packet packet = weft::MakePacket<weft::Image>(frame).At(time);
    WEFT_RETURN_IF_ERROR(graph.AddPacketToInputStream("in", packet));
    time += 33'333;  // Microseconds.
  }
  WEFT_RETURN_IF_ERROR(graph.CloseAllInputStreams());
  return graph.WaitUntilDone();
}

TEST(EmbeddingPage, Observer) {
  std::vector<weft::Tensor> mosaics;
  WEFT_ASSERT_OK(MakeMosaics({Filled(1), Filled(2)}, mosaics));
  ASSERT_EQ(mosaics.size(), 2);
  EXPECT_EQ(mosaics[1].shape(), (weft::Shape{2 + 256, 3 + 384, 3}));
  const auto view = mosaics[1].GetCpuReadView();
  EXPECT_EQ(std::ranges::count(view.elements<uint8_t>(), 2), mosaics[1].bytes());
}

absl::StatusOr<float> ProcessOne(weft::CalculatorGraph& graph) {
  WEFT_RETURN_IF_ERROR(graph.StartRun({{"gain", weft::MakePacket<float>(3)}}));
  WEFT_ASSIGN_OR_RETURN(weft::PacketMap outputs,
                        graph.Process(weft::Timestamp(0), {{"in", weft::MakePacket<float>(7)}}));
  const float result = outputs["out"].Get<float>();
  return result;
}

TEST(EmbeddingPage, Process) {
  weft::CalculatorGraph graph(weft::ParseGraph(kScaleGraph).value());
  EXPECT_EQ(ProcessOne(graph).value(), 21);
}

absl::StatusOr<float> PollOne(weft::CalculatorGraph& graph) {
  WEFT_ASSIGN_OR_RETURN(weft::OutputStreamPoller poller, graph.AddOutputStreamPoller("out"));
  WEFT_RETURN_IF_ERROR(graph.StartRun());
  WEFT_RETURN_IF_ERROR(
      graph.AddPacketToInputStream("in", weft::MakePacket<float>(7).At(weft::Timestamp(0))));
  WEFT_ASSIGN_OR_RETURN(const weft::Packet packet, poller.Next(std::chrono::minutes(1)));
  return packet.Get<float>();
}

TEST(EmbeddingPage, BuilderAndPoller) {
  weft::builder::Graph builder;
  auto& scale = builder.AddNode("ScaleCalculator");
  builder.In("IN").SetName("in") >> scale[ScaleCalculator::kIn];
  scale[ScaleCalculator::kOut].SetName("out") >> builder.Out("OUT");
  const weft::CalculatorGraphConfig config = builder.GetConfig();

  weft::CalculatorGraph graph(config);
  EXPECT_EQ(PollOne(graph).value(), 14);
}

absl::Status RunTracedOnOpenCl(weft::CalculatorGraph& graph, std::ostream& file) {
  WEFT_ASSIGN_OR_RETURN(const auto gpu, weft::Gpu::Create({.api = weft::GpuApi::kCl}));
  WEFT_RETURN_IF_ERROR(graph.SetServiceObject(weft::kGpuService, gpu));
  graph.SetOptions({.threads = 4, .lossless = true, .trace_events = 100'000});
  WEFT_RETURN_IF_ERROR(graph.StartRun());
  const weft::Packet frame = weft::MakePacket<weft::Image>(Filled(1));
  WEFT_RETURN_IF_ERROR(graph.AddPacketToInputStream("in", frame.At(weft::Timestamp(0))));
  WEFT_RETURN_IF_ERROR(graph.CloseAllInputStreams());
  WEFT_RETURN_IF_ERROR(graph.WaitUntilDone());
  weft::WriteTrace(graph.Profile(), file);
  return absl::OkStatus();
}

TEST(EmbeddingPage, Settings) {
  weft::CalculatorGraph graph(weft::LoadGraphFile("graphs/mosaic.pbtxt").value());
  std::ostringstream trace;
  WEFT_ASSERT_OK(RunTracedOnOpenCl(graph, trace));
  EXPECT_THAT(trace.str(), HasSubstr("RasterCalculator"));
  const weft::GpuStats stats = graph.GetServiceObject(weft::kGpuService)->Stats();
  EXPECT_GT(stats.cl_dispatches, 0);
  EXPECT_EQ(stats.gl_dispatches, 0);
}

absl::Status RaiseTheThreshold(weft::CalculatorGraph& graph) {
  WEFT_RETURN_IF_ERROR(
      graph.SetNodeOption("decode", "min_score_thresh", "0.8", weft::Timestamp(50)));
  return absl::OkStatus();
}

TEST(EmbeddingPage, ChangingAnOption) {
  weft::Harness decode(R"(name: "decode" calculator: "TensorsToDetectionsCalculator"
      input_stream: "TENSORS:in" output_stream: "DETECTIONS:out")");
  EXPECT_FALSE(RaiseTheThreshold(decode.graph()).ok());
  WEFT_ASSERT_OK(decode.Step());
  WEFT_EXPECT_OK(RaiseTheThreshold(decode.graph()));
}

}  // namespace
