#include "mediapipe/gpu/gl_scaler_calculator.pb.h"

#include <algorithm>
#include <array>
#include <utility>

#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/framing.h"
#include "weft/calculators/image/ops/channels.h"
#include "weft/calculators/image/picture_ports.h"

namespace weft::internal::image {
namespace {

using mediapipe::ScaleMode;
using GlScalerOptions = mediapipe::GlScalerCalculatorOptions;

absl::Status CheckOptions(const GlScalerOptions& options) {
  WEFT_RETURN_IF_ERROR(CheckLimits(options, {{kFinite, {"output_scale"}}}));
  return QuartersOf(options.rotation(), "rotation").status();
}

Size FrameFor(Size turned, const GlScalerOptions& options) {
  if (options.output_width() > 0 && options.output_height() > 0) {
    return {options.output_width(), options.output_height()};
  }
  if (!options.has_output_scale() || options.output_scale() <= 0) return turned;
  // A side that is too long stays so, and is refused when the picture is made.
  const auto scaled = [&](int side) {
    return (static_cast<int>(std::min(side * options.output_scale(), 1e9f)) + 2) / 4 * 4;
  };
  return {scaled(turned.width), scaled(turned.height)};
}

// Turns, mirrors and scales the picture about its centre, so that it covers `size`.
Warp CoverWarp(Size picture, int quarters, Size size, const GlScalerOptions& options) {
  // The whole picture's sides, in the result's pixels.
  double width = size.width, height = size.height;
  if (options.scale_mode() == ScaleMode::FILL_AND_CROP) {
    const Size turned = Turned(picture, quarters);
    const double scale = std::max(width / turned.width, height / turned.height);
    width = scale * turned.width;
    height = scale * turned.height;
  }
  const double across = (options.flip_horizontal() ? -1 : 1) / width;
  const double down = (options.flip_vertical() ? -1 : 1) / height;
  const int cos = (quarters == 0) - (quarters == 2), sin = (quarters == 1) - (quarters == 3);
  const auto row = [&](int side, double by_x, double by_y) {
    by_x *= side;
    by_y *= side;
    return std::array{by_x, by_y,
                      (side - 1 - by_x * (size.width - 1) - by_y * (size.height - 1)) / 2};
  };
  const auto x = row(picture.width, cos * across, -sin * down);
  const auto y = row(picture.height, sin * across, cos * down);
  return {
      .size = size,
      .matrix = {x[0], x[1], x[2], y[0], y[1], y[2]},
      .sampling = options.use_nearest_neighbor_interpolation() ? Warp::kNearest : Warp::kLinear};
}

class GlScalerCalculator : public Node {
 public:
  static constexpr Input<GpuBuffer>::Optional kIn{
      "",
      "The picture, which is moved to the GPU if the graph has one. Connect exactly one of this, "
      "VIDEO and IMAGE."};
  static constexpr Input<GpuBuffer>::Optional kVideo{
      "VIDEO", "The same as the untagged input, in its place."};
  static constexpr Input<Image>::Optional kImage{
      "IMAGE", "The picture, which is worked on where it is: on the host or on a GPU."};
  static constexpr Input<int>::Optional kDegrees{
      "ROTATION",
      "The anticlockwise turn in degrees, a multiple of 90. It overrides the side packet and the "
      "option. If this port is connected, it must have a packet for each picture."};
  static constexpr Input<ImageSize>::Optional kSize{
      "OUTPUT_DIMENSIONS",
      "The result's width and height. It overrides the side packet and the options. If this port "
      "is connected, a picture without a packet here is dropped."};
  static constexpr SideInput<int>::Optional kSideDegrees{
      "ROTATION", "The anticlockwise turn in degrees, a multiple of 90. It overrides the option."};
  static constexpr SideInput<ImageSize>::Optional kSideSize{
      "OUTPUT_DIMENSIONS", "The result's width and height. It overrides the options."};
  static constexpr SideInput<GlScalerOptions>::Optional kOptions{
      "OPTIONS", "Options to merge over the node's own."};
  static constexpr Output<GpuBuffer>::Optional kOut{
      "", "The result. Connect exactly one of this, VIDEO and IMAGE."};
  static constexpr Output<GpuBuffer>::Optional kVideoOut{
      "VIDEO", "The same as the untagged output, in its place."};
  static constexpr Output<Image>::Optional kImageOut{"IMAGE", "The result, as an Image."};
  static constexpr Output<float>::Optional kTopPadding{
      "TOP_BOTTOM_PADDING",
      "The padding above the picture, and below it, as a fraction of the result's height. It is 0 "
      "unless scale_mode is FIT."};
  static constexpr Output<float>::Optional kLeftPadding{
      "LEFT_RIGHT_PADDING", "The padding at each side, as a fraction of the result's width."};
  WEFT_NODE_CONTRACT(Summary("Turns a picture by quarters, mirrors it, and scales it, in that "
                             "order. Sampling is bilinear by default, with no anti-aliasing. "
                             "Despite its name, it runs on every back end."),
                     kIn, kVideo, kImage, kDegrees, kSize, kSideDegrees, kSideSize, kOptions, kOut,
                     kVideoOut, kImageOut, kTopPadding, kLeftPadding,
                     ReadsOptions<GlScalerOptions>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(UseOnePictureInput(cc, {"", "VIDEO", "IMAGE"}));
    WEFT_RETURN_IF_ERROR(NeedOneOutput(cc, {"", "VIDEO", "IMAGE"}));
    return CheckOptions(cc->Options<GlScalerOptions>());
  }

  absl::Status Open(CalculatorContext* cc) override {
    options_ = cc->Options<GlScalerOptions>();
    if (!kOptions(cc).IsEmpty()) options_.MergeFrom(*kOptions(cc));
    Override(kSideDegrees(cc), kSideSize(cc));
    return CheckOptions(options_);
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kSize(cc).IsConnected() && kSize(cc).IsEmpty()) return absl::OkStatus();
    const bool keeps_format = options_.use_input_format_for_output();
    WEFT_ASSIGN_OR_RETURN(Image picture,
                          PictureIn(cc, {"", "VIDEO", "IMAGE"},
                                    keeps_format ? Takes::kBytesOrFloats : Takes::kGrayOrRgb));
    if (!picture) return absl::OkStatus();
    if (kDegrees(cc).IsConnected() && kDegrees(cc).IsEmpty()) {
      return InvalidArgument() << "ROTATION has no packet for this picture";
    }
    Override(kDegrees(cc), kSize(cc));
    WEFT_ASSIGN_OR_RETURN(const int quarters, QuartersOf(options_.rotation(), kDegrees.Tag()));
    const Size turned = Turned(SizeOf(picture), quarters);
    const Size frame = FrameFor(turned, options_);
    if (frame.width == 0 || frame.height == 0) {
      return InvalidArgument() << "an output_scale of " << options_.output_scale()
                               << " leaves nothing of a picture of " << picture.width() << " by "
                               << picture.height();
    }
    const bool pads = options_.scale_mode() == ScaleMode::FIT;
    const Size covered = pads ? FitInto(turned, frame) : frame;
    WEFT_ASSIGN_OR_RETURN(
        picture, warper_.Run(picture, CoverWarp(SizeOf(picture), quarters, covered, options_)));
    if (!keeps_format && picture.format() != PixelFormat::kRgba) {
      WEFT_ASSIGN_OR_RETURN(picture, mixer_.Run(picture, {PixelFormat::kRgba, {0, 1, 2, 3}}));
    }
    if (covered != frame) {
      Warp pad = Centered(covered, frame);
      pad.border.emplace();
      WEFT_ASSIGN_OR_RETURN(picture, warper_.Run(picture, pad));
    }

    const Padding padding = pads ? PaddingOf(turned, frame) : Padding();
    kLeftPadding(cc).Send(padding[0]);
    kTopPadding(cc).Send(padding[1]);
    if (kImageOut(cc).IsConnected()) {
      kImageOut(cc).Send(std::move(picture));
    } else {
      (kOut(cc).IsConnected() ? kOut : kVideoOut)(cc).Send(GpuBuffer(std::move(picture)));
    }
    return absl::OkStatus();
  }

 private:
  void Override(const InputAccess<int>& degrees, const InputAccess<ImageSize>& size) {
    if (!degrees.IsEmpty()) options_.set_rotation(*degrees);
    if (size.IsEmpty()) return;
    options_.set_output_width(size->first);
    options_.set_output_height(size->second);
  }

  GlScalerOptions options_;
  Warper warper_;
  ChannelMixer mixer_;
};
WEFT_REGISTER_CALCULATOR(GlScalerCalculator);

}  // namespace
}  // namespace weft::internal::image
