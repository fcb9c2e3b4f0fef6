#include <algorithm>
#include <cmath>
#include <utility>

#include "mediapipe/calculators/image/image_cropping_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/ops/warp.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/image/region.h"

namespace weft::internal::image {
namespace {

using CroppingOptions = mediapipe::ImageCroppingCalculatorOptions;

// The nearest centre that puts both edges between pixels.
double Snap(double center, double length) {
  return std::fmod(length, 2) == 0 ? std::round(center) : std::round(center + 0.5) - 0.5;
}

// Takes the pixel nearest to the centre of each of the result's.
absl::StatusOr<Warp> WarpFor(Region region, const CroppingOptions& options) {
  region.width = std::round(region.width);
  region.height = std::round(region.height);
  if (region.angle == 0) {
    region.center_x = Snap(region.center_x, region.width);
    region.center_y = Snap(region.center_y, region.height);
  }
  double scale = 1;
  if (options.has_output_max_width())
    scale = std::min(scale, options.output_max_width() / region.width);
  if (options.has_output_max_height())
    scale = std::min(scale, options.output_max_height() / region.height);
  constexpr double kRoundingError = 1e-9;
  const double width = region.width * scale + kRoundingError;
  const double height = region.height * scale + kRoundingError;
  if (std::isnan(width + height) || std::max(width, height) >= Image::kMaxSide + 1) {
    return InvalidArgument() << "a crop cannot be " << region.width << "x" << region.height
                             << ": each side must be at most " << Image::kMaxSide;
  }
  Warp warp = {
      .size = {std::max(1, static_cast<int>(width)), std::max(1, static_cast<int>(height))},
      .matrix = region.Matrix(1 / scale, 1 / scale),
      .sampling = Warp::kNearest};
  std::array<double, 6>& m = warp.matrix;
  m[2] += (m[0] + m[1] - 1) / 2;
  m[5] += (m[3] + m[4] - 1) / 2;
  if (options.border_mode() == CroppingOptions::BORDER_ZERO) warp.border.emplace();
  return warp;
}

class ImageCroppingCalculator : public PictureFilter {
 public:
  static constexpr Input<mediapipe::Rect>::Optional kRect{
      "RECT",
      "The region, in pixels. If its width or height is not positive, the region is the whole "
      "picture."};
  static constexpr Input<mediapipe::NormalizedRect>::Optional kNormRect{
      "NORM_RECT",
      "The region, in fractions of the picture's width and height. If its width or height is not "
      "positive, the region is the whole picture."};
  static constexpr Input<int>::Optional kWidth{
      "WIDTH",
      "The region's width in pixels, which must be positive. It needs HEIGHT. The options give the "
      "centre and the angle."};
  static constexpr Input<int>::Optional kHeight{
      "HEIGHT", "The region's height in pixels, which must be positive. It needs WIDTH."};
  WEFT_NODE_CONTRACT(
      Summary("Cuts a region, which may be turned, from a picture. The result is an upright 8-bit "
              "picture of the nearest pixels. The region needs exactly one source: RECT, "
              "NORM_RECT, WIDTH and HEIGHT, the options width and height, or the options "
              "norm_width and norm_height. If any connected input is empty, nothing is sent."),
      kImage, kImageGpu, kRect, kNormRect, kWidth, kHeight, kOut, kOutGpu,
      ReadsOptions<CroppingOptions>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<CroppingOptions>();
    WEFT_RETURN_IF_ERROR(CheckPicturePorts(cc));
    const int sources = kRect(cc).Count() + kNormRect(cc).Count() +
                        (kWidth(cc).IsConnected() && kHeight(cc).IsConnected()) +
                        (options.has_width() && options.has_height()) +
                        (options.has_norm_width() && options.has_norm_height());
    if (sources != 1 || kWidth(cc).Count() != kHeight(cc).Count()) {
      return InvalidArgument() << "the region needs exactly one source: RECT, NORM_RECT, WIDTH and "
                                  "HEIGHT, width and height, or norm_width and norm_height";
    }
    if (options.border_mode() == CroppingOptions::BORDER_UNSPECIFIED) {
      return InvalidArgument() << "border_mode must be BORDER_ZERO or BORDER_REPLICATE";
    }
    WEFT_RETURN_IF_ERROR(CheckBothOrNeither(options, "width", "height"));
    WEFT_RETURN_IF_ERROR(CheckBothOrNeither(options, "norm_width", "norm_height"));
    WEFT_RETURN_IF_ERROR(CheckBothOrNeither(options, "norm_center_x", "norm_center_y"));
    return CheckLimits(options, {{kPositive,
                                  {"width", "height", "norm_width", "norm_height",
                                   "output_max_width", "output_max_height"}},
                                 {kFinite, {"norm_center_x", "norm_center_y", "rotation"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (std::ranges::any_of(cc->Inputs(), &InputStream::IsEmpty)) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const Image picture, Picture(cc, Takes::kBytes));
    Region region = RegionIn(cc, SizeOf(picture));
    if (!region.HasArea()) {
      if (!kRect(cc).IsConnected() && !kNormRect(cc).IsConnected()) {
        return InvalidArgument() << "a crop cannot be " << region.width << "x" << region.height;
      }
      region = Region::Whole(SizeOf(picture));
    }
    WEFT_ASSIGN_OR_RETURN(const Warp warp, WarpFor(region, cc->Options<CroppingOptions>()));
    WEFT_ASSIGN_OR_RETURN(Image crop, warper_.Run(picture, warp));
    return SendPicture(cc, std::move(crop));
  }

 private:
  static Region RegionIn(CalculatorContext* cc, Size picture) {
    if (kNormRect(cc).IsConnected()) return Region::Of(*kNormRect(cc), picture);
    if (const auto rect = kRect(cc); rect.IsConnected()) {
      return {1.0 * rect->x_center(), 1.0 * rect->y_center(), 1.0 * rect->width(),
              1.0 * rect->height(), rect->rotation()};
    }
    const auto& options = cc->Options<CroppingOptions>();
    Region region = Region::Whole(picture);
    region.angle = options.rotation();
    if (options.has_norm_center_x() && options.has_norm_center_y()) {
      region.center_x = options.norm_center_x() * region.width;
      region.center_y = options.norm_center_y() * region.height;
    }
    const bool is_normalized = options.has_norm_width() && options.has_norm_height();
    region.width =
        is_normalized ? options.norm_width() * region.width : kWidth(cc).GetOr(options.width());
    region.height =
        is_normalized ? options.norm_height() * region.height : kHeight(cc).GetOr(options.height());
    return region;
  }

  Warper warper_;
};
WEFT_REGISTER_CALCULATOR(ImageCroppingCalculator);

}  // namespace
}  // namespace weft::internal::image
