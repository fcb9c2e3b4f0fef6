#include <utility>
#include <vector>

#include "mediapipe/calculators/tensor/image_to_tensor_calculator.pb.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/model_region.h"
#include "weft/calculators/image/picture_ports.h"

namespace weft::internal::image {
namespace {

using ToTensorOptions = mediapipe::ImageToTensorCalculatorOptions;

// Gives every field of the warp but its size and its map.
absl::StatusOr<Warp> WarpFor(const ToTensorOptions& options) {
  Warp warp = {.drop_alpha = true};
  if (options.border_mode() == ToTensorOptions::BORDER_ZERO) warp.border.emplace();
  const auto with_range = [&](const auto& range, ElementType type, double least,
                              double most) -> absl::StatusOr<Warp> {
    const auto min = static_cast<double>(range.min()), max = static_cast<double>(range.max());
    const bool is_in_order = least <= min && min < max && max <= most;
    if (!range.has_min() || !range.has_max() || !is_in_order) {
      return InvalidArgument() << "the range needs a min below its max, both from " << least
                               << " to " << most << ", but is " << min << " to " << max;
    }
    warp.type = type;
    warp.scale = static_cast<float>((max - min) / 255);
    warp.bias = static_cast<float>(min);
    return warp;
  };
  using enum ElementType;
  if (options.has_output_tensor_float_range()) {
    return with_range(options.output_tensor_float_range(), kFloat32, -1e38, 1e38);
  }
  if (options.has_output_tensor_int_range()) {
    const ToTensorOptions::IntRange& range = options.output_tensor_int_range();
    return with_range(range, range.min() < 0 ? kInt8 : kUInt8, -128, 127);
  }
  if (options.has_output_tensor_uint_range()) {
    return with_range(options.output_tensor_uint_range(), kUInt8, 0, 255);
  }
  return InvalidArgument() << "it needs output_tensor_float_range, _int_range or _uint_range";
}

class ImageToTensorCalculator : public Node {
 public:
  static constexpr Input<AnyPicture>::Optional kImage{
      "IMAGE",
      "The picture, which is worked on where it is: on the host or on a GPU. Connect either this "
      "or IMAGE_GPU."};
  static constexpr Input<GpuBuffer>::Optional kImageGpu{
      "IMAGE_GPU",
      "The picture, which is moved to the GPU if the graph has one. Connect either this or IMAGE."};
  static constexpr Input<mediapipe::NormalizedRect>::Optional kRect{
      "NORM_RECT",
      "The region, in fractions of the picture's width and height. It may be turned, and may reach "
      "outside the picture. If this port is not connected, the region is the whole picture."};
  static constexpr Output<std::vector<Tensor>>::Optional kTensors{
      "TENSORS", "A list that holds the one tensor. Connect either this or TENSOR."};
  static constexpr Output<Tensor>::Optional kTensor{
      "TENSOR", "The tensor, on the picture's device. Connect either this or TENSORS."};
  static constexpr Output<Matrix>::Optional kMatrix{
      "MATRIX",
      "The 4 by 4 matrix, row by row, that maps fractions of the tensor's width and height to "
      "fractions of the picture's. It scales z by the region's width as a fraction of the "
      "picture's."};
  static constexpr Output<Padding>::Optional kPadding{
      "LETTERBOX_PADDING",
      "The part of the tensor that keep_aspect_ratio added to the region: left, top, right and "
      "bottom, as fractions of its width and height. All are 0 without that option."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Cuts a region from a picture, and scales it to a model's input: a tensor of shape [1, "
          "height, width, channels]. A grey picture without alpha gives one channel, and any other "
          "gives red, green and blue. Sampling is bilinear, with no anti-aliasing. If NORM_RECT is "
          "connected but is empty or 0 by 0, nothing is sent for that picture."),
      kImage, kImageGpu, kRect, kTensors, kTensor, kMatrix, kPadding,
      ReadsOptions<ToTensorOptions>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<ToTensorOptions>();
    WEFT_RETURN_IF_ERROR(UseOnePictureInput(cc, {"IMAGE", "IMAGE_GPU"}));
    WEFT_RETURN_IF_ERROR(NeedOneOutput(cc, {kTensors.Tag(), kTensor.Tag()}));
    WEFT_RETURN_IF_ERROR(
        CheckLimits(options, {{kPositive, {"output_tensor_width", "output_tensor_height"}}}));
    return WarpFor(options).status();
  }

  absl::Status Process(CalculatorContext* cc) override {
    const auto rect = kRect(cc);
    if (rect.IsConnected() && (rect.IsEmpty() || (rect->width() == 0 && rect->height() == 0))) {
      return absl::OkStatus();
    }
    WEFT_ASSIGN_OR_RETURN(const Image picture,
                          PictureIn(cc, {"IMAGE", "IMAGE_GPU"}, Takes::kGrayOrRgb));
    if (!picture) return absl::OkStatus();
    const Size whole = SizeOf(picture);
    WEFT_ASSIGN_OR_RETURN(ModelRegion region, ModelRegion::Of(kRect(cc), whole));

    const auto& options = cc->Options<ToTensorOptions>();
    WEFT_ASSIGN_OR_RETURN(Warp warp, WarpFor(options));
    warp.size = {
        options.has_output_tensor_width() ? options.output_tensor_width() : whole.width,
        options.has_output_tensor_height() ? options.output_tensor_height() : whole.height};
    kPadding(cc).Send(options.keep_aspect_ratio() ? region.KeepAspectRatio(warp.size) : Padding());
    kMatrix(cc).Send(region.MatrixInto(whole));

    region.Aim(warp);
    WEFT_ASSIGN_OR_RETURN(const Image input, warper_.Run(picture, warp));
    WEFT_ASSIGN_OR_RETURN(Tensor tensor, input.tensor().Reshape(
                                             {1, input.height(), input.width(), input.channels()}));
    if (kTensor(cc).IsConnected()) {
      kTensor(cc).Send(std::move(tensor));
    } else {
      kTensors(cc).Send(std::vector{std::move(tensor)});
    }
    return absl::OkStatus();
  }

 private:
  Warper warper_;
};
WEFT_REGISTER_CALCULATOR(ImageToTensorCalculator);

}  // namespace
}  // namespace weft::internal::image
