#include "google/protobuf/text_format.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/util/render_data.pb.h"
#include "opencv2/imgproc.hpp"
#include "weft/calculators/tests/image_fixture.h"
#include "weft/framework/testing/one_line.h"

namespace weft {
namespace {

using mediapipe::RenderData;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

template <typename Message>
Packet Parsed(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return MakePacket<Message>(message);
}

Packet White(const std::string& annotation) {
  return Parsed<RenderData>("render_annotations { color { r: 255 g: 255 b: 255 } " + annotation +
                            " }");
}

cv::Mat Black() { return cv::Mat::zeros(80, 100, CV_8U); }

cv::Mat Gray(const cv::Mat& rgb) {
  cv::Mat gray;
  cv::cvtColor(rgb, gray, cv::COLOR_RGB2GRAY);
  return gray;
}

// Whether each painted pixel of either is within one of the other's.
bool Resembles(const cv::Mat& a, const cv::Mat& b) {
  cv::Mat around_a, around_b;
  cv::dilate(a, around_a, {});
  cv::dilate(b, around_b, {});
  return cv::countNonZero(a) > 0 &&
         cv::countNonZero(a > around_b) + cv::countNonZero(b > around_a) == 0;
}

TEST_P(ImageTest, OverlayDrawsEachShapeWhereOpenCvDoes) {
  const auto check = [&](const std::string& annotation, const auto& draw) {
    cv::Mat expected = Black();
    draw(expected);
    EXPECT_TRUE(Resembles(Gray(Filter("AnnotationOverlay", "", Black(), {{"", White(annotation)}})),
                          expected))
        << annotation;
  };
  const std::string box =
      "rectangle { left: 0.2 top: 0.25 right: 0.8 bottom: 0.75 normalized: true }";
  const cv::Point a(20, 20), b(80, 60), center(50, 40);
  check("thickness: 4 " + box, [&](cv::Mat& m) { cv::rectangle(m, a, b, 255, 4); });
  check("filled_rectangle {" + box + "}",
        [&](cv::Mat& m) { cv::rectangle(m, a, b, 255, cv::FILLED); });
  check("oval {" + box + "}",
        [&](cv::Mat& m) { cv::ellipse(m, center, {30, 20}, 0, 0, 360, 255); });
  check("filled_oval { oval {" + box + "} }",
        [&](cv::Mat& m) { cv::ellipse(m, center, {30, 20}, 0, 0, 360, 255, cv::FILLED); });
  check("filled_rounded_rectangle { rounded_rectangle { corner_radius: 20 " + box + "} }",
        [&](cv::Mat& m) { cv::line(m, {40, 40}, {60, 40}, 255, 40); });
  check("rectangle { left: 30 top: 30 right: 70 bottom: 50 rotation: 1.5708 }",
        [](cv::Mat& m) { cv::rectangle(m, {40, 20}, {60, 60}, 255); });
  check("thickness: 6 point { x: 2 y: 77 }",
        [](cv::Mat& m) { cv::circle(m, {2, 77}, 6, 255, cv::FILLED); });
  check("line { x_start: -50 y_start: 3 x_end: 300 y_end: 90 }",
        [](cv::Mat& m) { cv::line(m, {-50, 3}, {300, 90}, 255); });
  check("thickness: 8 line { x_start: 20 y_start: 60 x_end: 80 y_end: 20 }",
        [](cv::Mat& m) { cv::line(m, {20, 60}, {80, 20}, 255, 8); });
  check("arrow { x_start: 20 y_start: 20 x_end: 80 y_end: 60 }",
        [&](cv::Mat& m) { cv::arrowedLine(m, a, b, 255, 1, 8, 0, 0.283); });
}

TEST_P(ImageTest, OverlayPaintsInOrderOnACopyAndOpaquely) {
  const cv::Mat picture = Noise(50, 21, CV_8UC4);
  const Packet input = PicturePacket(picture);
  const Packet data = Parsed<RenderData>(R"(
      render_annotations { color { r: 1 g: 2 b: 3 } filled_rectangle { rectangle { left: -5 top: 2 right: 30 bottom: 9 } } }
      render_annotations { color { b: 200 } filled_rectangle { rectangle { left: 10 top: 5 right: 99 bottom: 20 } } }
      render_annotations { point { x: nan y: 3 } } render_annotations { point { x: 1e300 y: inf } }
      render_annotations { line { x_end: inf } } render_annotations { rectangle {} }
      render_annotations { text { display_text: "far" left: 1e30 baseline: nan font_height: 1e9 } })");
  cv::Mat expected = picture.clone();
  expected(cv::Rect(0, 2, 31, 8)) = cv::Scalar(1, 2, 3, 255);
  expected(cv::Rect(10, 5, 40, 16)) = cv::Scalar(0, 0, 200, 255);
  EXPECT_EQ(Distance(MatOf(RunAll("AnnotationOverlay", "", {{"IMAGE_GPU", input}, {"", data}},
                                  {"IMAGE_GPU"})[0]),
                     expected),
            0);
  EXPECT_EQ(Distance(MatOf(input), picture), 0);
  EXPECT_EQ(Distance(Filter("AnnotationOverlay", "", picture, {{"", Packet()}}), picture), 0);
}

TEST_P(ImageTest, OverlayFillsAShapeWithItsFillColor) {
  const std::string box = "rectangle { left: 10 top: 10 right: 90 bottom: 70 }";
  for (const std::string& shape : {"filled_rectangle {" + box, "filled_oval { oval {" + box + "}",
                                   "filled_rounded_rectangle { rounded_rectangle {" + box + "}"}) {
    const cv::Mat drawn =
        Filter("AnnotationOverlay", "", Black(), {{"", White(shape + " fill_color { g: 9 } }")}});
    EXPECT_EQ(drawn.at<cv::Vec3b>(40, 50), cv::Vec3b(0, 9, 0)) << shape;
  }
}

TEST_P(ImageTest, OverlayDashesALineOfAnyLength) {
  const auto row = [&](const std::string& ends) {
    const Packet line = White("line { line_type: DASHED y_start: 5 y_end: 5 " + ends + "}");
    const cv::Mat drawn = Gray(Filter("AnnotationOverlay", "", Black(), {{"", line}}));
    std::string text;
    for (int x = 0; x < drawn.cols; ++x) text += drawn.at<uint8_t>(5, x) > 0 ? '#' : '.';
    return text;
  };
  EXPECT_EQ(row("x_start: 2 x_end: 29").substr(0, 40), "..########....########....####..........");
  EXPECT_EQ(row("x_start: 3 x_end: 3").substr(0, 6), "...#..");
  std::string whole;
  while (whole.size() < 100) whole += "########....";
  EXPECT_EQ(row("x_start: -12e12 x_end: 1e300"), whole.substr(0, 100));
}

TEST_P(ImageTest, OverlayWritesTextOnItsBaseline) {
  const auto written = [&](const std::string& text) {
    return Gray(
        Filter("AnnotationOverlay", "", Black(),
               {{"", White("text { font_height: 20 left: 50 baseline: 40 " + text + "}")}}));
  };
  const cv::Rect ink = cv::boundingRect(written("display_text: 'HE'"));
  EXPECT_EQ(ink.y + ink.height, 41);
  EXPECT_NEAR(ink.height, 20, 1);
  EXPECT_NEAR(ink.x, 52, 2);
  const cv::Rect centered = cv::boundingRect(
      written("display_text: 'HE' center_horizontally: true center_vertically: true"));
  EXPECT_NEAR(centered.x + centered.width / 2.0, 50, 2);
  EXPECT_NEAR(centered.y + centered.height / 2.0, 40, 2);
  const cv::Rect plain = cv::boundingRect(written("display_text: 'E'")),
                 accented = cv::boundingRect(written("display_text: 'É'"));
  EXPECT_EQ(accented.width, plain.width);
  EXPECT_GT(accented.height, plain.height);
}

TEST_P(ImageTest, OverlayRefusesTextThatIsNotUtf8) {
  for (const std::string rest : {"\\xe9 noir", "\\xc3"}) {
    const Inputs text = {{"", White("text { display_text: 'caf" + rest + "' }")}};
    EXPECT_THAT(
        ErrorOf("AnnotationOverlay", "canvas_width_px: 9 canvas_height_px: 9", text, "IMAGE"),
        HasSubstr("not UTF-8 after \"caf\""));
  }
}

TEST_P(ImageTest, OverlayWithoutAPictureNeedsACanvas) {
  const Inputs dot = {{"", White("point { x: 9 y: 9 }")}};
  const cv::Mat canvas = MatOf(
      RunAll("AnnotationOverlay", "canvas_width_px: 12 canvas_height_px: 10 canvas_color { g: 7 }",
             dot, {"IMAGE"})[0]);
  EXPECT_EQ(canvas.size(), cv::Size(12, 10));
  EXPECT_EQ(canvas.at<cv::Vec3b>(0, 0), cv::Vec3b(0, 7, 0));
  EXPECT_EQ(canvas.at<cv::Vec3b>(9, 9), cv::Vec3b(255, 255, 255));
  EXPECT_THAT(ErrorOf("AnnotationOverlay", "", dot, "IMAGE"), HasSubstr("needs canvas_width_px"));
}

TEST_P(ImageTest, ADetectionBecomesItsLabelsBoxAndKeypoints) {
  const Packet detection =
      Parsed<mediapipe::Detection>(R"(label_id: [0, 4] score: [0.928, 0.5] detection_id: 7
      location_data { format: RELATIVE_BOUNDING_BOX relative_keypoints { x: 0.5 y: 0.25 }
                      relative_bounding_box { xmin: -0.25 ymin: 0.25 width: 0.75 height: 1 } })");
  const RenderData data = RunAll("DetectionsToRenderData", "render_detection_id: true",
                                 {{"DETECTION", detection}}, {"RENDER_DATA"})[0]
                              .Get<RenderData>();
  std::vector<std::string> tags;
  for (const auto& annotation : data.render_annotations()) tags.push_back(annotation.scene_tag());
  ASSERT_THAT(tags, ElementsAre("LABEL", "LABEL", "FEATURE", "LOCATION", "KEYPOINT"));
  EXPECT_EQ(data.render_annotations(0).text().display_text(), "Id: 7");
  const auto& label = data.render_annotations(1).text();
  EXPECT_EQ(label.display_text(), "0,0.93,4,0.5,");
  EXPECT_DOUBLE_EQ(label.baseline(), 0.45);
  EXPECT_DOUBLE_EQ(label.font_height(), 0.09);
  EXPECT_EQ(internal::OneLine(data.render_annotations(3).rectangle()),
            "left: 0 top: 0.25 right: 0.5 bottom: 1 normalized: true");

  const Inputs none = {{"DETECTIONS", MakePacket<std::vector<mediapipe::Detection>>()}};
  EXPECT_FALSE(RunAll("DetectionsToRenderData", "", none, {"RENDER_DATA"})[0].IsEmpty());
  EXPECT_TRUE(
      RunAll("DetectionsToRenderData", "produce_empty_packet: false", none, {"RENDER_DATA"})[0]
          .IsEmpty());
}

TEST_P(ImageTest, OverlayIsUprightWhateverTheGpuOrigin) {
  const Packet top = White("filled_rectangle { rectangle { left: 0 top: 0 right: 99 bottom: 9 } }");
  for (const char* options :
       {"gpu_uses_top_left_origin: true", "gpu_uses_top_left_origin: false"}) {
    const cv::Mat drawn = Gray(Filter("AnnotationOverlay", options, Black(), {{"", top}}));
    EXPECT_EQ(drawn.at<uint8_t>(5, 50), 255) << options;
    EXPECT_EQ(cv::countNonZero(drawn.rowRange(10, 80)), 0) << options;
  }
}

}  // namespace
}  // namespace weft
