// Calculators for the iris model's landmarks. Left and right are the picture's.

#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "mediapipe/framework/formats/image_file_properties.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/graphs/iris_tracking/calculators/iris_to_depth_calculator.pb.h"
#include "mediapipe/graphs/iris_tracking/calculators/iris_to_render_data_calculator.pb.h"
#include "mediapipe/util/render_data.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/common/ports.h"
#include "weft/formats/shapes/geometry.h"

namespace weft::internal {
namespace {

using mediapipe::NormalizedLandmarkList;
using IrisIndices = mediapipe::IrisToDepthCalculatorOptions;

constexpr int kIrisLandmarks = 10;

constexpr Input<NormalizedLandmarkList> kIrises{
    "IRIS",
    "Five landmarks of the left iris and then five of the right, in fractions of the picture. Any "
    "other number is an error."};
constexpr Input<ImageSize> kSize{
    "IMAGE_SIZE", "The picture's width and height, in pixels. IRIS without it is an error."};

absl::Status NeedLength(InputAccess<NormalizedLandmarkList> port, const char* tag, int length) {
  if (port->landmark_size() == length) return absl::OkStatus();
  return InvalidArgument() << tag << " must have " << length << " landmarks, not "
                           << port->landmark_size();
}

// In fractions of the picture.
struct Iris {
  // In pixels.
  float Diameter(Vec2 picture) const {
    return (((top - bottom) * picture).length() + ((left - right) * picture).length()) / 2;
  }

  Vec2 center, top, bottom, left, right;
};

// The left one, and then the right.
absl::StatusOr<std::array<Iris, 2>> IrisesIn(CalculatorContext* cc, const IrisIndices& indices) {
  WEFT_RETURN_IF_ERROR(NeedLength(kIrises(cc), kIrises.Tag(), kIrisLandmarks));
  const auto at = [cc](int index) { return Vec2::Of(kIrises(cc)->landmark(index)); };
  return std::array{Iris{at(indices.left_iris_center_index()), at(indices.left_iris_top_index()),
                         at(indices.left_iris_bottom_index()), at(indices.left_iris_left_index()),
                         at(indices.left_iris_right_index())},
                    Iris{at(indices.right_iris_center_index()), at(indices.right_iris_top_index()),
                         at(indices.right_iris_bottom_index()), at(indices.right_iris_left_index()),
                         at(indices.right_iris_right_index())}};
}

class IrisToDepthCalculator : public Node {
 public:
  static constexpr SideInput<float>::Optional kFocalLength{
      "FOCAL_LENGTH", "The camera's focal length, in pixels. It excludes IMAGE_FILE_PROPERTIES."};
  static constexpr SideInput<mediapipe::ImageFileProperties>::Optional kProperties{
      "IMAGE_FILE_PROPERTIES",
      "Gives the focal length, from ImageFilePropertiesCalculator. It excludes FOCAL_LENGTH."};
  static constexpr Output<float>::Optional kLeft{"LEFT_IRIS_DEPTH_MM",
                                                 "The distance to the left iris, in millimetres."};
  static constexpr Output<float>::Optional kRight{
      "RIGHT_IRIS_DEPTH_MM", "The distance to the right iris, in millimetres."};
  WEFT_NODE_CONTRACT(
      Summary("Estimates how far each eye is from the camera, by taking its iris to be 11.8 mm "
              "wide. Each output is a running average, in which the latest frame has a weight of "
              "0.1. It sends nothing unless it is given a positive focal length."),
      kIrises, kSize, kFocalLength, kProperties, kLeft, kRight, ReadsOptions<IrisIndices>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (kFocalLength(cc).IsConnected() && kProperties(cc).IsConnected()) {
      return InvalidArgument() << "it takes FOCAL_LENGTH or IMAGE_FILE_PROPERTIES, but not both";
    }
    constexpr Limit kIndex = {0, kIrisLandmarks - 1, "from 0 to 9"};
    return CheckLimits(
        cc->Options<IrisIndices>(),
        {{kIndex,
          {"left_iris_center_index", "left_iris_top_index", "left_iris_bottom_index",
           "left_iris_left_index", "left_iris_right_index", "right_iris_center_index",
           "right_iris_top_index", "right_iris_bottom_index", "right_iris_left_index",
           "right_iris_right_index"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIrises(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const auto irises, IrisesIn(cc, cc->Options<IrisIndices>()));
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    const float focal_length = kProperties(cc).IsEmpty() ? kFocalLength(cc).GetOr(0)
                                                         : kProperties(cc)->focal_length_pixels();
    if (!(focal_length > 0)) return absl::OkStatus();
    kLeft(cc).Send(Blend(left_, Distance(irises[0], Vec2::Sides(size), focal_length)));
    kRight(cc).Send(Blend(right_, Distance(irises[1], Vec2::Sides(size), focal_length)));
    return absl::OkStatus();
  }

 private:
  static float Distance(const Iris& iris, Vec2 picture, float focal_length) {
    constexpr float kIrisMillimetres = 11.8f;
    const float off_axis = (iris.center * picture - picture / 2).length();
    return kIrisMillimetres * std::hypot(focal_length, off_axis) / iris.Diameter(picture);
  }

  // An iris of no size is infinitely far away, and the average starts again after it.
  static float Blend(float& average, float latest) {
    constexpr float kWeight = 0.1f;
    average = std::isfinite(average) ? (1 - kWeight) * average + kWeight * latest : latest;
    return average;
  }

  float left_ = INFINITY;
  float right_ = INFINITY;
};
WEFT_REGISTER_CALCULATOR(IrisToDepthCalculator);

class IrisToRenderDataCalculator : public Node {
 public:
  using Options = mediapipe::IrisToRenderDataCalculatorOptions;

  static constexpr Input<float>::Optional kLeft{
      "LEFT_IRIS_DEPTH_MM", "The distance to the left iris, which is written in centimetres."};
  static constexpr Input<float>::Optional kRight{
      "RIGHT_IRIS_DEPTH_MM", "The distance to the right iris, which is written in centimetres."};
  static constexpr Output<mediapipe::RenderData> kOut{
      "RENDER_DATA", "The drawing, for AnnotationOverlayCalculator."};
  WEFT_NODE_CONTRACT(Summary("Turns two irises into circles and dots to draw, and their distances "
                             "into lines of red text. It leaves out a distance that is infinite."),
                     kIrises, kSize, kLeft, kRight, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return CheckLimits(cc->Options<Options>(),
                       {{kNotNegative, {"oval_thickness", "landmark_thickness"}},
                        {kPositive, {"font_height_px"}},
                        {kColorLevel, {"oval_color", "landmark_color"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIrises(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const auto irises, IrisesIn(cc, IrisIndices::default_instance()));
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    const auto& options = cc->Options<Options>();
    mediapipe::RenderData data;
    for (const Iris& iris : irises) {
      AddCircle(options, iris, Vec2::Sides(size), data);
      AddDots(options, iris, data);
    }
    std::vector<std::string> lines;
    for (const auto& [side, port] : {std::pair("Left", kLeft(cc)), {"Right", kRight(cc)}}) {
      if (port.IsEmpty() || !std::isfinite(*port)) continue;
      // The second colon is in MediaPipe's text too.
      lines.push_back(absl::StrFormat("%s : :%.0f cm", side, std::round(*port / 10)));
    }
    AddText(options, lines, size.second, data);
    kOut(cc).Send(std::move(data));
    return absl::OkStatus();
  }

 private:
  static void AddCircle(const Options& options, const Iris& iris, Vec2 picture,
                        mediapipe::RenderData& data) {
    mediapipe::RenderAnnotation& circle = *data.add_render_annotations();
    circle.set_scene_tag("OVAL");
    circle.set_thickness(options.oval_thickness());
    *circle.mutable_color() = options.oval_color();
    const float diameter = iris.Diameter(picture);
    const Box box = Box::About(iris.center, Vec2{diameter, diameter} / picture);
    auto& edges = *circle.mutable_oval()->mutable_rectangle();
    edges.set_normalized(true);
    edges.set_left(box.left);
    edges.set_top(box.top);
    edges.set_right(box.right);
    edges.set_bottom(box.bottom);
  }

  static void AddDots(const Options& options, const Iris& iris, mediapipe::RenderData& data) {
    for (const Vec2 point : {iris.center, iris.top, iris.bottom, iris.left, iris.right}) {
      mediapipe::RenderAnnotation& dot = *data.add_render_annotations();
      dot.set_thickness(options.landmark_thickness());
      *dot.mutable_color() = options.landmark_color();
      dot.mutable_point()->set_normalized(true);
      point.StoreIn(*dot.mutable_point());
    }
  }

  static void AddText(const Options& options, const std::vector<std::string>& lines,
                      int picture_height, mediapipe::RenderData& data) {
    constexpr double kThickness = 5;
    const double pitch = std::ceil(1.5 * options.font_height_px());
    double baseline = options.vertical_offset_px();
    baseline +=
        options.location() == Options::TOP_LEFT ? pitch : picture_height - lines.size() * pitch;
    for (const std::string& words : lines) {
      mediapipe::RenderAnnotation& line = *data.add_render_annotations();
      line.set_thickness(kThickness);
      line.mutable_color()->set_r(255);
      auto& text = *line.mutable_text();
      text.set_display_text(words);
      text.set_font_height(options.font_height_px());
      text.set_font_face(options.font_face());
      text.set_left(options.horizontal_offset_px());
      text.set_baseline(std::exchange(baseline, baseline + pitch));
    }
  }
};
WEFT_REGISTER_CALCULATOR(IrisToRenderDataCalculator);

// For each landmark that the iris model finds around the eyes, its place in the face mesh.
constexpr int kEyesInMesh[] = {
    // The left eye, from its lids outwards.
    33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173, 130, 25, 110, 24,
    23, 22, 26, 112, 243, 247, 30, 29, 27, 28, 56, 190, 226, 31, 228, 229, 230, 231, 232, 233, 244,
    113, 225, 224, 223, 222, 221, 189, 35, 124, 46, 53, 52, 65, 143, 111, 117, 118, 119, 120, 121,
    128, 245, 156, 70, 63, 105, 66, 107, 55, 193,
    // The right eye.
    263, 249, 390, 373, 374, 380, 381, 382, 362, 466, 388, 387, 386, 385, 384, 398, 359, 255, 339,
    254, 253, 252, 256, 341, 463, 467, 260, 259, 257, 258, 286, 414, 446, 261, 448, 449, 450, 451,
    452, 453, 464, 342, 445, 444, 443, 442, 441, 413, 265, 353, 276, 283, 282, 295, 372, 340, 346,
    347, 348, 349, 350, 357, 465, 383, 300, 293, 334, 296, 336, 285, 417};

class UpdateFaceLandmarksCalculator : public Node {
 public:
  static constexpr Input<NormalizedLandmarkList> kFace{
      "FACE_LANDMARKS", "A face mesh of 468 landmarks. Any other number is an error."};
  static constexpr Input<NormalizedLandmarkList> kEyes{
      "NEW_EYE_LANDMARKS",
      "The iris model's 71 landmarks around the left eye, and then its 71 around the right. Any "
      "other number is an error."};
  static constexpr Output<NormalizedLandmarkList> kOut{
      "UPDATED_FACE_LANDMARKS", "The mesh, with the eyes' x, y, z and visibility."};
  WEFT_NODE_CONTRACT(Summary("Replaces the eyes and brows of a face mesh with finer landmarks. It "
                             "sends nothing at a timestamp where either input has no packet."),
                     kFace, kEyes, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kFace(cc).IsEmpty() || kEyes(cc).IsEmpty()) return absl::OkStatus();
    constexpr int kMeshLandmarks = 468;
    WEFT_RETURN_IF_ERROR(NeedLength(kFace(cc), kFace.Tag(), kMeshLandmarks));
    WEFT_RETURN_IF_ERROR(NeedLength(kEyes(cc), kEyes.Tag(), std::size(kEyesInMesh)));
    return SendEdited(kFace(cc), kOut(cc), [cc](NormalizedLandmarkList& face) {
      for (int i = 0; const auto& finer : kEyes(cc)->landmark()) {
        auto& landmark = *face.mutable_landmark(kEyesInMesh[i++]);
        Vec2::Of(finer).StoreIn(landmark);
        landmark.set_z(finer.z());
        landmark.set_visibility(finer.visibility());
      }
      return absl::OkStatus();
    });
  }
};
WEFT_REGISTER_CALCULATOR(UpdateFaceLandmarksCalculator);

}  // namespace
}  // namespace weft::internal
