#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/formats/image.h"
#include "weft/formats/image_frame.h"
#include "weft/formats/testing/slow_storage.h"
#include "weft/formats/testing/tensors.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/testing/calculator_runner.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu_service.h"

namespace weft {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

// What one node makes of one packet.
absl::StatusOr<Packet> RunNode(const std::string& node, const std::shared_ptr<Gpu>& gpu,
                               const Packet& packet) {
  CalculatorRunner runner(absl::StrCat(R"(input_stream: "in" output_stream: "out" )", node));
  WEFT_RETURN_IF_ERROR(runner.graph().SetServiceObject(kGpuService, gpu));
  runner.MutableInputs()->Index(0).packets.push_back(packet.At(Timestamp(7)));
  WEFT_RETURN_IF_ERROR(runner.Run());
  const std::vector<Packet>& sent = runner.Outputs().Index(0).packets;
  WEFT_RET_CHECK(sent.size() == 1);
  WEFT_RET_CHECK(sent[0].Timestamp() == Timestamp(7));
  return sent[0];
}

std::string CopyTo(const std::string& storage) {
  return absl::StrCat(R"(calculator: "CopyToGPUCalculator" node_options {
      [type.googleapis.com/weft.CopyToGPUCalculatorOptions] { storage: )",
                      storage, " } }");
}

constexpr char kCopyFrom[] = R"(calculator: "CopyFromGPUCalculator")";

TEST(CopyTest, MovesEveryTensorOfAVectorEachWayOnce) {
  for (const std::string storage : {"GL_BUFFER", "CL_BUFFER"}) {
    const std::shared_ptr<Gpu> gpu = *Gpu::Create();
    std::vector<Tensor> tensors = {TensorOf({1, 2, 3}), TensorOf({4, 5})};
    WEFT_ASSERT_OK_AND_ASSIGN(
        const Packet up, RunNode(CopyTo(storage), gpu, MakePacket<std::vector<Tensor>>(tensors)));
    tensors = up.Get<std::vector<Tensor>>();
    for (Tensor& tensor : tensors) {
      EXPECT_EQ(tensor.home().storage->name(), storage);
      tensor = OnlyAt(tensor.home(), tensor);
    }
    WEFT_ASSERT_OK_AND_ASSIGN(const Packet down,
                              RunNode(kCopyFrom, gpu, MakePacket<std::vector<Tensor>>(tensors)));
    tensors = down.Get<std::vector<Tensor>>();
    ASSERT_EQ(tensors.size(), 2);
    EXPECT_TRUE(tensors[1].home().on_host() && tensors[1].ready_on_cpu());
    EXPECT_THAT(ReadBytes(tensors[0]), ElementsAre(1, 2, 3));
    EXPECT_THAT(ReadBytes(tensors[1]), ElementsAre(4, 5));
    EXPECT_THAT(gpu->Stats().transfers,
                ElementsAre(FieldsAre("HOST", storage, 2, 5), FieldsAre(storage, "HOST", 2, 5)));
  }
}

TEST(CopyTest, WorkersShareALargeUploadFromOrdinaryMemory) {
  const std::vector<uint8_t> bytes = RandomBytes(2'764'801, 1);
  for (const std::string storage : {"GL_BUFFER", "CL_BUFFER"}) {
    CalculatorGraph graph;
    WEFT_ASSERT_OK(graph.Initialize(*ParseGraph(absl::StrCat(
        "input_stream: 'in' num_threads: 3 node { input_stream: 'in' output_stream: 'out' ",
        CopyTo(storage), "}"))));
    WEFT_ASSERT_OK(graph.SetServiceObject(kGpuService, *Gpu::Create()));
    int right = 0;
    WEFT_ASSERT_OK(graph.ObserveOutputStream("out", [&](const Packet& packet) {
      const Tensor& tensor = packet.Get<Tensor>();
      right += ReadBytes(OnlyAt(tensor.home(), tensor)) == bytes;
      return absl::OkStatus();
    }));
    WEFT_ASSERT_OK(graph.StartRun());
    for (int time = 0; time < 4; ++time) {
      WEFT_ASSERT_OK(graph.AddPacketToInputStream(
          "in", MakePacket<Tensor>(TensorOf(bytes)).At(Timestamp(time))));
    }
    WEFT_ASSERT_OK(graph.CloseAllInputStreams());
    WEFT_ASSERT_OK(graph.WaitUntilDone());
    EXPECT_EQ(right, 4) << storage;
  }
}

TEST(CopyTest, AnImageStaysAnImageOnTheSameContents) {
  const std::shared_ptr<Gpu> gpu = *Gpu::Create();
  WEFT_ASSERT_OK_AND_ASSIGN(Image image, Image::Create(PixelFormat::kBgra, 3, 2));
  std::ranges::fill(image.Write<HostView>()->bytes(), std::byte{9});
  WEFT_ASSERT_OK_AND_ASSIGN(const Packet up,
                            RunNode(CopyTo("AUTO"), gpu, MakePacket<Image>(image)));
  EXPECT_FALSE(up.Get<Image>().tensor().home().on_host());
  WEFT_ASSERT_OK_AND_ASSIGN(const Packet down, RunNode(kCopyFrom, gpu, up));
  EXPECT_EQ(down.Get<Image>().format(), PixelFormat::kBgra);
  EXPECT_TRUE(down.Get<Image>().tensor().SharesContentsWith(image.tensor()));
  EXPECT_EQ(gpu->Stats().transfers.size(), 1);  // The host's copy never went stale.
}

TEST(CopyTest, AnImageFrameAndAGpuBufferKeepTheirTypes) {
  const std::shared_ptr<Gpu> gpu = *Gpu::Create();
  const std::vector<uint8_t> pixels = RandomBytes(18, 1);
  ImageFrame frame;
  frame.CopyPixelData(ImageFormat::LAB8, 3, 2, pixels.data(), 16);
  WEFT_ASSERT_OK_AND_ASSIGN(Packet up, RunNode(CopyTo("AUTO"), gpu, MakePacket<ImageFrame>(frame)));
  EXPECT_EQ(up.Get<ImageFrame>().Format(), ImageFormat::LAB8);
  WEFT_ASSERT_OK_AND_ASSIGN(Tensor tensor, up.Get<ImageFrame>().ToTensor());
  ASSERT_FALSE(tensor.home().on_host());

  const GpuBuffer buffer(*Image::FromTensor(OnlyAt(tensor.home(), tensor)));
  WEFT_ASSERT_OK_AND_ASSIGN(Packet down, RunNode(kCopyFrom, gpu, MakePacket<GpuBuffer>(buffer)));
  EXPECT_TRUE(down.Get<GpuBuffer>().image().tensor().ready_on_cpu());
  EXPECT_EQ(ReadBytes(down.Get<GpuBuffer>().image().tensor()), pixels);
}

TEST(CopyTest, WithNoGpuAutoIsTheHostAndANamedStorageAnError) {
  const std::shared_ptr<Gpu> gpu = *Gpu::Create({.api = GpuApi::kNone});
  const Packet packet = MakePacket<Tensor>(TensorOf({1}));
  WEFT_ASSERT_OK_AND_ASSIGN(const Packet same, RunNode(CopyTo("AUTO"), gpu, packet));
  EXPECT_TRUE(same.Get<Tensor>().home().on_host());
  EXPECT_THAT(RunNode(CopyTo("CL_BUFFER"), gpu, packet),
              StatusIs(absl::StatusCode::kFailedPrecondition, HasSubstr("OpenCL is needed")));
  EXPECT_THAT(RunNode(kCopyFrom, gpu, MakePacket<Tensor>(ElementType::kUInt8, Shape{1})),
              StatusIs(absl::StatusCode::kFailedPrecondition, HasSubstr("never written")));
}

// Where PreferGPUCalculator puts a picture that starts at `home`.
std::string PreferredHome(const std::shared_ptr<Gpu>& gpu,
                          const Placement& home = Placement::Host()) {
  Image image = *Image::Create(PixelFormat::kRgba, 16, 16);
  std::ranges::fill(image.Write<HostView>()->bytes(), std::byte{9});
  const Packet packet = MakePacket<Tensor>(*image.tensor().WithHome(home));
  const absl::StatusOr<Packet> sent = RunNode(R"(calculator: "PreferGPUCalculator")", gpu, packet);
  if (!sent.ok()) return sent.status().ToString();
  return std::string(sent->Get<Image>().tensor().home().storage->name());
}

TEST(PreferGpuTest, TakesTheApiThatIsNamedUnlessThePictureIsOnAGpuOrTooLarge) {
  const std::shared_ptr<Gpu> gpu = *Gpu::Create({.api = GpuApi::kGl});
  EXPECT_EQ(PreferredHome(gpu), "GL_BUFFER");
  EXPECT_EQ(PreferredHome(gpu, *gpu->GetPlacement(GpuApi::kGl, GpuMemory::kTexture)), "GL_TEXTURE");
  EXPECT_EQ(PreferredHome(*Gpu::Create({.api = GpuApi::kCl})), "CL_BUFFER");
  EXPECT_EQ(PreferredHome(*Gpu::Create({.api = GpuApi::kNone})), "HOST");
  EXPECT_EQ(PreferredHome(*Gpu::Create({.api = GpuApi::kGl, .budget = {.buffer_bytes = 256}})),
            "HOST");
}

TEST(PreferGpuTest, TakesTheCpuRatherThanASoftwareDriver) {
  // A library that is named makes it open the drivers, whatever device files there are.
  for (const GpuOptions& options : {GpuOptions(), GpuOptions{.opencl_library = "libnone.so"}}) {
    const bool is_software =
        std::ranges::all_of(Gpu::ListDevices(options).devices, &DeviceInfo::software);
    const std::shared_ptr<Gpu> gpu = *Gpu::Create(options);
    EXPECT_EQ(PreferredHome(gpu) == "HOST", is_software);
    EXPECT_EQ(gpu->DevicesInUse().empty(), is_software);
    EXPECT_EQ(gpu->FallbackReason(), "");
  }
}

TEST(CopyTest, TheOnlyWorkerRunsOtherNodesDuringADownload) {
  const auto slow = std::make_shared<SlowStorage>();
  CalculatorGraph graph;
  WEFT_ASSERT_OK(graph.Initialize(*ParseGraph(R"(
      input_stream: "slow" input_stream: "other" num_threads: 1
      node { calculator: "CopyFromGPUCalculator" input_stream: "slow" output_stream: "late" }
      node { calculator: "CopyToGPUCalculator" input_stream: "other" output_stream: "soon" })")));
  WEFT_ASSERT_OK(graph.SetServiceObject(kGpuService, *Gpu::Create({.api = GpuApi::kNone})));
  WEFT_ASSERT_OK(graph.ObserveOutputStream("soon", [&](const Packet&) {
    slow->arrival->allowed.count_down();
    return absl::OkStatus();
  }));
  WEFT_ASSERT_OK(graph.StartRun());
  const Packet on_device = MakePacket<Tensor>(OnlyAt({slow}, TensorOf({1})));
  WEFT_ASSERT_OK(graph.AddPacketToInputStream("slow", on_device.At(Timestamp(0))));
  slow->arrival->awaited.wait();
  const Packet on_host = MakePacket<Tensor>(TensorOf({2}));
  WEFT_ASSERT_OK(graph.AddPacketToInputStream("other", on_host.At(Timestamp(0))));
  EXPECT_THAT(graph.WaitUntilDone(), StatusIs(absl::StatusCode::kDataLoss, HasSubstr("was lost")));
}

}  // namespace
}  // namespace weft
