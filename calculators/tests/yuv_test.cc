#include "weft/formats/yuv.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "opencv2/core.hpp"
#include "weft/calculators/tests/image_fixture.h"

namespace weft {
namespace {

using ::testing::HasSubstr;
using enum YuvColors;

// A camera's frame of noise, with padded rows and nothing after the last sample.
class CameraFrame {
 public:
  enum Chroma { kNv12, kNv21, kI420, kSpacedApart };

  CameraFrame(int width, int height, Chroma chroma, YuvColors colors) {
    const int columns = (width + 1) / 2, rows = (height + 1) / 2;
    memory = {width, height, colors, NewPlane(width, height, 1)};
    if (chroma == kI420 || chroma == kSpacedApart) {
      memory.cb = NewPlane(columns, rows, chroma == kI420 ? 1 : 2);
      memory.cr = NewPlane(columns, rows, chroma == kI420 ? 1 : 2);
      return;
    }
    const YuvMemory::Plane both = NewPlane(2 * columns, rows, 1);
    const auto from = [&](int offset) {
      return YuvMemory::Plane{static_cast<const uint8_t*>(both.data) + offset, both.size - 1,
                              both.row_stride, 2};
    };
    memory.cb = from(chroma == kNv12 ? 0 : 1);
    memory.cr = from(chroma == kNv12 ? 1 : 0);
  }

  // By the standards' formulas, with no rounding.
  cv::Mat Exact() const {
    const bool is_601 = memory.colors == kBt601Limited || memory.colors == kBt601Full;
    const bool is_full = memory.colors == kBt601Full || memory.colors == kBt709Full;
    const double kr = is_601 ? 0.299 : 0.2126, kb = is_601 ? 0.114 : 0.0722;
    cv::Mat rgb(memory.height, memory.width, CV_64FC3);
    for (int y = 0; y < rgb.rows; ++y) {
      for (int x = 0; x < rgb.cols; ++x) {
        const double luma =
            is_full ? At(memory.luma, x, y) / 255 : (At(memory.luma, x, y) - 16) / 219;
        const double cb = (At(memory.cb, x / 2, y / 2) - 128) / (is_full ? 255 : 224);
        const double cr = (At(memory.cr, x / 2, y / 2) - 128) / (is_full ? 255 : 224);
        const double red = luma + 2 * (1 - kr) * cr, blue = luma + 2 * (1 - kb) * cb;
        const double green = (luma - kr * red - kb * blue) / (1 - kr - kb);
        const auto level = [](double value) { return 255 * std::clamp(value, 0.0, 1.0); };
        rgb.at<cv::Vec3d>(y, x) = {level(red), level(green), level(blue)};
      }
    }
    return rgb;
  }

  YuvMemory memory;

 private:
  static double At(const YuvMemory::Plane& plane, int x, int y) {
    return static_cast<const uint8_t*>(plane.data)[y * plane.row_stride + x * plane.pixel_stride];
  }

  YuvMemory::Plane NewPlane(int width, int height, int step) {
    const int stride = width * step + 5, size = (height - 1) * stride + (width - 1) * step + 1;
    std::vector<uint8_t>& bytes = planes_.emplace_back(size);
    cv::theRNG().fill(bytes, cv::RNG::UNIFORM, 0, 256);
    return {bytes.data(), size, stride, step};
  }

  std::vector<std::vector<uint8_t>> planes_;
};

constexpr CameraFrame::Chroma kChromas[] = {CameraFrame::kNv12, CameraFrame::kNv21,
                                            CameraFrame::kI420, CameraFrame::kSpacedApart};

// Its pixels as they are computed at `where`.
Tensor ConvertedAt(const Image& image, const Placement& where) {
  Tensor pixels = image.tensor();
  WEFT_EXPECT_OK(pixels.Update<PlacementView>(where));
  return pixels;
}

TEST_P(ImageTest, YuvIsWithinALevelOfTheStandardsAndTheSameEverywhere) {
  for (const YuvColors colors : {kBt601Limited, kBt601Full, kBt709Limited, kBt709Full}) {
    for (const CameraFrame::Chroma chroma : kChromas) {
      for (const auto& [width, height] : {std::pair(1, 1), {2, 3}, {3, 2}, {64, 4}, {131, 77}}) {
        SCOPED_TRACE(absl::StrCat(static_cast<int>(colors), " ", chroma, " ", width, "x", height));
        const CameraFrame frame(width, height, chroma, colors);
        const Image image = *CopyYuv(frame.memory);
        const cv::Mat converted = MatOf(ConvertedAt(image, *gpu_->GetPlacement()));
        cv::Mat levels;
        converted.convertTo(levels, CV_64F);
        EXPECT_LT(Distance(levels, frame.Exact()), 0.6);
        EXPECT_EQ(Distance(converted, MatOf(WrapYuv(frame.memory)->tensor())), 0);
      }
    }
  }
}

TEST_P(ImageTest, YuvBecomesATextureAndMayComeFromTextures) {
  const Image image = *CopyYuv(CameraFrame(37, 21, CameraFrame::kNv21, kBt601Full).memory);
  const Placement texture = *gpu_->GetPlacement(GpuApi::kAuto, GpuMemory::kTexture);
  EXPECT_EQ(Distance(MatOf(ConvertedAt(image, texture)), MatOf(image.tensor())), 0);
  YuvPlanes planes = *YuvPlanesOf(image);
  for (Tensor* plane : {&planes.luma, &planes.chroma[0]}) {
    WEFT_ASSERT_OK(plane->Update<PlacementView>(texture));
  }
  const Image on_gpu = *ImageFromYuv(planes);
  EXPECT_EQ(on_gpu.UsesGpu(), !texture.on_host());
  EXPECT_EQ(Distance(MatOf(ConvertedAt(on_gpu, texture)), MatOf(image.tensor())), 0);
  EXPECT_EQ(Distance(MatOf(on_gpu.tensor()), MatOf(image.tensor())), 0);
}

TEST_P(ImageTest, AModelsInputIsSampledFromThePlanesAlone) {
  mediapipe::NormalizedRect rect;
  rect.set_x_center(0.6f);
  rect.set_y_center(0.4f);
  rect.set_width(1.3f);
  rect.set_height(0.9f);
  rect.set_rotation(0.5f);
  int64_t plane_bytes = 0;
  for (const char* border : {"BORDER_ZERO", "BORDER_REPLICATE"}) {
    for (const CameraFrame::Chroma chroma : kChromas) {
      for (const auto& [width, height] : {std::pair(1, 1), {64, 48}, {131, 77}}) {
        SCOPED_TRACE(absl::StrCat(border, " ", chroma, " ", width, "x", height));
        const CameraFrame frame(width, height, chroma, kBt709Limited);
        const auto input_from = [&](const Tensor& picture) {
          const std::string options = absl::StrCat(
              "output_tensor_width: 150 output_tensor_height: 40 border_mode: ", border,
              " output_tensor_float_range { min: -1 max: 1 }");
          const Inputs inputs = {{"IMAGE_GPU", MakePacket<Tensor>(picture)},
                                 {"NORM_RECT", MakePacket<mediapipe::NormalizedRect>(rect)}};
          const Tensor input =
              RunAll("ImageToTensor", options, inputs, {"TENSOR"})[0].Get<Tensor>();
          return MatOf(*input.Reshape({40, 150, 3}));
        };
        const Tensor yuv = CopyYuv(frame.memory)->tensor();
        const cv::Mat sampled = input_from(yuv);
        EXPECT_FALSE(yuv.ready_on_cpu() || yuv.IsCurrent(*gpu_->GetPlacement()));
        Tensor rgb = yuv;
        WEFT_ASSERT_OK(rgb.Update<PlacementView>(*gpu_->GetPlacement()));
        EXPECT_EQ(Distance(sampled, input_from(rgb)), 0);
        plane_bytes += (width + 1) / 2 * 2 * (height + (height + 1) / 2);
      }
    }
  }
  int64_t uploaded = 0;
  for (const GpuStats::Transfer& route : gpu_->Stats().transfers) {
    if (route.from == "HOST") uploaded += route.bytes;
  }
  EXPECT_EQ(uploaded, GetParam() == GpuApi::kNone ? 0 : plane_bytes);
}

TEST_P(ImageTest, SceneCutDoesNotConvertYuv) {
  const Image image = *CopyYuv(CameraFrame(200, 100, CameraFrame::kI420, kBt601Full).memory);
  const Inputs inputs = {{"IMAGE_GPU", MakePacket<Image>(image)}};
  EXPECT_TRUE(RunAll("SceneCut", "", inputs, {"IS_CUT"})[0].Get<bool>());
  EXPECT_FALSE(image.tensor().ready_on_cpu());
  EXPECT_THAT(gpu_->Stats().transfers, testing::IsEmpty());
}

TEST(Yuv, SharesACamerasPlanesUntilTheLastImageIsGone) {
  for (const CameraFrame::Chroma chroma : {CameraFrame::kNv12, CameraFrame::kNv21}) {
    const CameraFrame frame(6, 4, chroma, kBt601Full);
    int releases = 0;
    std::optional<Image> image = *WrapYuv(frame.memory, [&] { ++releases; });
    EXPECT_EQ(YuvPlanesOf(*image)->format,
              chroma == CameraFrame::kNv12 ? YuvFormat::kNv12 : YuvFormat::kNv21);
    Image written = *image;
    WEFT_ASSERT_OK(written.Update<HostView>());
    EXPECT_FALSE(YuvPlanesOf(written));
    EXPECT_FALSE(YuvPlanesOf(*Image::FromTensor(*image->tensor().Reshape({6, 4, 3}))));
    EXPECT_EQ(releases, 0);
    image.reset();
    EXPECT_EQ(releases, 1);
  }
}

TEST(Yuv, RefusesPlanesThatDoNotFit) {
  const CameraFrame frame(6, 4, CameraFrame::kI420, kBt601Full);
  const auto error_if = [&](const auto& change) {
    YuvMemory memory = frame.memory;
    change(memory);
    return std::string(WrapYuv(memory, [] { ADD_FAILURE(); }).status().message());
  };
  EXPECT_THAT(error_if([](YuvMemory& m) { --m.cr.size; }), HasSubstr("V plane takes 11 bytes"));
  EXPECT_THAT(error_if([](YuvMemory& m) { m.luma.row_stride = 5; }), HasSubstr("row stride of 5"));
  EXPECT_THAT(error_if([](YuvMemory& m) { m.cb.pixel_stride = 0; }), HasSubstr("pixel stride"));
  EXPECT_THAT(error_if([](YuvMemory& m) { m.height = 0; }), HasSubstr("cannot be 6x0"));
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): C and Java can give any number.
  EXPECT_THAT(error_if([](YuvMemory& m) { m.colors = YuvColors{4}; }), HasSubstr("no YUV matrix"));
  YuvPlanes planes = *YuvPlanesOf(*WrapYuv(frame.memory));
  planes.format = YuvFormat::kNv12;
  EXPECT_THAT(ImageFromYuv(planes).status().message(), HasSubstr("U plane must be uint8"));
}

}  // namespace
}  // namespace weft
