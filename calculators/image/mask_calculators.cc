// Calculators that make or steady a segmentation mask, or change a picture by one.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "mediapipe/calculators/image/recolor_calculator.pb.h"
#include "mediapipe/calculators/image/segmentation_smoothing_calculator.pb.h"
#include "mediapipe/calculators/tensor/tensors_to_segmentation_calculator.pb.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/background_blur_calculator.pb.h"
#include "weft/calculators/image/background_replace_calculator.pb.h"
#include "weft/calculators/image/framing.h"
#include "weft/calculators/image/ops/blend.h"
#include "weft/calculators/image/ops/probability.h"
#include "weft/calculators/image/ops/steady.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

class TensorsToSegmentationCalculator : public Node {
 public:
  using Options = mediapipe::TensorsToSegmentationCalculatorOptions;

  static constexpr Input<std::vector<Tensor>>::Optional kTensors{
      "TENSORS",
      "A model's outputs, of which only the first is read. Connect either this or TENSOR."};
  static constexpr Input<Tensor>::Optional kTensor{
      "TENSOR", "A model's output. Connect either this or TENSORS."};
  static constexpr Input<ImageSize>::Optional kSize{
      "OUTPUT_SIZE",
      "The mask's width and height, in pixels. Without a packet here, the mask has the tensor's "
      "size."};
  static constexpr Output<Image> kMask{"MASK",
                                       "The mask: one channel of float32, on the tensor's device. "
                                       "That of a quantised or float16 tensor is on the host."};
  WEFT_NODE_CONTRACT(
      Summary("Turns a model's output into a mask: it applies the activation, and then scales the "
              "result bilinearly. The tensor may be float or quantised, of shape [1, height, "
              "width, channels] or [height, width, channels]. It has two channels for SOFTMAX, and "
              "otherwise one."),
      kTensors, kTensor, kSize, kMask, ReadsOptions<Options>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService).Optional();
    WEFT_RETURN_IF_ERROR(NeedOneInput(cc, {kTensors.Tag(), kTensor.Tag()}));
    const auto& options = cc->Options<Options>();
    const int layer = options.output_layer_index();
    if (options.activation() == Options::SOFTMAX && layer != 0 && layer != 1) {
      return InvalidArgument() << "output_layer_index must be 0 or 1, not " << layer;
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kTensors(cc).IsEmpty() && kTensor(cc).IsEmpty()) return absl::OkStatus();
    if (kTensor(cc).IsEmpty() && kTensors(cc)->empty())
      return InvalidArgument() << "TENSORS is empty";
    const auto& options = cc->Options<Options>();
    const bool is_softmax = options.activation() == Options::SOFTMAX;
    WEFT_ASSIGN_OR_RETURN(
        Image mask,
        AsPicture(kTensor(cc).IsEmpty() ? kTensors(cc)->front() : *kTensor(cc), is_softmax ? 2 : 1),
        _ << "with activation " << Options::Activation_Name(options.activation()));
    if (options.activation() != Options::NONE) {
      WEFT_ASSIGN_OR_RETURN(mask, finder_.Run(mask, is_softmax ? options.output_layer_index() : 0));
    }
    if (const auto size = kSize(cc); !size.IsEmpty()) {
      WEFT_ASSIGN_OR_RETURN(mask, resizer_.Run(mask, {size->first, size->second}, Filter::kLinear));
    }
    kMask(cc).Send(std::move(mask));
    return absl::OkStatus();
  }

 private:
  static absl::StatusOr<Image> AsPicture(const Tensor& tensor, int channels) {
    WEFT_ASSIGN_OR_RETURN(const Tensor floats, AsFloats(tensor, "scores"));
    WEFT_ASSIGN_OR_RETURN(const Shape shape, ShapeOfMaps(floats, channels));
    WEFT_ASSIGN_OR_RETURN(Tensor pixels, floats.Reshape(shape));
    WEFT_RETURN_IF_ERROR(
        pixels.SetPixelFormat(channels == 1 ? PixelFormat::kGray : PixelFormat::kGrayAlpha));
    return Image::FromTensor(pixels);
  }

  ProbabilityFinder finder_;
  Resizer resizer_;
};
WEFT_REGISTER_CALCULATOR(TensorsToSegmentationCalculator);

class SegmentationSmoothingCalculator : public Node {
 public:
  using Options = mediapipe::SegmentationSmoothingCalculatorOptions;

  static constexpr Input<Image> kMask{"MASK", "The new mask: one channel of float32, from 0 to 1."};
  static constexpr Input<Image> kPrevious{
      "MASK_PREVIOUS",
      "The mask of the frame before, also one channel of float32. If its size differs, it is "
      "scaled to that of MASK."};
  static constexpr Output<Image> kOut{"MASK_SMOOTHED", "The steadied mask, of the size of MASK."};
  WEFT_NODE_CONTRACT(
      Summary("Steadies a mask by moving its unsure values, those near 0.5, towards the previous "
              "mask's. It keeps no state, so a graph must loop the output back as MASK_PREVIOUS. "
              "If that is empty, the mask passes through."),
      kMask, kPrevious, kOut, ReadsOptions<Options>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService).Optional();
    return CheckLimits(cc->Options<Options>(), {{kFraction, {"combine_with_previous_ratio"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kMask(cc).IsEmpty()) return absl::OkStatus();
    Image mask = *kMask(cc);
    if (!kPrevious(cc).IsEmpty()) {
      WEFT_ASSIGN_OR_RETURN(const Image previous,
                            resizer_.Run(*kPrevious(cc), SizeOf(mask), Filter::kLinear));
      const float ratio = cc->Options<Options>().combine_with_previous_ratio();
      WEFT_ASSIGN_OR_RETURN(mask, steadier_.Run(mask, previous, ratio));
    }
    kOut(cc).Send(std::move(mask));
    return absl::OkStatus();
  }

 private:
  Resizer resizer_;
  MaskSteadier steadier_;
};
WEFT_REGISTER_CALCULATOR(SegmentationSmoothingCalculator);

// Without a mask at some timestamp, the picture passes through.
class MaskedFilter : public PictureFilter {
 public:
  static constexpr Input<AnyPicture>::Optional kMask{
      "MASK",
      "The mask: bytes from 0 to 255, or one channel of float32 from 0 to 1. It is stretched to "
      "the picture's size. Connect either this or MASK_GPU."};
  static constexpr Input<GpuBuffer>::Optional kMaskGpu{
      "MASK_GPU",
      "The same as MASK, but moved to the GPU if the graph has one. Connect either this or MASK."};

  absl::Status Process(CalculatorContext* cc) final {
    WEFT_ASSIGN_OR_RETURN(Image picture, Picture(cc, Takes::kRgb));
    if (!picture) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const Image mask, PictureIn(cc, {"MASK", "MASK_GPU"}, Takes::kMask));
    if (mask) {
      WEFT_ASSIGN_OR_RETURN(Blend blend, BlendFor(cc, picture));
      blend.mask = mask;
      WEFT_ASSIGN_OR_RETURN(picture, blender_.Run(picture, std::move(blend)));
    }
    return SendPicture(cc, std::move(picture));
  }

 protected:
  static absl::Status CheckPorts(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(CheckPicturePorts(cc));
    return UseOnePictureInput(cc, {"MASK", "MASK_GPU"});
  }

 private:
  // Gives every field of the blend but its mask.
  virtual absl::StatusOr<Blend> BlendFor(CalculatorContext* cc, const Image& picture) = 0;

  Blender blender_;
};

class RecolorCalculator : public MaskedFilter {
 public:
  using Options = mediapipe::RecolorCalculatorOptions;

  WEFT_NODE_CONTRACT(
      Summary("Fades a picture into one colour where a mask is full, and keeps it where the mask "
              "is 0. The result is 8-bit RGB, or RGBA if the picture has alpha. If the mask has no "
              "packet, the picture is sent without the colour."),
      kImage, kImageGpu, kMask, kMaskGpu, kOut, kOutGpu, ReadsOptions<Options>(),
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(CheckPorts(cc));
    if (!cc->Options<Options>().has_color()) return InvalidArgument() << "it needs a color";
    return CheckLimits(cc->Options<Options>(), {{kColorLevel, {"color"}}});
  }

 private:
  absl::StatusOr<Blend> BlendFor(CalculatorContext* cc, const Image& picture) override {
    const auto& options = cc->Options<Options>();
    if (color_.format() != picture.format()) {
      WEFT_ASSIGN_OR_RETURN(color_, FlatPicture(picture.format(), {1, 1}, RgbOf(options.color())));
    }
    return Blend{.other = color_,
                 .mask_channel = options.mask_channel() == Options::ALPHA ? 3 : 0,
                 .invert_mask = options.invert_mask(),
                 .by_luma = options.adjust_with_luminance()};
  }

  Image color_;  // Kept, so that it is uploaded once.
};
WEFT_REGISTER_CALCULATOR(RecolorCalculator);

class BackgroundBlurCalculator : public MaskedFilter {
 public:
  using Options = BackgroundBlurCalculatorOptions;

  WEFT_NODE_CONTRACT(
      Summary("Blurs a picture where the first channel of a mask is 0, and keeps it sharp where "
              "that is full. The result is 8-bit RGB, or RGBA if the picture has alpha. If the "
              "mask has no packet, the picture is sent unblurred. The blur is done on a small "
              "copy, so its cost hardly depends on its radius."),
      kImage, kImageGpu, kMask, kMaskGpu, kOut, kOutGpu, ReadsOptions<Options>({"radius"}),
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(CheckLimits(cc->Options<Options>(), {{kFraction, {"radius"}}}));
    return CheckPorts(cc);
  }

 private:
  absl::StatusOr<Blend> BlendFor(CalculatorContext* cc, const Image& picture) override {
    const auto options = cc->CurrentOptions<Options>();
    // Two passes, and the scaling, reach about three of the small copy's pixels.
    const double pixel = options->radius() * std::max(picture.width(), picture.height()) / 3.0;
    Image blurred = picture;
    if (pixel >= 0.5) {
      const auto shrunk = [&](int side) {
        return static_cast<int>(std::ceil(side / std::max(pixel, 1.0)));
      };
      const Size small = {shrunk(picture.width()), shrunk(picture.height())};
      for (const Filter filter : {Filter::kArea, Filter::kBlur, Filter::kBlur}) {
        WEFT_ASSIGN_OR_RETURN(blurred, resizer_.Run(blurred, small, filter));
      }
    }
    return Blend{.other = blurred, .invert_mask = true};
  }

  Resizer resizer_;
};
WEFT_REGISTER_CALCULATOR(BackgroundBlurCalculator);

class BackgroundReplaceCalculator : public MaskedFilter {
 public:
  using Options = BackgroundReplaceCalculatorOptions;

  static constexpr SideInput<AnyPicture>::Optional kBackground{
      "BACKGROUND",
      "The new background, of any size. It is scaled to fill the picture, and cropped about its "
      "centre. Without it, the background is the option color."};
  WEFT_NODE_CONTRACT(
      Summary("Blends a picture with another, which shows where the first channel of a mask is 0. "
              "The result is 8-bit RGB, or RGBA if the picture has alpha. The new background is "
              "opaque. If the mask has no packet, the picture is sent with its own background."),
      kImage, kImageGpu, kMask, kMaskGpu, kBackground, kOut, kOutGpu, ReadsOptions<Options>(),
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(CheckPorts(cc));
    return CheckLimits(cc->Options<Options>(), {{kColorLevel, {"color"}}});
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto& options = cc->Options<Options>();
    const Rgb color = options.has_color() ? RgbOf(options.color()) : Rgb{255, 255, 255};
    WEFT_ASSIGN_OR_RETURN(background_, FlatPicture(PixelFormat::kRgba, {1, 1}, color));
    if (kBackground(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const Image given, PictureIn(cc, kBackground(cc), Takes::kRgb),
                          _ << kBackground.Tag());
    if (given.channels() == 3) {
      background_ = given;
      return absl::OkStatus();
    }
    const Blend over_color = {
        .other = background_, .mask = given, .mask_channel = 3, .invert_mask = true};
    WEFT_ASSIGN_OR_RETURN(background_, Blender().Run(given, over_color));
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Blend> BlendFor(CalculatorContext* /*cc*/, const Image& picture) override {
    if (SizeOf(fitted_) != SizeOf(picture) || fitted_.format() != picture.format()) {
      WEFT_ASSIGN_OR_RETURN(fitted_, FittedTo(picture));
    }
    return Blend{.other = fitted_, .invert_mask = true};
  }

  absl::StatusOr<Image> FittedTo(const Image& picture) const {
    const Size size = SizeOf(picture), part = FitInto(size, SizeOf(background_));
    WEFT_ASSIGN_OR_RETURN(Image fitted,
                          Warper().Run(background_, Centered(SizeOf(background_), part)));
    const bool shrinks = part.width >= size.width && part.height >= size.height;
    WEFT_ASSIGN_OR_RETURN(fitted,
                          Resizer().Run(fitted, size, shrinks ? Filter::kArea : Filter::kLinear));
    return ChannelMixer().Run(
        fitted,
        {.format = picture.format(), .sources = {0, 1, 2, Channels::kConstant}, .constant = 255});
  }

  Image background_;  // Its alpha, if it has one, means nothing.
  Image fitted_;      // Kept, so that it is scaled and uploaded once.
};
WEFT_REGISTER_CALCULATOR(BackgroundReplaceCalculator);

}  // namespace
}  // namespace weft::internal::image
