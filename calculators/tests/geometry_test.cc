// Where the calculators that move pixels take them from.

#include <array>

#include "absl/strings/str_cat.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "opencv2/imgproc.hpp"
#include "weft/calculators/common/ports.h"
#include "weft/calculators/tests/image_fixture.h"

namespace weft {
namespace {

using internal::Matrix;
using internal::Padding;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

Packet NormRect(float x, float y, float width, float height, float rotation = 0) {
  mediapipe::NormalizedRect rect;
  rect.set_x_center(x);
  rect.set_y_center(y);
  rect.set_width(width);
  rect.set_height(height);
  rect.set_rotation(rotation);
  return MakePacket<mediapipe::NormalizedRect>(rect);
}

cv::Mat Resized(const cv::Mat& picture, cv::Size size, int interpolation) {
  cv::Mat resized;
  cv::resize(picture, resized, size, 0, 0, interpolation);
  return resized;
}

constexpr char kBytes[] = " output_tensor_uint_range { min: 0 max: 255 }";

TEST_P(ImageTest, ImageToTensorSamplesAsOpenCvDoesWhereItsMatrixSays) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4}) {
    for (const bool zero : {true, false}) {
      const cv::Mat picture = Noise(67, 45, type);
      const auto out = RunAll("ImageToTensor",
                              absl::StrCat("output_tensor_width: 37 output_tensor_height: 29",
                                           kBytes, zero ? " border_mode: BORDER_ZERO" : ""),
                              {{"IMAGE_GPU", PicturePacket(picture)},
                               {"NORM_RECT", NormRect(0.7f, 0.6f, 0.9f, 1.1f, 0.4f)}},
                              {"TENSOR", "MATRIX"});
      const auto& m = out[1].Get<Matrix>();
      const cv::Matx33d map(m[0] * 67 / 37, m[1] * 67 / 29, m[3] * 67, m[4] * 45 / 37,
                            m[5] * 45 / 29, m[7] * 45, 0, 0, 1);
      cv::Mat expected;
      cv::warpPerspective(picture, expected, map, {37, 29}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                          zero ? cv::BORDER_CONSTANT : cv::BORDER_REPLICATE);
      if (type == CV_8UC4) cv::cvtColor(expected, expected, cv::COLOR_RGBA2RGB);
      // A position on a tie may round to the next 32nd.
      EXPECT_LE(cv::countNonZero(cv::Mat(MatOf(out[0]) != expected).reshape(1)), 9);
      EXPECT_LE(Distance(MatOf(out[0]), expected), 8);
    }
  }
  EXPECT_EQ(Dispatches(), GetParam() == GpuApi::kNone ? 0 : 6);
}

TEST_P(ImageTest, ImageToTensorRoundsAsOpenCvDoesFromTheRegionsCorners) {
  const cv::Mat picture = Noise(1999, 301, CV_8UC3);
  const std::vector<cv::Point2f> square = {{0, 128}, {0, 0}, {128, 0}, {128, 128}};
  // Upright, every other position is a tie.
  for (const float angle : {0.0f, 0.3f, -2.0f}) {
    const auto out = RunAll(
        "ImageToTensor", R"(output_tensor_width: 128 output_tensor_height: 128
        output_tensor_float_range { min: -1 max: 1 })",
        {{"IMAGE_GPU", PicturePacket(picture)}, {"NORM_RECT", NormRect(0.5f, 0.25f, 1, 1, angle)}},
        {"TENSOR"});
    cv::Mat corners, bytes, expected;
    cv::boxPoints({{999.5f, 75.25f}, {1999, 301}, static_cast<float>(angle * 180 / CV_PI)},
                  corners);
    cv::warpPerspective(picture, bytes, cv::getPerspectiveTransform(corners, square), {128, 128},
                        cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    bytes.convertTo(expected, CV_64F, 2.0f / 255, -1);
    expected.convertTo(expected, CV_32F);
    // A GPU may round a tie to the other 32nd, which is up to 8 levels on each axis.
    const bool may_differ = angle == 0 && GetParam() != GpuApi::kNone;
    EXPECT_LE(Distance(MatOf(out[0]), expected), may_differ ? 16 * 2.0 / 255 : 0) << angle;
  }
}

TEST_P(ImageTest, ImageToTensorKeepsToTheMatrixWhereTheCornersAreTooRough) {
  const Packet picture = PicturePacket(Noise(64, 64, CV_8UC1));
  const auto at = [&](float angle) {
    return MatOf(RunAll("ImageToTensor", kBytes,
                        {{"IMAGE_GPU", picture}, {"NORM_RECT", NormRect(0.5f, 0.5f, 1, 1, angle)}},
                        {"TENSOR"})[0]);
  };
  // In degrees, a float cannot hold the first angle.
  EXPECT_LE(Distance(at(1e6f), at(static_cast<float>(std::fmod(1e6, 2 * CV_PI)))), 8);
}

TEST_P(ImageTest, WarpAffineSamplesBytesAndFloatsAsOpenCvDoes) {
  const std::pair<const char*, int> filters[] = {{"INTER_NEAREST", cv::INTER_NEAREST},
                                                 {"INTER_LINEAR", cv::INTER_LINEAR},
                                                 {"INTER_CUBIC", cv::INTER_CUBIC}};
  // It enlarges, turns and reaches past every edge, and no position is near a tie.
  const cv::Matx23d map(7.0 / 32, -1.0 / 32, -2 - 1.0 / 128, 1.0 / 32, 9.0 / 32, -5 - 1.0 / 128);
  const auto term = [&](int row, int column) {
    return static_cast<float>(map(row, column) * std::array{256, 128, 1}[column] /
                              (row == 0 ? 32 : 16));
  };
  const Matrix matrix = {term(0, 0), term(0, 1), 0, term(0, 2),
                         term(1, 0), term(1, 1), 0, term(1, 2)};
  for (const int type : {CV_32FC1, CV_32FC3, CV_8UC1, CV_8UC4}) {
    const cv::Mat picture = Noise(32, 16, type);
    for (const auto& [name, filter] : filters) {
      for (const bool zero : {true, false}) {
        const auto out =
            RunAll("WarpAffine",
                   absl::StrCat("interpolation: ", name, zero ? " border_mode: BORDER_ZERO" : ""),
                   {{"IMAGE", AtHome(picture)},
                    {"MATRIX", MakePacket<Matrix>(matrix)},
                    {"OUTPUT_SIZE", MakePacket<std::pair<int, int>>(256, 128)}},
                   {"IMAGE"});
        cv::Mat expected;
        cv::warpAffine(picture, expected, map, {256, 128}, filter | cv::WARP_INVERSE_MAP,
                       zero ? cv::BORDER_CONSTANT : cv::BORDER_REPLICATE);
        const double tolerance = picture.depth() == CV_32F ? 1e-5 : filter == cv::INTER_CUBIC;
        EXPECT_LE(Distance(MatOf(out[0]), expected), tolerance)
            << name << " " << type << " " << zero;
      }
    }
  }
  EXPECT_EQ(Dispatches(), GetParam() == GpuApi::kNone ? 0 : 24);
}

TEST_P(ImageTest, ImageToTensorGrowsTheRegionToKeepItsShape) {
  const cv::Mat white(10, 20, CV_8UC3, cv::Scalar::all(255));
  const auto out = RunAll(
      "ImageToTensor", R"(output_tensor_width: 4 output_tensor_height: 4 keep_aspect_ratio: true
      border_mode: BORDER_ZERO output_tensor_float_range { min: -1 max: 1 })",
      {{"IMAGE_GPU", PicturePacket(white)}}, {"TENSORS", "MATRIX", "LETTERBOX_PADDING"});
  const Tensor& tensor = out[0].Get<std::vector<Tensor>>().at(0);
  EXPECT_EQ(tensor.shape(), Shape({1, 4, 4, 3}));
  cv::Mat expected(4, 4, CV_32FC3, cv::Scalar::all(-1));
  expected.rowRange(1, 3) = cv::Scalar::all(1);
  EXPECT_LE(Distance(MatOf(tensor), expected), 1e-6);
  EXPECT_THAT(out[1].Get<Matrix>(), Pointwise(FloatNear(1e-6), Matrix{1, 0, 0, 0, 0, 2, 0, -0.5, 0,
                                                                      0, 1, 0, 0, 0, 0, 1}));
  EXPECT_THAT(out[2].Get<Padding>(), ElementsAre(0, 0.25, 0, 0.25));
}

TEST_P(ImageTest, ImageToTensorTakesPicturesOfEveryKindAndSize) {
  const auto tensor_of = [&](const cv::Mat& picture, const char* range = kBytes) {
    return MatOf(
        RunAll("ImageToTensor", range, {{"IMAGE_GPU", PicturePacket(picture)}}, {"TENSOR"})[0]);
  };
  for (const cv::Mat& picture :
       {Noise(1, 1, CV_8UC1), Noise(1, 1, CV_8UC3), Noise(3, 1, CV_8UC1), Noise(1, 9, CV_8UC3)}) {
    EXPECT_EQ(Distance(tensor_of(picture), picture), 0);
  }
  const cv::Mat rgb = Noise(35, 3, CV_8UC3), gray_alpha = Noise(35, 3, CV_8UC2);
  cv::Mat deep, gray, shifted;
  rgb.convertTo(deep, CV_16U, 257);
  EXPECT_EQ(Distance(tensor_of(deep), rgb), 0);
  cv::extractChannel(gray_alpha, gray, 0);
  cv::cvtColor(gray, gray, cv::COLOR_GRAY2RGB);
  EXPECT_EQ(Distance(tensor_of(gray_alpha), gray), 0);
  rgb.convertTo(shifted, CV_8S, 1, -128);
  EXPECT_EQ(Distance(tensor_of(rgb, "output_tensor_int_range { min: -128 max: 127 }"), shifted), 0);
}

TEST_P(ImageTest, ImageToTensorSkipsAMissingRegionAndRefusesABadOne) {
  const Packet picture = PicturePacket(Noise(8, 8, CV_8UC3));
  for (const Packet& none : {Packet(), NormRect(0.5f, 0.5f, 0, 0)}) {
    EXPECT_TRUE(
        RunAll("ImageToTensor", kBytes, {{"IMAGE", picture}, {"NORM_RECT", none}}, {"TENSOR"})[0]
            .IsEmpty());
  }
  const auto error = [&](const char* options, const Packet& rect) {
    return ErrorOf("ImageToTensor", options, {{"IMAGE", picture}, {"NORM_RECT", rect}}, "TENSOR");
  };
  EXPECT_THAT(error(kBytes, NormRect(0.5f, 0.5f, -1, 1)), HasSubstr("cannot be -1 by 1"));
  EXPECT_THAT(error(kBytes, NormRect(NAN, 0.5f, 1, 1)), HasSubstr("not a usable number"));
  EXPECT_THAT(error("output_tensor_float_range { min: 1 max: 1 }", {}),
              HasSubstr("a min below its max"));
  EXPECT_THAT(error("keep_aspect_ratio: true", {}), HasSubstr("needs output_tensor_float_range"));
}

TEST_P(ImageTest, ImageTransformationScalesAsOpenCvDoes) {
  for (const int type : {CV_8UC3, CV_16UC1, CV_32FC1}) {
    const cv::Mat picture = Noise(83, 61, type);
    for (const cv::Size size : {cv::Size(200, 135), {31, 17}, {40, 90}, {90, 40}, {3, 2}}) {
      const std::string options =
          absl::StrCat("output_width: ", size.width, " output_height: ", size.height);
      const int filter = size.width < 83 && size.height < 61 ? cv::INTER_AREA : cv::INTER_LINEAR;
      EXPECT_LE(
          Distance(Filter("ImageTransformation", options, picture), Resized(picture, size, filter)),
          type == CV_32FC1 ? 1e-4 : 1)
          << options;
      EXPECT_EQ(
          Distance(Filter("ImageTransformation", options + " interpolation_mode: NEAREST", picture),
                   Resized(picture, size, cv::INTER_NEAREST)),
          0)
          << options;
    }
  }
}

TEST_P(ImageTest, ImageTransformationTurnsAnticlockwiseAndThenFlips) {
  const cv::Mat picture = Noise(7, 5, CV_8UC3);
  cv::Mat turned = picture.clone(), flipped;
  for (const int degrees : {0, 90, 180, 270}) {
    EXPECT_EQ(Distance(Filter("ImageTransformation",
                              absl::StrCat("rotation_mode: ROTATION_", degrees), picture),
                       turned),
              0);
    cv::flip(turned, flipped, 1);
    EXPECT_EQ(
        Distance(Filter("ImageTransformation", "flip_horizontally: true rotation_mode: ROTATION_90",
                        picture, {{"ROTATION_DEGREES", MakePacket<int>(degrees)}}),
                 flipped),
        0);
    cv::rotate(turned.clone(), turned, cv::ROTATE_90_COUNTERCLOCKWISE);
  }
}

TEST_P(ImageTest, ImageTransformationTurnsByAnyMultipleOf90Degrees) {
  const cv::Mat picture = Noise(7, 5, CV_8UC3);
  const auto turned = [&](int degrees) {
    return Filter("ImageTransformation", "", picture,
                  {{"ROTATION_DEGREES", MakePacket<int>(degrees)}});
  };
  for (const auto& [degrees, same] : {std::pair{-90, 270}, {450, 90}, {-180, 180}, {-720, 0}}) {
    EXPECT_EQ(Distance(turned(degrees), turned(same)), 0) << degrees;
  }
  const Inputs askew = {{"IMAGE", PicturePacket(picture)},
                        {"ROTATION_DEGREES", MakePacket<int>(45)}};
  EXPECT_THAT(ErrorOf("ImageTransformation", "", askew, "IMAGE"),
              HasSubstr("ROTATION_DEGREES must be a multiple of 90, not 45"));
}

TEST_P(ImageTest, ImageTransformationFitsWithPadding) {
  const cv::Mat picture = Noise(8, 4, CV_8UC3);
  const std::string frame = "output_width: 8 output_height: 7 ";
  const auto out =
      RunAll("ImageTransformation", frame + "scale_mode: FIT padding_color { red: 9 blue: 7 }",
             {{"IMAGE_GPU", PicturePacket(picture)}}, {"IMAGE_GPU", "LETTERBOX_PADDING"});
  cv::Mat padded;
  cv::copyMakeBorder(picture, padded, 1, 2, 0, 0, cv::BORDER_CONSTANT, {9, 0, 7});
  EXPECT_EQ(Distance(MatOf(out[0]), padded), 0);
  EXPECT_THAT(out[1].Get<Padding>(), Pointwise(FloatNear(1e-6), Padding{0, 1.5 / 7, 0, 1.5 / 7}));
  cv::copyMakeBorder(picture, padded, 1, 2, 0, 0, cv::BORDER_REPLICATE);
  EXPECT_EQ(Distance(Filter("ImageTransformation",
                            frame + "scale_mode: FIT constant_padding: false", picture),
                     padded),
            0);
  EXPECT_EQ(Distance(Filter("ImageTransformation", frame + "scale_mode: FILL_AND_CROP", picture),
                     picture),
            0);
}

TEST_P(ImageTest, ImageCroppingTakesWholePixels) {
  const cv::Mat picture = Noise(40, 30, CV_8UC4);
  const auto crop = [&](const char* options, const Packet& rect) {
    return Filter("ImageCropping", options, picture, {{"NORM_RECT", rect}});
  };
  EXPECT_EQ(Distance(Filter("ImageCropping", "width: 10 height: 7", picture),
                     picture(cv::Rect(15, 12, 10, 7))),
            0);
  EXPECT_EQ(Distance(crop("", NormRect(0, 0, 0, 0)), picture), 0);
  cv::Mat expected;
  cv::copyMakeBorder(picture(cv::Rect(0, 0, 10, 3)), expected, 3, 0, 10, 0,
                     cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
  EXPECT_EQ(Distance(crop("", NormRect(0, 0, 0.5f, 0.2f)), expected), 0);
  cv::rotate(picture(cv::Rect(17, 5, 6, 20)), expected, cv::ROTATE_90_COUNTERCLOCKWISE);
  EXPECT_EQ(Distance(crop("", NormRect(0.5f, 0.5f, 0.5f, 0.2f, CV_PI / 2)), expected), 0);
  EXPECT_EQ(crop("output_max_width: 10", NormRect(0.5f, 0.5f, 1, 1)).size(), cv::Size(10, 7));

  const Inputs input = {{"IMAGE", PicturePacket(picture)}};
  EXPECT_THAT(ErrorOf("ImageCropping", "width: 3", input, "IMAGE"),
              HasSubstr("exactly one source"));
  EXPECT_THAT(ErrorOf("ImageCropping", "width: 3 height: 99999", input, "IMAGE"),
              HasSubstr("at most 32768"));
  EXPECT_THAT(ErrorOf("ImageCropping", "width: 3 height: 3", input, "IMAGE_GPU"),
              HasSubstr("by the tag that it comes in by"));
}

TEST_P(ImageTest, SceneCutDownloadsOnlySamplesAndOnlyWhatTheHostLacks) {
  Harness node(
      "calculator: 'SceneCutCalculator' input_stream: 'IMAGE:in' output_stream: 'IS_CUT:out'");
  const cv::Mat one = Resized(Noise(6, 5, CV_8UC3), {200, 100}, cv::INTER_LINEAR);
  const cv::Mat other = Resized(Noise(7, 5, CV_8UC3), {200, 100}, cv::INTER_LINEAR);
  for (int time = 0; const cv::Mat& scene : {one, other}) {
    const Packet uploaded = AtHome(scene);
    WEFT_ASSERT_OK(node.Send("IMAGE", uploaded.At(Timestamp(time++))));
    Tensor only_there = uploaded.Get<Image>().tensor();
    WEFT_ASSERT_OK(only_there.Update<PlacementView>(only_there.home()));
    WEFT_ASSERT_OK(node.Send("IMAGE", MakePacket<Tensor>(only_there).At(Timestamp(time++))));
  }
  WEFT_ASSERT_OK(node.Finish());
  std::vector<bool> cuts;
  for (const Packet& packet : node.Take("IS_CUT")) cuts.push_back(packet.Get<bool>());
  EXPECT_THAT(cuts, ElementsAre(true, false, true, false));
  int64_t downloaded = 0;
  for (const GpuStats::Transfer& route : gpu_->Stats().transfers) {
    if (route.to == "HOST") downloaded += route.bytes;
  }
  EXPECT_EQ(downloaded, GetParam() == GpuApi::kNone ? 0 : 2 * 48 * 48 * 3);
}

// These options tell MediaPipe which way up a texture is, so that its results come out upright.
TEST_P(ImageTest, ResultsAreUprightWhateverTheGpuOrigin) {
  const cv::Mat picture = Noise(8, 6, CV_8UC3), mask = Noise(8, 6, CV_32F);
  const Matrix top_half = {1, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  for (const char* mode : {"DEFAULT", "CONVENTIONAL", "TOP_LEFT"}) {
    SCOPED_TRACE(mode);
    const std::string origin = absl::StrCat("gpu_origin: ", mode);
    const Packet tensor =
        RunAll("ImageToTensor", origin + " output_tensor_uint_range { min: 0 max: 255 }",
               {{"IMAGE_GPU", PicturePacket(picture)}}, {"TENSOR"})[0];
    EXPECT_EQ(Distance(MatOf(*tensor.Get<Tensor>().Reshape({6, 8, 3})), picture), 0);

    const Packet scores = MakePacket<Tensor>(AtHome(mask).Get<Image>().tensor());
    EXPECT_EQ(
        Distance(MatOf(RunAll("TensorsToSegmentation", origin, {{"TENSOR", scores}}, {"MASK"})[0]),
                 mask),
        0);

    const Inputs inputs = {{"IMAGE", AtHome(picture)},
                           {"MATRIX", MakePacket<Matrix>(top_half)},
                           {"OUTPUT_SIZE", MakePacket<internal::ImageSize>(8, 3)}};
    EXPECT_EQ(
        Distance(MatOf(RunAll("WarpAffine", origin, inputs, {"IMAGE"})[0]), picture.rowRange(0, 3)),
        0);
  }
}

}  // namespace
}  // namespace weft
