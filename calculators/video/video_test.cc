// The two calculators in a program of one's own. tools/ tests them through the command.

#include <filesystem>
#include <string>

#include "mediapipe/framework/calculator.pb.h"
#include "weft/formats/image_frame.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr char kDecoder[] = R"(
    node { calculator: "OpenCvVideoDecoderCalculator"
           input_side_packet: "INPUT_FILE_PATH:source" output_stream: "VIDEO:frames" })";

constexpr char kEncoder[] = R"(
    node { calculator: "OpenCvVideoEncoderCalculator"
           input_side_packet: "OUTPUT_FILE_PATH:target" input_stream: "VIDEO:frames"
           options { [mediapipe.OpenCvVideoEncoderCalculatorOptions.ext] {
             codec: "avc1" video_format: "mp4" fps: 10 width: 16 height: 16 } } })";

absl::Status Load(CalculatorGraph& graph, const std::string& text) {
  WEFT_ASSIGN_OR_RETURN(GraphSource source, ParseGraph(text));
  return graph.Initialize(std::move(source));
}

Packet Path(const std::string& name) {
  return MakePacket<std::string>(::testing::TempDir() + "/" + name);
}

bool Exists(const std::string& name) { return fs::exists(Path(name).Get<std::string>()); }

TEST(VideoCalculatorsTest, EachRunGivesItsFileANameOnlyWhenItHasSucceeded) {
  CalculatorGraph recorder;
  WEFT_ASSERT_OK(Load(recorder, std::string(R"(input_stream: ["frames", "other"])") + kEncoder));
  for (const bool succeeds : {false, true}) {
    WEFT_ASSERT_OK(recorder.StartRun({{"target", Path("a.mp4")}}));
    ImageFrame frame(mediapipe::ImageFormat::SRGB, 16, 16);
    frame.SetToZero();
    WEFT_ASSERT_OK(recorder.AddPacketToInputStream(
        "frames", MakePacket<ImageFrame>(std::move(frame)).At(Timestamp(0))));
    WEFT_ASSERT_OK(recorder.CloseInputStream("frames"));
    WEFT_ASSERT_OK(recorder.WaitUntilIdle());
    EXPECT_FALSE(Exists("a.mp4"));
    WEFT_ASSERT_OK(recorder.CloseAllInputStreams());
    if (!succeeds) recorder.Cancel();
    EXPECT_EQ(recorder.WaitUntilDone().ok(), succeeds);
    EXPECT_EQ(Exists("a.mp4"), succeeds);
  }

  CalculatorGraph copier;
  WEFT_ASSERT_OK(Load(copier, std::string(kDecoder) + kEncoder));
  EXPECT_THAT(copier.Run({{"source", Path("a.mp4")}, {"target", Path("a.mp4")}}).ToString(),
              ::testing::HasSubstr("would overwrite the input"));
  WEFT_EXPECT_OK(copier.Run({{"source", Path("a.mp4")}, {"target", Path("b.mp4")}}));
  WEFT_EXPECT_OK(copier.Run({{"source", Path("b.mp4")}, {"target", Path("a.mp4")}}));
}

}  // namespace
}  // namespace weft
