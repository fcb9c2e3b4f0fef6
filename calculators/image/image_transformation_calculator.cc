#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "mediapipe/calculators/image/image_transformation_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/framing.h"
#include "weft/calculators/image/ops/resize.h"
#include "weft/calculators/image/ops/warp.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/tensor/raster/runner.h"
#include "weft/formats/video_header.h"

namespace weft::internal::image {
namespace {

using TransformationOptions = mediapipe::ImageTransformationCalculatorOptions;
using mediapipe::ScaleMode;

struct Orientation {
  friend bool operator==(const Orientation&, const Orientation&) = default;

  Size Turn(Size size) const { return Turned(size, quarters); }

  std::vector<raster::Op> Ops() const {
    std::vector<raster::Op> ops;
    if (quarters % 2 == 1) ops.emplace_back(raster::Transpose{{1, 0, 2}});
    if (flip_vertically != (quarters == 1 || quarters == 2)) ops.emplace_back(raster::Flip{{0}});
    if (flip_horizontally != (quarters >= 2)) ops.emplace_back(raster::Flip{{1}});
    return ops;
  }

  int quarters = 0;  // Anticlockwise, from 0 to 3.
  bool flip_horizontally = false;
  bool flip_vertically = false;
};

class ImageTransformationCalculator : public PictureFilter {
 public:
  static constexpr Input<int>::Optional kDegrees{
      "ROTATION_DEGREES",
      "The anticlockwise turn in degrees, which must be a multiple of 90 and may be negative. It "
      "overrides the side packet and the option, and holds until the next packet."};
  static constexpr Input<bool>::Optional kFlipX{
      "FLIP_HORIZONTALLY",
      "Whether to swap left and right, after the turn. It overrides the side packet and the "
      "option, and holds until the next packet."};
  static constexpr Input<bool>::Optional kFlipY{
      "FLIP_VERTICALLY",
      "Whether to swap top and bottom, after the turn. It overrides the side packet and the "
      "option, and holds until the next packet."};
  static constexpr Input<ImageSize>::Optional kSize{
      "OUTPUT_DIMENSIONS",
      "The width and height to scale to, in pixels. It overrides the side packet and the options. "
      "Unless both are positive, the picture is not scaled. If this port is connected, a picture "
      "without a packet here is dropped."};
  static constexpr Input<VideoHeader>::Optional kHeader{
      "VIDEO_PRESTREAM",
      "The video's header. It needs the output VIDEO_PRESTREAM, and excludes the streams "
      "ROTATION_DEGREES and OUTPUT_DIMENSIONS."};
  static constexpr SideInput<int>::Optional kSideDegrees{
      "ROTATION_DEGREES",
      "The anticlockwise turn in degrees, which must be a multiple of 90 and may be negative. It "
      "overrides rotation_mode."};
  static constexpr SideInput<bool>::Optional kSideFlipX{
      "FLIP_HORIZONTALLY",
      "Whether to swap left and right, after the turn. It overrides flip_horizontally."};
  static constexpr SideInput<bool>::Optional kSideFlipY{
      "FLIP_VERTICALLY",
      "Whether to swap top and bottom, after the turn. It overrides flip_vertically."};
  static constexpr SideInput<ImageSize>::Optional kSideSize{
      "OUTPUT_DIMENSIONS",
      "The width and height to scale to, in pixels. It overrides output_width and output_height. "
      "Unless both are positive, the picture is not scaled."};
  static constexpr Output<Padding>::Optional kPadding{
      "LETTERBOX_PADDING",
      "The result's padding: left, top, right and bottom, as fractions of its width and height. "
      "Opposite sides get equal values, even if one has an extra pixel. All are 0 unless "
      "scale_mode is FIT."};
  static constexpr Output<VideoHeader>::Optional kHeaderOut{
      "VIDEO_PRESTREAM",
      "The header, with the result's width and height. It needs the input VIDEO_PRESTREAM."};
  WEFT_NODE_CONTRACT(Summary("Turns a picture by quarters, mirrors it, and scales it, in that "
                             "order. The result keeps the picture's format and element type, "
                             "except that scale_mode FIT works in 8 bits, turns grey with alpha "
                             "into RGBA, and refuses floats."),
                     kImage, kImageGpu, kDegrees, kFlipX, kFlipY, kSize, kHeader, kSideDegrees,
                     kSideFlipX, kSideFlipY, kSideSize, kOut, kOutGpu, kPadding, kHeaderOut,
                     ReadsOptions<TransformationOptions>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<TransformationOptions>();
    WEFT_RETURN_IF_ERROR(CheckLimits(options, {{kNotNegative, {"output_width", "output_height"}},
                                               {kColorLevel, {"padding_color"}}}));
    if ((options.output_width() > 0) != (options.output_height() > 0)) {
      return InvalidArgument() << "output_width and output_height have no effect unless both are "
                                  "positive; with scale_mode FILL_AND_CROP, the shape is kept";
    }
    if (kHeader(cc).Count() != kHeaderOut(cc).Count()) {
      return InvalidArgument() << "VIDEO_PRESTREAM must be both an input and an output, or neither";
    }
    if (kHeader(cc).IsConnected() && kDegrees(cc).Count() + kSize(cc).Count() > 0) {
      return InvalidArgument() << "VIDEO_PRESTREAM gives one size for the whole video, so "
                                  "ROTATION_DEGREES and OUTPUT_DIMENSIONS cannot be streams";
    }
    return CheckPicturePorts(cc);
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto& options = cc->Options<TransformationOptions>();
    const int quarters = std::max(0, options.rotation_mode() - mediapipe::RotationMode::ROTATION_0);
    WEFT_RETURN_IF_ERROR(Orient({quarters, options.flip_horizontally(), options.flip_vertically()},
                                kSideDegrees(cc), kSideFlipX(cc), kSideFlipY(cc)));
    frame_ = {options.output_width(), options.output_height()};
    if (const auto size = kSideSize(cc); !size.IsEmpty()) frame_ = {size->first, size->second};
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    const auto& options = cc->Options<TransformationOptions>();
    WEFT_RETURN_IF_ERROR(Orient(orientation_, kDegrees(cc), kFlipX(cc), kFlipY(cc)));
    if (!kHeader(cc).IsEmpty()) {
      VideoHeader header = *kHeader(cc);
      const Size size = SizesFor({header.width, header.height}, options).result;
      header.width = size.width;
      header.height = size.height;
      kHeaderOut(cc).Send(header);
    }
    if (kSize(cc).IsConnected()) {
      if (kSize(cc).IsEmpty()) return absl::OkStatus();
      frame_ = {kSize(cc)->first, kSize(cc)->second};
    }
    const bool pads = options.scale_mode() == ScaleMode::FIT;
    WEFT_ASSIGN_OR_RETURN(Image picture, Picture(cc, pads ? Takes::kBytes : Takes::kAnything));
    if (!picture) return absl::OkStatus();

    const Size turned = orientation_.Turn(SizeOf(picture));
    const Sizes sizes = SizesFor(SizeOf(picture), options);
    kPadding(cc).Send(pads ? PaddingOf(turned, sizes.result) : Padding());
    const Size scaled = orientation_.Turn(sizes.scaled);
    const bool shrinks = scaled.width < picture.width() && scaled.height < picture.height();
    const Filter filter = options.interpolation_mode() == TransformationOptions::NEAREST
                              ? Filter::kNearest
                          : shrinks ? Filter::kArea
                                    : Filter::kLinear;
    WEFT_ASSIGN_OR_RETURN(picture, resizer_.Run(picture, scaled, filter));
    if (sizes.scaled != sizes.result) {
      WEFT_ASSIGN_OR_RETURN(picture, Pad(picture, orientation_.Turn(sizes.result), options));
    }
    if (turner_) {
      WEFT_ASSIGN_OR_RETURN(Tensor tensor,
                            turner_->RunLike({&picture.tensor(), 1}, picture.tensor().home()));
      WEFT_RETURN_IF_ERROR(tensor.SetPixelFormat(picture.format()));
      WEFT_ASSIGN_OR_RETURN(picture, Image::FromTensor(tensor));
    }
    return SendPicture(cc, std::move(picture));
  }

 private:
  // Both are measured after the rotation.
  struct Sizes {
    Size scaled;
    Size result;
  };

  // Starts from `next`, and takes whichever of the three have a packet.
  absl::Status Orient(Orientation next, const InputAccess<int>& degrees,
                      const InputAccess<bool>& flip_x, const InputAccess<bool>& flip_y) {
    WEFT_ASSIGN_OR_RETURN(const int quarters,
                          QuartersOf(degrees.GetOr(90 * next.quarters), kDegrees.Tag()));
    next = {quarters, flip_x.GetOr(next.flip_horizontally), flip_y.GetOr(next.flip_vertically)};
    if (next == std::exchange(orientation_, next)) return absl::OkStatus();
    turner_.reset();
    if (std::vector<raster::Op> ops = next.Ops(); !ops.empty()) turner_.emplace(std::move(ops));
    return absl::OkStatus();
  }

  Sizes SizesFor(Size picture, const TransformationOptions& options) const {
    const Size turned = orientation_.Turn(picture);
    if (std::min({frame_.width, frame_.height, picture.width, picture.height}) <= 0)
      return {turned, turned};
    const Size fitted = FitInto(turned, frame_);
    if (options.scale_mode() == ScaleMode::FIT) return {fitted, frame_};
    if (options.scale_mode() == ScaleMode::FILL_AND_CROP) return {fitted, fitted};
    return {frame_, frame_};
  }

  absl::StatusOr<Image> Pad(const Image& picture, Size size, const TransformationOptions& options) {
    Warp warp = Centered(SizeOf(picture), size);
    if (options.constant_padding()) {
      const TransformationOptions::Color& color = options.padding_color();
      Rgb rgb = ClampedRgb(color.red(), color.green(), color.blue());
      if (picture.format() == PixelFormat::kBgra) std::ranges::reverse(rgb);
      warp.border = {rgb[0], rgb[1], rgb[2], 0};
    }
    return warper_.Run(picture, warp);
  }

  Orientation orientation_;
  std::optional<raster::Runner> turner_;  // Empty if the orientation changes nothing.
  Size frame_;                            // As asked for.
  Resizer resizer_;
  Warper warper_;
};
WEFT_REGISTER_CALCULATOR(ImageTransformationCalculator);

}  // namespace
}  // namespace weft::internal::image
