// Finding a subject that the picture's side cuts in half, by joining it to its mirror image.

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/detection.pb.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/region/relative_box.h"
#include "weft/calculators/tensor/raster/runner.h"

namespace weft::internal {
namespace {

class MirrorSidesCalculator : public Node {
 public:
  static constexpr Input<image::AnyPicture> kPicture{
      "IMAGE", "The picture, which is worked on where it is: on the host or on a GPU."};
  static constexpr Input<std::vector<NormalizedRect>> kRegions{
      "NORM_RECTS", "Upright regions, in fractions of the picture."};
  static constexpr Output<Image> kWidened{"IMAGE", "The widened picture."};
  static constexpr Output<std::vector<NormalizedRect>> kMovedRegions{
      "NORM_RECTS", "The same regions, in fractions of the widened picture."};
  static constexpr Output<Matrix> kMatrix{
      "MATRIX",
      "The map from fractions of the widened picture to those of the picture, for "
      "DetectionProjectionCalculator."};
  WEFT_NODE_CONTRACT(
      Summary("Widens a picture by mirroring it at its left and right sides. Each side grows by "
              "half the picture's height, or by less if the picture is narrower than that."),
      kPicture, kRegions, kWidened, kMovedRegions, kMatrix, RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return image::UseOnePictureInput(cc, {"IMAGE"});
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(const Image picture,
                          image::PictureIn(cc, {"IMAGE"}, image::Takes::kGrayOrRgb));
    if (!picture || kRegions(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const Image widened, Widen(picture));
    const float growth = static_cast<float>(widened.width()) / static_cast<float>(picture.width());
    const Vec2 scale = {growth, 1}, corner = {(1 - growth) / 2, 0};
    std::vector<NormalizedRect> regions = *kRegions(cc);
    for (NormalizedRect& region : regions) {
      Place(region, (Vec2::CenterOf(region) - corner) / scale, Vec2::SizeOf(region) / scale);
    }
    kWidened(cc).Send(widened);
    kMovedRegions(cc).Send(std::move(regions));
    kMatrix(cc).Send(AffineMatrix({growth, 0}, {0, 1}, corner, 1));
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Image> Widen(const Image& picture) {
    const int margin = std::min(
        {picture.height() / 2, picture.width() - 1, (Image::kMaxSide - picture.width()) / 2});
    if (!padder_ || margin != margin_) {
      const raster::Pad pad = {{0, margin, 0, 0, margin, 0}, raster::Pad::Mode::kReflect};
      padder_.emplace(std::vector<raster::Op>{pad});
      margin_ = margin;
    }
    const Tensor& pixels = picture.tensor();
    WEFT_ASSIGN_OR_RETURN(const Tensor widened, padder_->RunLike({&pixels, 1}, pixels.home()));
    return Image::FromTensor(widened);
  }

  std::optional<raster::Runner> padder_;
  int margin_ = 0;
};
WEFT_REGISTER_CALCULATOR(MirrorSidesCalculator);

class DetectionsOnSidesCalculator : public Node {
 public:
  using Detections = std::vector<mediapipe::Detection>;

  static constexpr Input<Detections> kIn{"DETECTIONS", "Detections with relative boxes."};
  static constexpr Output<Detections> kOut{"DETECTIONS", "Those that are kept, in the same order."};
  WEFT_NODE_CONTRACT(
      Summary("Keeps the detections that have the picture's left or right side in the middle half "
              "of their box. After MirrorSidesCalculator, the others are whole subjects or their "
              "mirror images."),
      kIn, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    Detections kept;
    for (const mediapipe::Detection& detection : *kIn(cc)) {
      WEFT_RETURN_IF_ERROR(NeedRelativeBox(detection.location_data()));
      const Box box = RelativeBoxOf(detection.location_data());
      const float to_side = std::min(std::abs(box.center().x), std::abs(box.center().x - 1));
      if (to_side <= box.size().x / 4) kept.push_back(detection);
    }
    kOut(cc).Send(std::move(kept));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(DetectionsOnSidesCalculator);

}  // namespace
}  // namespace weft::internal
