#include "weft/formats/image_frame.h"

#include <cstring>
#include <numeric>
#include <vector>

#include "weft/formats/gpu_buffer.h"
#include "weft/formats/testing/tensors.h"
#include "weft/formats/wrap.h"
#include "weft/framework/conversion.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using enum absl::StatusCode;

std::vector<uint8_t> Counting(int count) {
  std::vector<uint8_t> bytes(count);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

// 3 by 2 in RGB, with rows of 9 bytes that are 16 apart.
ImageFrame PaddedFrame() {
  ImageFrame frame;
  frame.CopyPixelData(ImageFormat::SRGB, 3, 2, Counting(18).data(), 16);
  return frame;
}

std::vector<uint8_t> PixelsOf(const ImageFrame& frame) {
  std::vector<uint8_t> pixels(frame.PixelDataSizeStoredContiguously());
  frame.CopyToBuffer(pixels.data(), static_cast<int>(pixels.size()));
  return pixels;
}

absl::StatusOr<Packet> OverAnEdge(const Packet& packet, TypeId to) {
  if (packet.GetTypeId() == to) return packet;
  const internal::Conversion* convert = internal::FindConversion(packet.GetTypeId(), to);
  WEFT_RET_CHECK(convert != nullptr);
  return (*convert)(packet);
}

template <typename To>
To OverAnEdge(const Packet& packet) {
  return ValueOrThrow(OverAnEdge(packet, kTypeId<To>)).template Get<To>();
}

TEST(ImageFrameTest, PadsRowsToTheAlignment) {
  for (const auto& [alignment, step] : {std::pair(1, 30), {4, 32}, {64, 64}, {4096, 4096}}) {
    ImageFrame frame(ImageFormat::SRGB48, 5, 3, alignment);
    EXPECT_EQ(frame.WidthStep(), step);
    EXPECT_TRUE(frame.IsAligned(alignment));
    EXPECT_EQ(frame.IsContiguous(), alignment == 1);
    EXPECT_EQ(frame.PixelDataSizeStoredContiguously(), 90);
    ASSERT_EQ(frame.PixelDataSize(), 3 * step);
    std::memset(frame.MutablePixelData(), 1, frame.PixelDataSize());
    frame.SetToZero();
    EXPECT_THAT(std::vector(frame.PixelData(), frame.PixelData() + frame.bytes()), Each(0));
    EXPECT_EQ(MakePacket<ImageFrame>(std::move(frame)).PayloadBytes(), 3 * step);
  }
  EXPECT_EQ(ImageFrame(ImageFormat::GRAY8, 17, 1).WidthStep(), 32);
  EXPECT_EQ(ImageFrame(ImageFormat::GRAY8, 0, 0).PixelDataSize(), 0);
}

TEST(ImageFrameTest, EachFormatSurvivesATripThroughATensor) {
  using F = ImageFormat;
  const struct {
    F::Format format;
    int channels, depth;
  } kCases[] = {{F::SRGB, 3, 1},    {F::SRGBA, 4, 1},  {F::SBGRA, 4, 1},   {F::GRAY8, 1, 1},
                {F::GRAY16, 1, 2},  {F::SRGB48, 3, 2}, {F::SRGBA64, 4, 2}, {F::VEC32F1, 1, 4},
                {F::VEC32F2, 2, 4}, {F::VEC32F4, 4, 4}};
  for (const auto& [format, channels, depth] : kCases) {
    const auto back =
        OverAnEdge<ImageFrame>(MakePacket<Tensor>(*ImageFrame(format, 3, 2).ToTensor()));
    EXPECT_EQ(back.Format(), format);
    EXPECT_EQ(back.NumberOfChannels(), channels);
    EXPECT_EQ(back.ByteDepth(), depth);
  }
}

TEST(ImageFrameTest, CopiesBetweenStrides) {
  ImageFrame frame = PaddedFrame();
  EXPECT_EQ(frame.PixelData()[16], 9);
  frame.SetAlignmentPaddingAreas();
  EXPECT_THAT(std::vector(frame.PixelData() + 6, frame.PixelData() + 15),
              ElementsAre(6, 7, 8, 6, 7, 8, 6, 7, 8));
  frame.CopyFrom(frame, ImageFrame::kGlDefaultAlignmentBoundary);
  EXPECT_EQ(frame.WidthStep(), 12);
  EXPECT_EQ(PixelsOf(frame), Counting(18));
}

TEST(ImageFrameTest, AdoptedPixelsAreDeletedOnceTheLastUserIsGone) {
  std::vector<uint8_t> memory = Counting(8);
  int deleted = 0;
  const auto count = [&](uint8_t* pixels) { deleted += pixels == memory.data() ? 1 : 100; };
  auto tensor =
      OverAnEdge<Tensor>(MakePacket<ImageFrame>(ImageFormat::GRAY8, 2, 2, 4, memory.data(), count));
  EXPECT_THAT(ReadBytes(tensor), ElementsAre(0, 1, 4, 5));
  EXPECT_EQ(deleted, 0);
  tensor = {};
  EXPECT_EQ(deleted, 1);

  ImageFrame frame;
  EXPECT_THROW(frame.AdoptPixelData(ImageFormat::SRGB, 2, 1, 5, memory.data(), count), StatusError);
  EXPECT_EQ(deleted, 2);
  frame.AdoptPixelData(ImageFormat::SRGB, 2, 1, 6, memory.data(), count);
  auto released = frame.Release();
  EXPECT_TRUE(frame.IsEmpty());
  frame = {};
  EXPECT_EQ(released.get(), memory.data());
  EXPECT_EQ(deleted, 2);
  released.reset();
  EXPECT_EQ(deleted, 3);
}

TEST(ImageFrameTest, MisuseThrowsAndChangesNothing) {
  ImageFrame frame = PaddedFrame();
  const auto throws = [](const char* text) { return ThrowsMessage<StatusError>(HasSubstr(text)); };
  uint8_t bytes[18];
  float floats[18];
  EXPECT_THAT([&] { frame.Reset(ImageFormat::YCBCR420P, 2, 2, 1); }, throws("YCBCR420P"));
  EXPECT_THAT([&] { frame.Reset(ImageFormat::SRGB, -1, 2, 1); }, throws("-1x2"));
  EXPECT_THAT([&] { frame.Reset(ImageFormat::SRGB, 2, 40000, 1); }, throws("32768"));
  EXPECT_THAT([&] { frame.Reset(ImageFormat::SRGB, 2, 2, 3); }, throws("power of two"));
  EXPECT_THAT([&] { frame.Reset(ImageFormat::SRGB, 2, 99, 1 << 30); }, throws("over the limit"));
  EXPECT_THAT([&] { frame.CopyPixelData(ImageFormat::SRGB, 2, 2, 5, bytes, 1); }, throws("step"));
  EXPECT_THAT([&] { frame.CopyPixelData(ImageFormat::SRGB, 2, 2, nullptr, 1); }, throws("null"));
  EXPECT_THAT([&] { frame.CopyToBuffer(bytes, 17); }, throws("buffer has 17"));
  EXPECT_THAT([&] { frame.CopyToBuffer(floats, 18); }, throws("18 of 4"));
  EXPECT_THAT([] { GpuBuffer().image(); }, throws("empty"));
  EXPECT_FALSE(GpuBuffer(Image()));
  EXPECT_EQ(PixelsOf(frame), Counting(18));
}

TEST(ImageFrameTest, APointerHeldFromBeforeCannotChangeACopyOrATensor) {
  ImageFrame frame = PaddedFrame();
  uint8_t* const pixels = frame.MutablePixelData();
  const ImageFrame copy = frame;
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensor tensor, frame.ToTensor());
  pixels[0] = 99;
  EXPECT_EQ(frame.PixelData()[0], 99);
  EXPECT_EQ(PixelsOf(copy), Counting(18));
  EXPECT_EQ(ReadBytes(tensor), Counting(18));
}

TEST(ImageFrameTest, AWriteLeavesNoOtherCopyStale) {
  const Placement elsewhere = Placement::Host().With({.kind = Layout::Kind::kPhwc4});
  const Tensor tensor = OnlyAt(elsewhere, *PaddedFrame().ToTensor());
  WEFT_ASSERT_OK_AND_ASSIGN(ImageFrame frame, ImageFrame::FromTensor(tensor));
  EXPECT_EQ(frame.ToTensor()->home(), elsewhere);
  frame.MutablePixelData()[0] = 99;
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensor written, std::move(frame).ToTensor());
  EXPECT_EQ(written.Read<HostView>(elsewhere.layout)->buffer<uint8_t>()[0], 99);
  EXPECT_EQ(ReadBytes(tensor), Counting(18));
}

TEST(ImageFrameTest, AConsumedFrameLeavesWhatAnEdgeSharedAlone) {
  Packet packet = MakePacket<ImageFrame>(PaddedFrame());
  auto tensor = OverAnEdge<Tensor>(packet);
  const std::unique_ptr<ImageFrame> frame = *packet.Consume<ImageFrame>();
  const uint8_t* const before = frame->PixelData();
  frame->SetToZero();
  EXPECT_EQ(frame->WidthStep(), 16);
  EXPECT_EQ(ReadBytes(tensor), Counting(18));
  tensor = {};
  ImageFrame(ImageFormat::SRGB, 3, 2).SetToZero();  // Would get the block, were it free.
  EXPECT_EQ(before[1], 1);
}

TEST(ImageFrameTest, NeverWritesToMemoryThatTheApplicationLent) {
  std::vector<uint8_t> memory = Counting(4);
  auto frame =
      *ImageFrame::FromTensor(*WrapHostMemory(ElementType::kUInt8, {2, 2, 1}, memory.data()));
  EXPECT_EQ(frame.PixelData(), memory.data());
  frame.SetToZero();
  EXPECT_EQ(memory, Counting(4));
}

TEST(PictureEdgeTest, JoinsAllFourTypesWithoutACopy) {
  const TypeId kTypes[] = {kTypeId<Tensor>, kTypeId<Image>, kTypeId<ImageFrame>,
                           kTypeId<GpuBuffer>};
  for (const TypeId from : kTypes) {
    for (const TypeId to : kTypes) {
      const Packet sent = MakePacket<ImageFrame>(PaddedFrame());
      WEFT_ASSERT_OK_AND_ASSIGN(const Packet first, OverAnEdge(sent, from));
      WEFT_ASSERT_OK_AND_ASSIGN(const Packet second, OverAnEdge(first, to));
      EXPECT_GE(second.PayloadBytes(), 18);
      WEFT_ASSERT_OK_AND_ASSIGN(const Packet back, OverAnEdge(second, kTypeId<ImageFrame>));
      EXPECT_EQ(back.Get<ImageFrame>().PixelData(), sent.Get<ImageFrame>().PixelData());
      EXPECT_EQ(back.Get<ImageFrame>().WidthStep(), 16);
    }
  }
}

TEST(ImageOverAFrameTest, SeesWhatIsWrittenToTheFrameAndOutlivesItsPixels) {
  const auto frame = std::make_shared<ImageFrame>(PaddedFrame());
  const Image image(frame);
  EXPECT_EQ(image.GetImageFrameSharedPtr(), frame);
  EXPECT_EQ(image.image_format(), ImageFormat::SRGB);
  EXPECT_EQ(image.step(), 16);
  EXPECT_FALSE(image.UsesGpu());
  frame->MutablePixelData()[16] = 99;
  *frame = ImageFrame();
  EXPECT_EQ(image.Read<HostView>()->buffer<uint8_t>()[9], 99);
}

TEST(ImageOverAFrameTest, CopiesShareOneFrameUntilOneIsWritten) {
  const Image image = *Image::FromTensor(*TensorOf({1, 2}).Reshape({1, 2, 1}));
  Image copy = image;
  EXPECT_EQ(copy.GetImageFrameSharedPtr(), image.GetImageFrameSharedPtr());
  EXPECT_TRUE(copy == image);
  copy.Update<HostView>()->buffer<uint8_t>()[0] = 7;
  EXPECT_FALSE(copy == image);
  EXPECT_THAT(PixelsOf(*copy.GetImageFrameSharedPtr()), ElementsAre(7, 2));
  EXPECT_THAT(PixelsOf(*image.GetImageFrameSharedPtr()), ElementsAre(1, 2));
}

TEST(ImageOverAFrameTest, AnEmptyImageHasNoFrame) {
  for (const Image& empty : {Image(), Image(std::make_shared<ImageFrame>())}) {
    EXPECT_FALSE(empty);
    EXPECT_EQ(empty.width(), 0);
    EXPECT_EQ(empty.GetImageFrameSharedPtr(), nullptr);
    EXPECT_EQ(empty.image_format(), ImageFormat::UNKNOWN);
    EXPECT_FALSE(empty.ConvertToCpu());
  }
  EXPECT_THROW(Image(std::make_shared<ImageFrame>(ImageFormat::LAB8, 2, 2)), StatusError);
}

TEST(PictureEdgeTest, RefusesWhatIsNoPicture) {
  const Packet list = MakePacket<Tensor>(TensorOf({1, 2}));
  EXPECT_THAT(OverAnEdge(list, kTypeId<ImageFrame>), StatusIs(kInvalidArgument, HasSubstr("[2]")));
  EXPECT_THAT(OverAnEdge(list, kTypeId<GpuBuffer>), StatusIs(kInvalidArgument, HasSubstr("[2]")));
  EXPECT_THAT(ImageFrame::FromTensor(TensorOfRandomBytes(ElementType::kFloat32, {2, 2, 3})),
              StatusIs(kInvalidArgument, HasSubstr("RGB pixels of float32")));
  EXPECT_THAT(OverAnEdge(MakePacket<ImageFrame>(ImageFormat::LAB8, 2, 2), kTypeId<Image>),
              StatusIs(kInvalidArgument, HasSubstr("LAB8")));
  for (const Packet& empty : {MakePacket<ImageFrame>(), MakePacket<GpuBuffer>()}) {
    EXPECT_THAT(OverAnEdge(empty, kTypeId<Image>),
                StatusIs(kFailedPrecondition, HasSubstr("empty")));
  }
}

TEST(PictureEdgeTest, GrayWithAlphaBecomesAnRgbaFrame) {
  Tensor tensor = *TensorOf({1, 2, 3, 4}).Reshape({1, 2, 2});
  WEFT_ASSERT_OK(tensor.SetPixelFormat(PixelFormat::kGrayAlpha));
  const auto frame = OverAnEdge<ImageFrame>(MakePacket<Tensor>(tensor));
  EXPECT_EQ(frame.Format(), ImageFormat::SRGBA);
  EXPECT_THAT(PixelsOf(frame), ElementsAre(1, 1, 1, 2, 3, 3, 3, 4));
}

}  // namespace
}  // namespace weft
