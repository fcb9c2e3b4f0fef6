// The calculators that hide a part of a picture.

#include <cmath>
#include <vector>

#include "mediapipe/framework/formats/rect.pb.h"
#include "opencv2/core.hpp"
#include "opencv2/imgproc.hpp"
#include "weft/calculators/tests/image_fixture.h"

namespace weft {
namespace {

using ::testing::HasSubstr;

// `regions` are in pixels and degrees.
Packet RegionsIn(const cv::Mat& picture, const std::vector<cv::RotatedRect>& regions) {
  std::vector<mediapipe::NormalizedRect> rects;
  for (const cv::RotatedRect& region : regions) {
    mediapipe::NormalizedRect& rect = rects.emplace_back();
    rect.set_x_center(region.center.x / picture.cols);
    rect.set_y_center(region.center.y / picture.rows);
    rect.set_width(region.size.width / picture.cols);
    rect.set_height(region.size.height / picture.rows);
    rect.set_rotation(region.angle * CV_PI / 180);
  }
  return MakePacket<std::vector<mediapipe::NormalizedRect>>(rects);
}

// A mask of the region's oval or rectangle, grown by a factor.
cv::Mat ShapeOf(const cv::Mat& picture, const cv::RotatedRect& region, bool is_oval, float factor) {
  cv::Mat mask = cv::Mat::zeros(picture.size(), CV_8U);
  const double cos = std::cos(region.angle * CV_PI / 180),
               sin = std::sin(region.angle * CV_PI / 180);
  mask.forEach<uint8_t>([&](uint8_t& pixel, const int* at) {
    const double x = at[1] + 0.5 - region.center.x, y = at[0] + 0.5 - region.center.y;
    const double a = (x * cos + y * sin) / region.size.width * 2;
    const double b = (y * cos - x * sin) / region.size.height * 2;
    pixel = (is_oval ? std::hypot(a, b) : std::max(std::abs(a), std::abs(b))) <= factor ? 255 : 0;
  });
  return mask;
}

TEST_P(ImageTest, RegionBlurLeavesNoDetailInsideAndChangesNothingOutside) {
  const cv::RotatedRect region = {{70, 52}, {90, 50}, 30};
  for (const int channels : {1, 3, 4}) {
    const cv::Mat picture = Noise(150, 110, CV_8UC(channels));
    const cv::Mat gray(picture.size(), picture.type(), cv::Scalar::all(128));
    for (const bool is_oval : {false, true}) {
      const cv::Mat out = Filter("RegionBlur", is_oval ? "shape: OVAL" : "", picture,
                                 {{"NORM_RECTS", RegionsIn(picture, {region})}});
      const auto within = [&](float factor) { return ShapeOf(picture, region, is_oval, factor); };
      EXPECT_LE(cv::norm(out, gray, cv::NORM_INF, within(1)), 20);
      EXPECT_EQ(cv::norm(out, picture, cv::NORM_INF, ~within(1.2f)), 0);
      const cv::Mat rim = within(1.12f) & ~within(1.08f);  // It is about half blurred.
      EXPECT_NEAR(cv::norm(out, picture, cv::NORM_INF, rim), 75, 25);
    }
  }
  EXPECT_EQ(Dispatches() > 0, GetParam() != GpuApi::kNone);
}

TEST_P(ImageTest, RegionBlurKeepsTheCoarseColours) {
  cv::Mat picture(100, 100, CV_8UC3);
  picture.forEach<cv::Vec3b>(
      [](cv::Vec3b& pixel, const int* at) { pixel = cv::Vec3b(2 * at[1], 2 * at[0], 77); });
  const auto blur = [&](const char* options) {
    return Filter("RegionBlur", options, picture,
                  {{"NORM_RECTS", RegionsIn(picture, {{{50, 50}, {80, 80}, 0}})}});
  };
  const cv::Rect inner(26, 26, 48, 48), whole(10, 10, 80, 80);
  EXPECT_LE(Distance(blur("cells: 5 feather: 0")(inner), picture(inner)), 1);
  EXPECT_LE(Distance(blur("cells: 1 feather: 0")(whole), cv::Mat(80, 80, CV_8UC3, {99, 99, 77})),
            1);
}

TEST_P(ImageTest, RegionBlurTakesManyRegionsAnywhereAndTheLargerShows) {
  const cv::Mat picture = Noise(200, 120, CV_8UC3);
  const auto blur = [&](const std::vector<cv::RotatedRect>& regions) {
    return Filter("RegionBlur", "", picture, {{"NORM_RECTS", RegionsIn(picture, regions)}});
  };
  const cv::RotatedRect large = {{100, 60}, {100, 100}, 0}, small = {{100, 60}, {10, 10}, 0};
  EXPECT_EQ(Distance(blur({large, small}), blur({large})), 0);
  EXPECT_EQ(Distance(blur({}), picture), 0);
  EXPECT_EQ(Distance(blur({{{-90, 60}, {50, 50}, 0}, {{9, 9}, {0, 0}, 0}}), picture), 0);
  const cv::Mat vast = blur({{{0, 0}, {1e12f, 1e12f}, 0}});
  EXPECT_LE(Distance(vast, cv::Mat(vast.size(), CV_8UC3, cv::mean(vast))), 1);

  // More than one pass takes. The last, at the picture's corner, is the largest.
  std::vector<cv::RotatedRect> crowd(2048, {{190, 110}, {4, 4}, 0});
  crowd.push_back({{10, 10}, {60, 60}, 0});
  const cv::Mat out = blur(crowd);
  const cv::Rect corner(0, 0, 40, 40), speck(188, 108, 4, 4);
  EXPECT_EQ(Distance(out(corner), blur({crowd.back()})(corner)), 0);
  EXPECT_GT(Distance(out(corner), picture(corner)), 100);
  EXPECT_GT(Distance(out(speck), picture(speck)), 20);
}

TEST_P(ImageTest, RegionBlurSendsNoPictureIfItCannotTellWhereToBlur) {
  const cv::Mat picture = Noise(20, 20, CV_8UC3);
  const auto inputs = [&](Packet regions) -> Inputs {
    return {{"IMAGE", PicturePacket(picture)}, {"NORM_RECTS", std::move(regions)}};
  };
  EXPECT_TRUE(RunAll("RegionBlur", "", inputs(Packet()), {"IMAGE"})[0].IsEmpty());
  EXPECT_THAT(
      ErrorOf("RegionBlur", "", inputs(RegionsIn(picture, {{{NAN, 0}, {5, 5}, 0}})), "IMAGE"),
      HasSubstr("cannot blur the region x_center: nan"));
  EXPECT_THAT(ErrorOf("RegionBlur", "cells: 0", inputs(Packet()), "IMAGE"),
              HasSubstr("from 1 to 16"));
}

TEST_P(ImageTest, BackgroundReplaceFillsThePictureAndCropsTheRest) {
  const cv::Mat picture = Noise(40, 20, CV_8UC3);
  cv::Mat mask = cv::Mat::zeros(20, 40, CV_8U);
  mask.colRange(0, 10) = 255;
  for (const cv::Mat& background : {Noise(80, 200, CV_8UC3), Noise(100, 10, CV_8UC3)}) {
    sides_ = {{"BACKGROUND", PicturePacket(background)}};
    cv::Mat expected;
    if (background.cols == 80) {
      cv::resize(background.rowRange(80, 120), expected, {40, 20}, 0, 0, cv::INTER_AREA);
    } else {
      cv::resize(background.colRange(40, 60), expected, {40, 20});
    }
    picture.copyTo(expected, mask);
    EXPECT_LE(Distance(Filter("BackgroundReplace", "", picture, {{"MASK", PicturePacket(mask)}}),
                       expected),
              1);
  }
}

TEST_P(ImageTest, BackgroundReplaceShowsItsColourWhereThereIsNoBackground) {
  const auto replaced = [&](const char* options, int type) {
    const cv::Mat out = Filter("BackgroundReplace", options, Noise(6, 4, type),
                               {{"MASK", PicturePacket(cv::Mat::zeros(1, 1, CV_8U))}});
    return cv::mean(out);
  };
  EXPECT_EQ(replaced("", CV_8UC1), cv::Scalar(255, 255, 255));
  const char* const green = "color { g: 200 }";
  EXPECT_EQ(replaced(green, CV_8UC4), cv::Scalar(0, 200, 0, 255));
  sides_ = {{"BACKGROUND", PicturePacket({3, 3, CV_16UC1, cv::Scalar(257 * 9)})}};
  EXPECT_EQ(replaced(green, CV_8UC3), cv::Scalar(9, 9, 9));
  sides_ = {{"BACKGROUND", PicturePacket({3, 3, CV_8UC2, cv::Scalar(100, 51)})}};
  EXPECT_EQ(replaced(green, CV_8UC4), cv::Scalar(20, 180, 20, 255));
}

}  // namespace
}  // namespace weft
