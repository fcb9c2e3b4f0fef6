// Calculators that map results from a model's input back to the picture that it was cut from.

#include <vector>

#include "mediapipe/calculators/util/landmark_projection_calculator.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/region/relative_box.h"

namespace weft::internal {
namespace {

using mediapipe::LandmarkList;
using mediapipe::LocationData;
using mediapipe::NormalizedLandmarkList;
using Detections = std::vector<mediapipe::Detection>;

// Each of these three structs maps a point with operator(), and its z with Depth.

struct ByMatrix {
  Vec2 operator()(Vec2 p, float z = 0) const {
    return {m[0] * p.x + m[1] * p.y + m[2] * z + m[3], m[4] * p.x + m[5] * p.y + m[6] * z + m[7]};
  }
  float Depth(float z) const { return z * depth_scale; }
  void MapBox(LocationData& location) const {
    const auto [left, top, right, bottom] = RelativeBoxOf(location);
    Box hull = Box::Nothing();
    for (const Vec2 p : {Vec2{left, top}, {right, top}, {left, bottom}, {right, bottom}}) {
      hull.Include((*this)(p));
    }
    SetRelativeBox(location, hull);
  }

  Matrix m;
  float depth_scale = Vec2{m[0], m[4]}.length();
};

struct OutOfLetterbox {
  explicit OutOfLetterbox(const Padding& padding)
      : corner{padding[0], padding[1]},
        size{1 - (padding[0] + padding[2]), 1 - (padding[1] + padding[3])} {}

  Vec2 operator()(Vec2 p, float /*z*/ = 0) const { return (p - corner) / size; }
  float Depth(float z) const { return z / size.x; }
  void MapBox(LocationData& location) const {
    const auto& box = location.relative_bounding_box();
    SetRelativeBox(location, (*this)({box.xmin(), box.ymin()}), Vec2::SizeOf(box) / size);
  }

  Vec2 corner, size;
};

// Rotates before it scales, which is correct only for a region that is square in pixels.
struct IntoSquare {
  Vec2 operator()(Vec2 p, float /*z*/) const { return turn(p - Vec2{0.5, 0.5}) * size + center; }
  float Depth(float z) const { return z * size.x; }

  Vec2 center, size;
  Turn turn;
};

absl::Status Project(const auto& map, NormalizedLandmarkList& list) {
  for (auto& landmark : *list.mutable_landmark()) {
    map(Vec2::Of(landmark), landmark.z()).StoreIn(landmark);
    landmark.set_z(map.Depth(landmark.z()));
  }
  return absl::OkStatus();
}

absl::Status Project(const auto& map, Detections& detections) {
  for (mediapipe::Detection& detection : detections) {
    LocationData& location = *detection.mutable_location_data();
    WEFT_RETURN_IF_ERROR(NeedRelativeBox(location));
    for (auto& keypoint : *location.mutable_relative_keypoints()) {
      map(Vec2::Of(keypoint)).StoreIn(keypoint);
    }
    map.MapBox(location);
  }
  return absl::OkStatus();
}

// Each input of a tag goes to the output of the same index.
absl::Status ProjectEach(const auto& map, const auto& inputs, const auto& outputs) {
  for (int i = 0; i < inputs.Count(); ++i) {
    WEFT_RETURN_IF_ERROR(
        SendEdited(inputs[i], outputs[i], [&](auto& results) { return Project(map, results); }));
  }
  return absl::OkStatus();
}

class DetectionProjectionCalculator : public Node {
 public:
  static constexpr Input<Detections>::Multiple kIn{
      "DETECTIONS",
      "One or more lists of detections. Each detection needs a RELATIVE_BOUNDING_BOX."};
  static constexpr Input<Matrix>::Optional kMatrix{
      "PROJECTION_MATRIX",
      "A 4 by 4 affine matrix, row by row, such as the MATRIX of ImageToTensorCalculator. Only its "
      "first two rows are used. Connect either this or NORM_RECT."};
  static constexpr Input<NormalizedRect>::Optional kRect{
      "NORM_RECT",
      "In place of a matrix, the region that the detections are in. It needs IMAGE_DIMENSIONS."};
  static constexpr Input<ImageSize>::Optional kSize{
      "IMAGE_DIMENSIONS",
      "The picture's width and height, in pixels. It goes only with NORM_RECT."};
  static constexpr Output<Detections>::Multiple kOut{
      "DETECTIONS",
      "The detections with their boxes and keypoints mapped. There must be one output for each "
      "input."};
  WEFT_NODE_CONTRACT(
      Summary("Maps detections through a matrix, usually from a model's input back to the picture "
              "that it was cut from. Each box becomes the upright box around its four mapped "
              "corners. It sends nothing at a timestamp with no matrix or region."),
      kIn, kMatrix, kRect, kSize, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(NeedOneInput(cc, {kMatrix.Tag(), kRect.Tag()}));
    if (kSize(cc).IsConnected() != kRect(cc).IsConnected()) {
      return InvalidArgument() << "NORM_RECT and IMAGE_DIMENSIONS go together";
    }
    return NeedOutputForEachInput(cc, kIn.Tag());
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (!kMatrix(cc).IsEmpty()) return ProjectEach(ByMatrix{*kMatrix(cc)}, kIn(cc), kOut(cc));
    if (kRect(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    return ProjectEach(ByMatrix{MatrixOf(*kRect(cc), Vec2::Sides(size))}, kIn(cc), kOut(cc));
  }

 private:
  // Unlike MatrixOfRegion, it gives exactly the identity for the whole picture.
  static Matrix MatrixOf(const NormalizedRect& region, Vec2 picture) {
    const Turn turn(region.rotation());
    const Vec2 size = Vec2::SizeOf(region) * picture;
    const Vec2 across = turn({size.x, 0}) / picture, down = turn({0, size.y}) / picture;
    return AffineMatrix(across, down, Vec2::CenterOf(region) - (across + down) / 2, 1);
  }
};
WEFT_REGISTER_CALCULATOR(DetectionProjectionCalculator);

template <typename Results, const char* kTag, const char* kSummary>
class LetterboxRemoval : public Node {
 public:
  static constexpr typename Input<Results>::Multiple kIn{
      kTag, "One or more streams of results, in fractions of the padded picture."};
  static constexpr Input<Padding> kPadding{
      "LETTERBOX_PADDING",
      "The padding at the left, top, right and bottom, in fractions of the padded picture, as "
      "ImageToTensorCalculator gives it. Nothing is sent at a timestamp without it."};
  static constexpr
      typename Output<Results>::Multiple kOut{kTag,
                                              "The results in fractions of the picture without its "
                                              "padding. There must be one output for each input."};
  WEFT_NODE_CONTRACT(Summary(kSummary), kIn, kPadding, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return NeedOutputForEachInput(cc, kTag);
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kPadding(cc).IsEmpty()) return absl::OkStatus();
    const OutOfLetterbox map(*kPadding(cc));
    if (map.size.x > 0 && map.size.y > 0) return ProjectEach(map, kIn(cc), kOut(cc));
    return InvalidArgument() << "LETTERBOX_PADDING leaves no room for a picture";
  }
};

constexpr char kDetectionsTag[] = "DETECTIONS", kLandmarksTag[] = "LANDMARKS";
constexpr char kDetectionsSummary[] =
    "Maps the boxes and keypoints of detections from a letterboxed picture to the picture without "
    "its padding. Each detection needs a RELATIVE_BOUNDING_BOX.";
constexpr char kLandmarksSummary[] =
    "Maps landmarks from a letterboxed picture to the picture without its padding. It scales z as "
    "it scales x.";
using DetectionLetterboxRemovalCalculator =
    LetterboxRemoval<Detections, kDetectionsTag, kDetectionsSummary>;
using LandmarkLetterboxRemovalCalculator =
    LetterboxRemoval<NormalizedLandmarkList, kLandmarksTag, kLandmarksSummary>;
WEFT_REGISTER_CALCULATOR(DetectionLetterboxRemovalCalculator);
WEFT_REGISTER_CALCULATOR(LandmarkLetterboxRemovalCalculator);

class LandmarkProjectionCalculator : public Node {
 public:
  using Options = mediapipe::LandmarkProjectionCalculatorOptions;

  static constexpr Input<NormalizedLandmarkList>::Multiple kIn{
      "NORM_LANDMARKS", "One or more streams of landmarks, in fractions of the region."};
  static constexpr Input<NormalizedRect>::Optional kRect{
      "NORM_RECT",
      "The region, in fractions of the picture. Connect exactly one of NORM_RECT and "
      "PROJECTION_MATRIX."};
  static constexpr Input<ImageSize>::Optional kSize{
      "IMAGE_DIMENSIONS",
      "The picture's width and height, in pixels. It goes only with NORM_RECT. Without it, a "
      "rotated region is mapped correctly only if it is square in pixels."};
  static constexpr Input<Matrix>::Optional kMatrix{
      "PROJECTION_MATRIX",
      "A 4 by 4 affine matrix from the region to the picture, row by row, such as the MATRIX of "
      "ImageToTensorCalculator."};
  static constexpr Output<NormalizedLandmarkList>::Multiple kOut{
      "NORM_LANDMARKS",
      "The landmarks in fractions of the picture. There must be one output for each input."};
  WEFT_NODE_CONTRACT(Summary("Maps landmarks from a region, such as a model's input, back to the "
                             "picture that the region was cut from. It scales z as it scales the "
                             "region's width. It sends nothing at a timestamp where the rectangle, "
                             "the matrix or a connected IMAGE_DIMENSIONS has no packet."),
                     kIn, kRect, kSize, kMatrix, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(NeedOneInput(cc, {"NORM_RECT", "PROJECTION_MATRIX"}));
    if (kSize(cc).IsConnected() && !kRect(cc).IsConnected()) {
      return InvalidArgument() << "IMAGE_DIMENSIONS goes only with NORM_RECT";
    }
    return NeedOutputForEachInput(cc, kIn.Tag());
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (!kMatrix(cc).IsEmpty()) return ProjectEach(ByMatrix{*kMatrix(cc)}, kIn(cc), kOut(cc));
    if (kRect(cc).IsEmpty()) return absl::OkStatus();
    const NormalizedRect& rect = *kRect(cc);
    const Vec2 center = Vec2::CenterOf(rect), size = Vec2::SizeOf(rect);
    const Turn turn(cc->Options<Options>().ignore_rotation() ? 0 : rect.rotation());
    if (!kSize(cc).IsConnected()) {
      return ProjectEach(IntoSquare{center, size, turn}, kIn(cc), kOut(cc));
    }
    if (kSize(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const ImageSize picture, ImageSizeIn(kSize(cc)));
    const Vec2 sides = Vec2::Sides(picture);
    const Matrix matrix = MatrixOfRegion(center * sides, size * sides, turn, sides);
    return ProjectEach(ByMatrix{matrix}, kIn(cc), kOut(cc));
  }
};
WEFT_REGISTER_CALCULATOR(LandmarkProjectionCalculator);

class WorldLandmarkProjectionCalculator : public Node {
 public:
  static constexpr Input<LandmarkList> kIn{"LANDMARKS",
                                           "The world landmarks that a model found in the region."};
  static constexpr Input<NormalizedRect>::Optional kRect{
      "NORM_RECT",
      "The region, of which only the rotation is read. If it is unconnected, the landmarks pass "
      "unchanged. If it is connected but has no packet, nothing is sent."};
  static constexpr Output<LandmarkList> kOut{
      "LANDMARKS", "The landmarks, with x and y rotated about the origin."};
  WEFT_NODE_CONTRACT(
      Summary("Rotates world landmarks from the axes of a region to those of the picture. They are "
              "in metres around the subject, so the region's position and size do not matter."),
      kIn, kRect, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kRect(cc).IsConnected() && kRect(cc).IsEmpty()) return absl::OkStatus();
    const Turn turn(kRect(cc).IsEmpty() ? 0 : kRect(cc)->rotation());
    return SendEdited(kIn(cc), kOut(cc), [&](LandmarkList& list) {
      for (auto& landmark : *list.mutable_landmark()) turn(Vec2::Of(landmark)).StoreIn(landmark);
      return absl::OkStatus();
    });
  }
};
WEFT_REGISTER_CALCULATOR(WorldLandmarkProjectionCalculator);

}  // namespace
}  // namespace weft::internal
