#include "weft/calculators/image/ops/resize.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "mediapipe/calculators/image/scale_image_calculator.pb.h"
#include "opencv2/imgproc.hpp"
#include "weft/calculators/tests/image_fixture.h"
#include "weft/formats/testing/tensors.h"
#include "weft/formats/video_header.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu.h"

namespace weft::internal::image {
namespace {

using ::testing::HasSubstr;

TEST(ResizerTest, TheLongestSideShrinksToOnePixelOnEveryBackEnd) {
  constexpr int64_t kSide = 32768;
  // Dark in its first half, so that a loop which stops early gets the mean wrong.
  std::vector<uint8_t> pixels(kSide * 4, 200);
  std::fill_n(pixels.begin(), pixels.size() / 2, 40);
  for (const GpuApi api : {GpuApi::kNone, GpuApi::kGl, GpuApi::kCl}) {
    const auto gpu = ValueOrThrow(Gpu::Create({.api = api}));
    Resizer resizer;
    for (const Shape& shape : {Shape{kSide, 1, 4}, Shape{1, kSide, 4}}) {
      const Tensor line = ValueOrThrow(TensorOf(pixels).Reshape(shape));
      const Image picture = ValueOrThrow(
          Image::FromTensor(ValueOrThrow(line.WithHome(ValueOrThrow(gpu->GetPlacement())))));
      WEFT_ASSERT_OK_AND_ASSIGN(const Image mean, resizer.Run(picture, {1, 1}, Filter::kArea));
      EXPECT_EQ(ReadBytes(mean.tensor()), std::vector<uint8_t>(4, 120)) << api << " " << shape;
    }
  }
}

cv::Mat Resized(const cv::Mat& picture, cv::Size size, int filter) {
  cv::Mat result;
  cv::resize(picture, result, size, 0, 0, filter);
  return result;
}

TEST_P(ImageTest, ScaleImageCropsToItsShapesAndThenAverages) {
  const struct {
    cv::Size picture;
    const char* options;
    cv::Rect crop;
    cv::Size result;
  } cases[] = {
      {{41, 31}, "", {0, 0, 41, 31}, {40, 30}},
      {{101, 18}, "", {34, 0, 32, 18}, {32, 18}},
      {{18, 101}, "target_height: 16", {0, 34, 18, 32}, {8, 16}},
      {{100, 18}, "max_aspect_ratio: '' target_width: 51", {0, 0, 100, 18}, {50, 8}},
      {{40, 30},
       "max_aspect_ratio: '1/1' target_width: 20 target_height: 10",
       {5, 0, 30, 30},
       {10, 10}},
      {{40, 30}, "target_max_area: 300 target_width: 4", {0, 0, 40, 30}, {20, 14}},
      {{40, 30},
       "preserve_aspect_ratio: false target_width: 19 scale_to_multiple_of: 8",
       {0, 0, 40, 30},
       {16, 24}},
      {{40, 30}, "target_width: 80 algorithm: DEFAULT_WITHOUT_UPSCALE", {0, 0, 40, 30}, {40, 30}},
  };
  for (const auto& [size, options, crop, result] : cases) {
    const cv::Mat picture = Noise(size.width, size.height, CV_8UC3);
    const cv::Mat scaled = MatOf(RunAll("ScaleImage", options, {{"", AtHome(picture)}}, {""})[0]);
    ASSERT_EQ(scaled.size(), result) << options;
    EXPECT_LE(Distance(scaled, Resized(picture(crop), result, cv::INTER_AREA)), 1) << options;
  }
}

TEST_P(ImageTest, ScaleImageEnlargesInLinearLight) {
  const auto each_color = [](cv::Mat& picture, auto curve) {
    picture.forEach<cv::Vec4f>([&](cv::Vec4f& pixel, const int*) {
      for (int c = 0; c < 3; ++c) pixel[c] = curve(pixel[c]);
    });
  };
  const cv::Mat picture = Noise(8, 6, CV_8UC4);
  cv::Mat light;
  picture.convertTo(light, CV_32F, 1.0 / 255);
  each_color(light,
             [](double v) { return v < 0.04045 ? v / 12.92 : pow((v + 0.055) / 1.055, 2.4); });
  for (const auto& [name, filter] : {std::pair{"DEFAULT", cv::INTER_CUBIC},
                                     {"LINEAR", cv::INTER_LINEAR},
                                     {"AREA", cv::INTER_AREA}}) {
    cv::Mat expected = Resized(light, {32, 24}, filter);
    each_color(expected, [](double v) {
      return v < 0.0031308 ? v * 12.92 : 1.055 * pow(v, 1 / 2.4) - 0.055;
    });
    expected.convertTo(expected, CV_8U, 255);
    const std::string options = absl::StrCat("target_width: 32 algorithm: ", name);
    const Packet scaled =
        RunAll("ScaleImage", options, {{"FRAMES", AtHome(picture)}}, {"FRAMES"})[0];
    EXPECT_LE(Distance(MatOf(scaled), expected), 1) << name;
  }
}

TEST_P(ImageTest, ScaleImageRefusesWhatItCannotDo) {
  for (const auto& [options, error] :
       {std::pair{"input_format: YCBCR420P", "no YUV pictures"},
        {"output_format: GRAY8", "must be SRGB or SRGBA"},
        {"min_aspect_ratio: '16:9'", "min_aspect_ratio must be a fraction"},
        {"max_aspect_ratio: '1/0'", "max_aspect_ratio must be a fraction"},
        {"min_aspect_ratio: '2'", "above max_aspect_ratio"},
        {"target_width: 9 scale_to_multiple_of: 4", "must be 2"},
        {"scale_to_multiple_of: 16", "8 by 6 into one of 0 by 0"}}) {
    EXPECT_THAT(ErrorOf("ScaleImage", options, {{"", AtHome(Noise(8, 6, CV_8UC3))}}, ""),
                HasSubstr(error));
  }
}

TEST(ScaleImageTest, HeadersGetTheNewSizeAndFormat) {
  const Packet header = MakePacket<VideoHeader>(VideoHeader{.width = 40, .height = 30});
  const std::string node = R"(calculator: "ScaleImageCalculator" input_stream: "in"
      output_stream: ["out", "VIDEO_HEADER:header"]
      options { [mediapipe.ScaleImageCalculatorOptions.ext] { target_width: 20 output_format: SRGBA } } )";
  const auto sent_header = [](Harness<>& harness) {
    const VideoHeader sent = harness.Take("VIDEO_HEADER").at(0).Get<VideoHeader>();
    EXPECT_EQ(sent.format, mediapipe::ImageFormat::SRGBA);
    return cv::Size(sent.width, sent.height);
  };

  Harness headed(node);
  headed.SetHeader("", header);
  WEFT_ASSERT_OK(headed.Send("", PicturePacket(Noise(40, 30, CV_8UC3)).At(Timestamp(0))));
  EXPECT_EQ(sent_header(headed), cv::Size(20, 14));
  EXPECT_EQ(MatOf(headed.Take("").at(0)).channels(), 4);
  EXPECT_THAT(headed.Send("", PicturePacket(Noise(8, 6, CV_8UC3)).At(Timestamp(1))).ToString(),
              HasSubstr("header says 40 by 30"));

  Harness overridden(node + "input_stream: ['VIDEO_HEADER:given', 'OVERRIDE_OPTIONS:options']");
  mediapipe::ScaleImageCalculatorOptions options;
  options.set_target_width(8);
  WEFT_ASSERT_OK(overridden.Send("VIDEO_HEADER", header.At(Timestamp::PreStream())));
  WEFT_ASSERT_OK(overridden.Send(
      "OVERRIDE_OPTIONS", MakePacket<decltype(options)>(options).At(Timestamp::PreStream())));
  WEFT_ASSERT_OK(overridden.Send("", PicturePacket(Noise(40, 30, CV_8UC3)).At(Timestamp(0))));
  EXPECT_EQ(sent_header(overridden), cv::Size(8, 6));
  EXPECT_EQ(MatOf(overridden.Take("").at(0)).size(), cv::Size(8, 6));
}

TEST_P(ImageTest, GlScalerTurnsAnticlockwiseAndThenFlips) {
  const cv::Mat picture = Noise(7, 5, CV_8UC4);
  const auto run = [&](const std::string& options, int degrees) {
    const Inputs inputs = {{"VIDEO", PicturePacket(picture)},
                           {"ROTATION", MakePacket<int>(degrees)}};
    return MatOf(RunAll("GlScaler", "rotation: 90 " + options, inputs, {"VIDEO"})[0]);
  };
  cv::Mat turned = picture.clone(), flipped;
  for (const int degrees : {0, 90, 180, -90}) {
    EXPECT_EQ(Distance(run("", degrees), turned), 0) << degrees;
    cv::flip(turned, flipped, 1);
    EXPECT_EQ(Distance(run("flip_horizontal: true", degrees), flipped), 0) << degrees;
    cv::flip(turned, flipped, 0);
    EXPECT_EQ(Distance(run("flip_vertical: true", degrees), flipped), 0) << degrees;
    cv::rotate(turned.clone(), turned, cv::ROTATE_90_COUNTERCLOCKWISE);
  }
  EXPECT_THAT(ErrorOf("GlScaler", "rotation: 45", {{"", PicturePacket(picture)}}, ""),
              HasSubstr("rotation must be a multiple of 90, not 45"));
}

TEST_P(ImageTest, GlScalerStretchesFitsOrCrops) {
  const cv::Mat picture = Noise(8, 4, CV_8UC3);
  cv::Mat rgba;
  cv::cvtColor(picture, rgba, cv::COLOR_RGB2RGBA);
  const auto run = [&](const std::string& options) {
    return RunAll("GlScaler", options, {{"IMAGE", AtHome(picture)}},
                  {"IMAGE", "TOP_BOTTOM_PADDING", "LEFT_RIGHT_PADDING"});
  };
  const std::string square = "output_width: 16 output_height: 16 ";
  EXPECT_LE(Distance(MatOf(run(square)[0]), Resized(rgba, {16, 16}, cv::INTER_LINEAR)), 1);
  EXPECT_EQ(
      Distance(
          MatOf(
              run(square +
                  "use_nearest_neighbor_interpolation: true use_input_format_for_output: true")[0]),
          Resized(picture, {16, 16}, cv::INTER_NEAREST)),
      0);
  EXPECT_LE(Distance(MatOf(run(square + "scale_mode: FILL_AND_CROP")[0]),
                     Resized(rgba, {32, 16}, cv::INTER_LINEAR).colRange(8, 24)),
            1);

  const std::vector<Packet> fitted = run(square + "scale_mode: FIT");
  cv::Mat expected = cv::Mat::zeros(16, 16, CV_8UC4);
  Resized(rgba, {16, 8}, cv::INTER_LINEAR).copyTo(expected.rowRange(4, 12));
  EXPECT_LE(Distance(MatOf(fitted[0]), expected), 1);
  EXPECT_EQ(fitted[1].Get<float>(), 0.25f);
  EXPECT_EQ(fitted[2].Get<float>(), 0);

  EXPECT_EQ(MatOf(run("output_scale: 1.3 rotation: 90")[0]).size(), cv::Size(4, 12));
  EXPECT_THAT(ErrorOf("GlScaler", "output_scale: 0.1", {{"", PicturePacket(picture)}}, ""),
              HasSubstr("leaves nothing"));
  const auto sized = [&](const Packet& size) {
    return RunAll("GlScaler", square, {{"", PicturePacket(picture)}, {"OUTPUT_DIMENSIONS", size}},
                  {""})[0];
  };
  EXPECT_EQ(MatOf(sized(MakePacket<std::pair<int, int>>(3, 5))).size(), cv::Size(3, 5));
  EXPECT_TRUE(sized(Packet()).IsEmpty());
}

}  // namespace
}  // namespace weft::internal::image
