#include <utility>
#include <vector>

#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/ops/channels.h"
#include "weft/calculators/image/ops/probability.h"
#include "weft/calculators/image/ops/resize.h"
#include "weft/calculators/image/ops/steady.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/tensor/raster/runner.h"
#include "weft/calculators/tflite/options.pb.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

using enum ElementType;
using Options = mediapipe::TfLiteTensorsToSegmentationCalculatorOptions;

absl::StatusOr<Image> Rastered(raster::Runner& runner, const Image& picture) {
  WEFT_ASSIGN_OR_RETURN(const Tensor result,
                        runner.RunLike({&picture.tensor(), 1}, picture.tensor().home()));
  return Image::FromTensor(result);
}

// No newer calculator does all that this one does, so it is made of the same ops as they are.
class TfLiteTensorsToSegmentationCalculator : public Node {
 public:
  static constexpr Input<std::vector<Tensor>>::Optional kTensors{
      "TENSORS",
      "Exactly one float32 tensor, with tensor_height * tensor_width * 2 logits. It is worked on "
      "where it is."};
  static constexpr Input<std::vector<Tensor>>::Optional kTensorsGpu{
      "TENSORS_GPU", "The same as TENSORS, in its place."};
  static constexpr Input<AnyPicture>::Optional kPrevious{
      "PREV_MASK",
      "The mask of the frame before, of any size. Only its first channel is read. Without a packet "
      "here, the new mask is not steadied."};
  static constexpr Input<GpuBuffer>::Optional kPreviousGpu{"PREV_MASK_GPU",
                                                           "The same as PREV_MASK, in its place."};
  static constexpr Input<AnyPicture>::Optional kReference{
      "REFERENCE_IMAGE",
      "A picture whose size the mask is scaled to. If this port is connected, it must have a "
      "packet for each tensor."};
  static constexpr Input<GpuBuffer>::Optional kReferenceGpu{
      "REFERENCE_IMAGE_GPU", "The same as REFERENCE_IMAGE, in its place."};
  static constexpr Output<ImageFrame>::Optional kMask{
      "MASK",
      "The mask on the host, as 8-bit RGBA with the probability in red and in alpha. Connect "
      "either this or MASK_GPU."};
  static constexpr Output<GpuBuffer>::Optional kMaskGpu{"MASK_GPU",
                                                        "The same mask, which is not downloaded."};
  WEFT_NODE_CONTRACT(
      Summary("Turns a model's two logits for each pixel into a mask, by the softmax, and steadies "
              "it with the previous mask. It is the older form of TensorsToSegmentationCalculator "
              "followed by SegmentationSmoothingCalculator."),
      kTensors, kTensorsGpu, kPrevious, kPreviousGpu, kReference, kReferenceGpu, kMask, kMaskGpu,
      ReadsOptions<Options>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService).Optional();
    WEFT_RETURN_IF_ERROR(NeedOneInput(cc, {kTensors.Tag(), kTensorsGpu.Tag()}));
    WEFT_RETURN_IF_ERROR(NeedOneOutput(cc, {kMask.Tag(), kMaskGpu.Tag()}));
    if (kPrevious(cc).Count() + kPreviousGpu(cc).Count() > 1 ||
        kReference(cc).Count() + kReferenceGpu(cc).Count() > 1) {
      return InvalidArgument() << "an input cannot be connected both with and without _GPU";
    }
    const auto& options = cc->Options<Options>();
    if (options.tensor_width() < 1 || options.tensor_height() < 1 ||
        options.tensor_channels() != 2) {
      return InvalidArgument()
             << "it needs a positive tensor_width and tensor_height, and tensor_channels of 2";
    }
    constexpr Limit kSide = {1, Image::kMaxSide, "at most 32768"};
    return CheckLimits(options, {{kSide, {"tensor_width", "tensor_height"}},
                                 {kFraction, {"combine_with_previous_ratio"}},
                                 {{0, 1, "0 or 1"}, {"output_layer_index"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    const auto tensors = (kTensors(cc).IsConnected() ? kTensors : kTensorsGpu)(cc);
    if (tensors.IsEmpty()) return absl::OkStatus();
    const auto& options = cc->Options<Options>();
    WEFT_ASSIGN_OR_RETURN(const Image logits, LogitsIn(*tensors, options));
    WEFT_ASSIGN_OR_RETURN(Image mask, finder_.Run(logits, options.output_layer_index()));
    WEFT_ASSIGN_OR_RETURN(mask, Steadied(cc, mask));
    WEFT_ASSIGN_OR_RETURN(
        mask, Rastered(options.flip_vertically() ? to_flipped_bytes_ : to_bytes_, mask));
    WEFT_ASSIGN_OR_RETURN(mask, ScaledToReference(cc, mask));
    constexpr int kZero = Channels::kConstant;
    WEFT_ASSIGN_OR_RETURN(mask, mixer_.Run(mask, {PixelFormat::kRgba, {0, kZero, kZero, 0}}));
    if (kMask(cc).IsConnected()) return sender_.Send(cc, mask, kMask(cc));
    kMaskGpu(cc).Send(GpuBuffer(std::move(mask)));
    return absl::OkStatus();
  }

 private:
  static absl::StatusOr<Image> LogitsIn(const std::vector<Tensor>& tensors,
                                        const Options& options) {
    if (tensors.size() != 1)
      return InvalidArgument() << "it takes one tensor, not " << tensors.size();
    const Tensor& tensor = tensors.front();
    const Shape shape = {options.tensor_height(), options.tensor_width(), 2};
    if (tensor.element_type() != kFloat32 ||
        tensor.shape().num_elements() != shape.num_elements()) {
      return InvalidArgument() << "the options call for float32 " << shape << ", but the tensor is "
                               << tensor.element_type() << " " << tensor.shape();
    }
    WEFT_ASSIGN_OR_RETURN(Tensor pixels, tensor.Reshape(shape));
    WEFT_RETURN_IF_ERROR(pixels.SetPixelFormat(PixelFormat::kGrayAlpha));
    return Image::FromTensor(pixels);
  }

  absl::StatusOr<Image> Steadied(CalculatorContext* cc, const Image& mask) {
    WEFT_ASSIGN_OR_RETURN(Image previous,
                          PictureIn(cc, {kPrevious.Tag(), kPreviousGpu.Tag()}, Takes::kMask));
    if (!previous) return mask;
    WEFT_ASSIGN_OR_RETURN(previous, Rastered(to_fractions_, previous));
    WEFT_ASSIGN_OR_RETURN(previous, resizer_.Run(previous, SizeOf(mask), Filter::kLinear));
    return steadier_.Run(mask, previous, cc->Options<Options>().combine_with_previous_ratio());
  }

  absl::StatusOr<Image> ScaledToReference(CalculatorContext* cc, const Image& mask) {
    if (!kReference(cc).IsConnected() && !kReferenceGpu(cc).IsConnected()) return mask;
    const Packet& packet =
        kReference(cc).IsConnected() ? kReference(cc).untyped() : kReferenceGpu(cc).untyped();
    if (packet.IsEmpty()) return InvalidArgument() << "the reference image has no packet";
    WEFT_ASSIGN_OR_RETURN(const Image reference, Unwrap(packet));
    return resizer_.Run(mask, SizeOf(reference), Filter::kLinear);
  }

  // A cast rounds to the nearest, and this bias makes it round down instead.
  static raster::Cast Truncation() { return {kUInt8, {255}, {-0.4999f}}; }

  ProbabilityFinder finder_;
  raster::Runner to_fractions_{
      {raster::Slice{{0}, {1}, {2}}, raster::Cast{.type = kFloat32, .normalized = true}}};
  MaskSteadier steadier_;
  raster::Runner to_bytes_{{Truncation()}};
  raster::Runner to_flipped_bytes_{{Truncation(), raster::Flip{{0}}}};
  Resizer resizer_;
  ChannelMixer mixer_;
  FrameSender sender_;
};
WEFT_REGISTER_CALCULATOR(TfLiteTensorsToSegmentationCalculator);

}  // namespace
}  // namespace weft::internal::image
