// What the calculators that change pixels in place make of them.

#include "opencv2/imgproc.hpp"
#include "weft/calculators/tests/image_fixture.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/formats/image_frame.h"

namespace weft {
namespace {

using ::testing::HasSubstr;

cv::Mat Converted(const cv::Mat& picture, int code) {
  cv::Mat converted;
  cv::cvtColor(picture, converted, code);
  return converted;
}

cv::Mat ChannelOf(const cv::Mat& picture, int channel) {
  cv::Mat plane;
  cv::extractChannel(picture, plane, channel);
  return plane;
}

cv::Mat As(int depth, const cv::Mat& picture, double scale = 1) {
  cv::Mat converted;
  picture.convertTo(converted, depth, scale);
  return converted;
}

TEST_P(ImageTest, LuminanceKeepsAlpha) {
  const cv::Mat picture = Noise(71, 5, CV_8UC4);
  const cv::Matx44f weights(0.2125f, 0.7154f, 0.0721f, 0, 0.2125f, 0.7154f, 0.0721f, 0, 0.2125f,
                            0.7154f, 0.0721f, 0, 0, 0, 0, 1);
  cv::Mat expected;
  cv::transform(As(CV_32F, picture), expected, weights);
  EXPECT_LE(Distance(As(CV_32F, MatOf(RunAll("Luminance", "", {{"VIDEO", PicturePacket(picture)}},
                                             {"VIDEO"})[0])),
                     expected),
            0.501);
}

TEST_P(ImageTest, FlattenAlphaGivesAnOpaquePicture) {
  const cv::Mat picture(2, 5, CV_8UC4, cv::Scalar(200, 100, 50, 51));
  const Packet flat = RunAll("FlattenAlpha", "", {{"", PicturePacket(picture)}}, {""})[0];
  EXPECT_EQ(Distance(MatOf(flat), cv::Mat(2, 5, CV_8UC4, cv::Scalar(40, 20, 10, 255))), 0);
}

TEST_P(ImageTest, SobelEdgesIsTheGradientOfRed) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4}) {
    const cv::Mat picture = Noise(71, 9, type) / 3;
    cv::Mat across, down, magnitude;
    cv::Sobel(ChannelOf(picture, 0), across, CV_32F, 1, 0, 3, 1, 0, cv::BORDER_REPLICATE);
    cv::Sobel(ChannelOf(picture, 0), down, CV_32F, 0, 1, 3, 1, 0, cv::BORDER_REPLICATE);
    cv::magnitude(across, down, magnitude);
    cv::Mat expected = As(CV_8U, magnitude);
    if (type != CV_8UC1)
      expected = Converted(expected, type == CV_8UC3 ? cv::COLOR_GRAY2RGB : cv::COLOR_GRAY2RGBA);
    EXPECT_EQ(Distance(MatOf(RunAll("SobelEdges", "", {{"", PicturePacket(picture)}}, {""})[0]),
                       expected),
              0);
  }
}

TEST_P(ImageTest, ColorConvertGoesByItsTags) {
  const struct {
    const char *in, *out;
    int type, code;
  } cases[] = {{"RGBA_IN", "RGB_OUT", CV_8UC4, cv::COLOR_RGBA2RGB},
               {"GRAY_IN", "RGB_OUT", CV_8UC1, cv::COLOR_GRAY2RGB},
               {"BGR_IN", "RGB_OUT", CV_8UC3, cv::COLOR_BGR2RGB},
               {"RGB_IN", "GRAY_OUT", CV_8UC3, cv::COLOR_RGB2GRAY},
               {"BGR_IN", "GRAY_OUT", CV_8UC3, cv::COLOR_BGR2GRAY},
               {"RGB_IN", "RGBA_OUT", CV_8UC3, cv::COLOR_RGB2RGBA},
               {"BGRA_IN", "RGBA_OUT", CV_8UC4, cv::COLOR_BGRA2RGBA},
               {"RGBA_IN", "BGRA_OUT", CV_8UC4, cv::COLOR_RGBA2BGRA}};
  for (const auto& [in, out, type, code] : cases) {
    const cv::Mat picture = Noise(71, 3, type);
    const Packet placed = MakePacket<Tensor>(AtHome(PicturePacket(picture).Get<Image>().tensor()));
    const cv::Mat expected = Converted(picture, code);
    EXPECT_LE(Distance(MatOf(RunAll("ColorConvert", "", {{in, placed}}, {out})[0]), expected),
              expected.channels() == 1 ? 1 : 0)
        << in << " " << out;
  }
  EXPECT_EQ(Dispatches() > 0, GetParam() != GpuApi::kNone);
}

TEST_P(ImageTest, SetAlphaTakesAValueOrAMask) {
  const cv::Mat picture = Noise(37, 4, CV_8UC3), floats = Noise(37, 4, CV_32FC1),
                bytes = Noise(37, 4, CV_8UC4);
  const auto with_alpha = [&](const cv::Mat& alpha) {
    cv::Mat merged;
    cv::merge(std::vector{picture, alpha}, merged);
    return merged;
  };
  EXPECT_THAT(ErrorOf("SetAlpha", "alpha_value: 300", {{"IMAGE", PicturePacket(picture)}}, "IMAGE"),
              HasSubstr("from 0 to 255"));
  EXPECT_EQ(Distance(Filter("SetAlpha", "alpha_value: 255", picture),
                     Converted(picture, cv::COLOR_RGB2RGBA)),
            0);
  EXPECT_EQ(Distance(Filter("SetAlpha", "", picture, {{"ALPHA", PicturePacket(floats)}}),
                     with_alpha(As(CV_8U, floats, 255))),
            0);
  EXPECT_EQ(Distance(Filter("SetAlpha", "", picture, {{"ALPHA_GPU", PicturePacket(bytes)}}),
                     with_alpha(ChannelOf(bytes, 0))),
            0);
  EXPECT_EQ(Distance(Filter("SetAlpha", "", picture, {{"ALPHA", Packet()}}),
                     with_alpha(cv::Mat::zeros(4, 37, CV_8U))),
            0);
  EXPECT_THAT(ErrorOf("SetAlpha", "", {{"IMAGE", Packet()}}, "IMAGE"),
              HasSubstr("exactly one of ALPHA"));
}

TEST_P(ImageTest, RecolorBlendsByTheStretchedMask) {
  const cv::Mat picture = Noise(71, 20, CV_8UC3), small = Noise(16, 9, CV_32FC1),
                rgba = Noise(71, 20, CV_8UC4);
  const auto blended = [&](const cv::Mat& share) {
    const cv::Mat weight = Converted(share, cv::COLOR_GRAY2RGB),
                  color(picture.size(), CV_32FC3, {10, 200, 90});
    return cv::Mat(As(CV_8U, As(CV_32F, picture).mul(cv::Scalar::all(1) - weight)) +
                   As(CV_8U, color.mul(weight)));
  };
  const auto recolor = [&](const std::string& options, const Packet& mask) {
    return Filter("Recolor", "color { r: 10 g: 200 b: 90 } " + options, picture,
                  {{"MASK_GPU", mask}});
  };
  cv::Mat share;
  cv::resize(small, share, picture.size());
  const cv::Mat luma = Converted(As(CV_32F, picture, 1.0 / 255), cv::COLOR_RGB2GRAY);
  EXPECT_LE(Distance(recolor("", PicturePacket(small)), blended(share.mul(luma))), 1);
  EXPECT_LE(
      Distance(recolor("invert_mask: true adjust_with_luminance: false", PicturePacket(small)),
               blended(1 - share)),
      1);
  EXPECT_LE(
      Distance(recolor("mask_channel: ALPHA adjust_with_luminance: false", PicturePacket(rgba)),
               blended(As(CV_32F, ChannelOf(rgba, 3), 1.0 / 255))),
      1);
  Tensor bgra = PicturePacket(Converted(rgba, cv::COLOR_RGBA2BGRA)).Get<Image>().tensor();
  ASSERT_TRUE(bgra.SetPixelFormat(PixelFormat::kBgra).ok());
  EXPECT_EQ(Distance(recolor("", MakePacket<Image>(*Image::FromTensor(bgra))),
                     recolor("", PicturePacket(rgba))),
            0);
  EXPECT_EQ(Distance(recolor("", Packet()), picture), 0);
  const auto flat = [&](float value) {
    return PicturePacket(cv::Mat(picture.size(), CV_32F, cv::Scalar(value)));
  };
  EXPECT_EQ(Distance(recolor("", flat(NAN)), picture), 0);
  EXPECT_EQ(Distance(recolor("", flat(1e30f)), recolor("", flat(1))), 0);
}

TEST_P(ImageTest, BackgroundBlurLeavesTheMaskedPartSharp) {
  const cv::Mat picture = Noise(120, 60, CV_8UC3);
  cv::Mat mask = cv::Mat::zeros(60, 120, CV_8U);
  mask.colRange(0, 60) = 255;
  const cv::Mat blurred =
      Filter("BackgroundBlur", "radius: 0.1", picture, {{"MASK", PicturePacket(mask)}});
  EXPECT_EQ(Distance(blurred.colRange(0, 60), picture.colRange(0, 60)), 0);
  EXPECT_LT(Distance(blurred.colRange(60, 120), cv::Mat(60, 60, CV_8UC3, cv::Scalar::all(128))),
            40);
  EXPECT_EQ(
      Distance(Filter("BackgroundBlur", "radius: 0", picture, {{"MASK", PicturePacket(mask)}}),
               picture),
      0);
  EXPECT_THAT(
      ErrorOf("BackgroundBlur", "radius: -1", {{"IMAGE", Packet()}, {"MASK", Packet()}}, "IMAGE"),
      HasSubstr("from 0 to 1"));
}

TEST_P(ImageTest, TensorsToSegmentationActivatesAndThenResizes) {
  const cv::Mat two = Noise(19, 11, CV_32FC2) * 12, one = ChannelOf(two, 0) - 6;
  const auto inputs = [&](const cv::Mat& logits) -> Inputs {
    const Tensor tensor =
        *PicturePacket(logits).Get<Image>().tensor().Reshape({1, 11, 19, logits.channels()});
    return {{"TENSORS", MakePacket<std::vector<Tensor>>(1, AtHome(tensor))},
            {"OUTPUT_SIZE", MakePacket<std::pair<int, int>>(45, 30)}};
  };
  const auto distance = [&](const char* options, const cv::Mat& logits, const cv::Mat& small) {
    const Packet mask = RunAll("TensorsToSegmentation", options, inputs(logits), {"MASK"})[0];
    EXPECT_EQ(mask.Get<Image>().UsesGpu(), GetParam() != GpuApi::kNone);
    cv::Mat expected;
    cv::resize(small, expected, {45, 30});
    return Distance(MatOf(mask), expected);
  };
  cv::Mat falling, powers;
  cv::exp(-one, falling);
  cv::exp(two, powers);
  const cv::Mat sum = ChannelOf(powers, 0) + ChannelOf(powers, 1);
  EXPECT_LE(distance("", one, one), 1e-4);
  EXPECT_LE(distance("activation: SIGMOID", one, 1 / (1 + falling)), 1e-5);
  EXPECT_LE(distance("activation: SOFTMAX", two, ChannelOf(powers, 1) / sum), 1e-5);
  EXPECT_LE(distance("activation: SOFTMAX output_layer_index: 0", two, ChannelOf(powers, 0) / sum),
            1e-5);
  EXPECT_THAT(ErrorOf("TensorsToSegmentation", "", inputs(two), "MASK"),
              HasSubstr("but is float32 [1, 11, 19, 2]"));
}

TEST_P(ImageTest, ConvertersShareThePixelsAndSetTheirHome) {
  const Packet picture = PicturePacket(Noise(5, 3, CV_8UC3));
  const bool has_gpu = GetParam() != GpuApi::kNone;
  const Packet buffer = RunAll("ImageFrameToGpuBuffer", "", {{"", picture}}, {""})[0];
  EXPECT_EQ(buffer.Get<GpuBuffer>().image().UsesGpu(), has_gpu);
  const Packet image = RunAll("ToImage", "", {{"IMAGE", buffer}}, {"IMAGE"})[0];
  EXPECT_TRUE(image.Get<Image>() == picture.Get<Image>());
  const auto back = RunAll("FromImage", "", {{"IMAGE", image}}, {"IMAGE_CPU", "SOURCE_ON_GPU"});
  EXPECT_FALSE(back[0].Get<ImageFrame>().ToImage()->UsesGpu());
  EXPECT_EQ(back[1].Get<bool>(), has_gpu);
  EXPECT_EQ(
      Distance(MatOf(RunAll("GpuBufferToImageFrame", "", {{"", buffer}}, {""})[0]), MatOf(picture)),
      0);
  using Size = std::pair<int, int>;
  EXPECT_EQ(RunAll("ImageProperties", "", {{"IMAGE_GPU", buffer}}, {"SIZE"})[0].Get<Size>(),
            Size(5, 3));
}

TEST_P(ImageTest, SegmentationSmoothingLeansOnThePastOnlyWhereItIsUnsure) {
  const auto smooth = [&](const cv::Mat& mask, const Packet& previous) {
    return MatOf(RunAll("SegmentationSmoothing", "combine_with_previous_ratio: 0.5",
                        {{"MASK", AtHome(mask)}, {"MASK_PREVIOUS", previous}},
                        {"MASK_SMOOTHED"})[0]);
  };
  const cv::Mat mask = cv::repeat(cv::Mat(cv::Matx14f(0, 0.25, 0.5, 1)), 2, 5);
  const cv::Mat expected = cv::repeat(cv::Mat(cv::Matx14f(0, 0.48018, 0.725, 1)), 2, 5);
  EXPECT_LE(Distance(smooth(mask, PicturePacket({2, 20, CV_32F, cv::Scalar(0.95)})), expected),
            1e-4);
  EXPECT_EQ(Distance(smooth(mask, Packet()), mask), 0);
  EXPECT_LE(Distance(smooth(mask, PicturePacket({3, 3, CV_32F, cv::Scalar(0.95)})), expected),
            1e-4);
  EXPECT_THAT(
      ErrorOf("SegmentationSmoothing", "",
              {{"MASK", AtHome(mask)}, {"MASK_PREVIOUS", PicturePacket(Noise(20, 2, CV_8U))}},
              "MASK_SMOOTHED"),
      HasSubstr("one channel of float32"));
}

TEST_P(ImageTest, DequantizationUsesEachTensorsOwnParameters) {
  const auto quantized = [&](int type, QuantizationParameters terms) {
    Tensor tensor = AtHome(cv::Mat(1, 2, type, cv::Scalar(-100, 0, 1))).Get<Image>().tensor();
    tensor.SetQuantizationParameters(terms);
    return tensor;
  };
  const auto list = [](const std::vector<Tensor>& tensors) {
    return Inputs{{"TENSORS", MakePacket<std::vector<Tensor>>(tensors)}};
  };
  const auto floats =
      RunAll("TensorsDequantization", "",
             list({quantized(CV_8UC3, {0.5f, 128}), quantized(CV_8SC3, {2, -1})}), {"TENSORS"})[0]
          .Get<std::vector<Tensor>>();
  EXPECT_EQ(Distance(MatOf(floats[0]), cv::Mat(1, 2, CV_32FC3, cv::Scalar(-64, -64, -63.5))), 0);
  EXPECT_EQ(Distance(MatOf(floats[1]), cv::Mat(1, 2, CV_32FC3, cv::Scalar(-198, 2, 4))), 0);
  EXPECT_THAT(ErrorOf("TensorsDequantization", "", list(floats), "TENSORS"),
              testing::HasSubstr("must be uint8, int8 or bool, not float32"));
  EXPECT_THAT(ErrorOf("TensorsDequantization", "", list({}), "TENSORS"),
              testing::HasSubstr("TENSORS is empty"));
}

}  // namespace
}  // namespace weft
