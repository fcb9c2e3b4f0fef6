// Calculators that work on each pixel's channels.

#include <algorithm>
#include <utility>

#include "mediapipe/calculators/image/set_alpha_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/ops/blend.h"
#include "weft/calculators/image/ops/channels.h"
#include "weft/calculators/image/ops/edges.h"
#include "weft/calculators/image/ops/resize.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/tensor/raster/runner.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

using enum PixelFormat;

// From one GpuBuffer to another. Each is untagged or VIDEO.
class VideoFilter : public Node {
 public:
  static constexpr Input<GpuBuffer>::Optional kIn{
      "",
      "The picture, which is moved to the GPU if the graph has one. Connect either this or VIDEO."};
  static constexpr Input<GpuBuffer>::Optional kVideo{
      "VIDEO", "The same as the untagged input, in its place."};
  static constexpr Output<GpuBuffer>::Optional kOut{
      "", "The result, in 8 bits. Connect either this or VIDEO."};
  static constexpr Output<GpuBuffer>::Optional kVideoOut{
      "VIDEO", "The same as the untagged output, in its place."};

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (cc->Outputs().NumEntries() != 1) return InvalidArgument() << "it needs exactly one output";
    return UseOnePictureInput(cc, {"", "VIDEO"});
  }

  absl::Status Process(CalculatorContext* cc) final {
    WEFT_ASSIGN_OR_RETURN(Image picture, PictureIn(cc, {"", "VIDEO"}, Takes::kGrayOrRgb));
    if (!picture) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(picture, Apply(picture));
    (kOut(cc).IsConnected() ? kOut : kVideoOut)(cc).Send(GpuBuffer(std::move(picture)));
    return absl::OkStatus();
  }

 private:
  virtual absl::StatusOr<Image> Apply(const Image& picture) = 0;
};

class LuminanceCalculator : public VideoFilter {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Makes a picture grey, by setting red, green and blue to its Rec. 709 luma. It keeps "
              "those three channels, and any alpha. A grey picture keeps its values."),
      kIn, kVideo, kOut, kVideoOut, RunsOn(BackEnds::kCpuAndGpu));

 private:
  absl::StatusOr<Image> Apply(const Image& picture) override {
    constexpr int kLuma = Channels::kLuma;
    return mixer_.Run(picture, {picture.format(), {kLuma, kLuma, kLuma, 3}, kRec709Luma});
  }

  ChannelMixer mixer_;
};
WEFT_REGISTER_CALCULATOR(LuminanceCalculator);

class FlattenAlphaCalculator : public VideoFilter {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Lays a picture that has alpha over black: each colour is multiplied by alpha, and "
              "the result is opaque RGBA. A picture without alpha keeps its values."),
      kIn, kVideo, kOut, kVideoOut, RunsOn(BackEnds::kCpuAndGpu));

 private:
  absl::StatusOr<Image> Apply(const Image& picture) override {
    if (picture.format() != kRgba) return picture;
    if (!black_) {
      WEFT_ASSIGN_OR_RETURN(black_, FlatPicture(kRgba, {1, 1}, {0, 0, 0}));
    }
    const Blend over_black = {
        .other = black_, .mask = picture, .mask_channel = 3, .invert_mask = true};
    WEFT_ASSIGN_OR_RETURN(const Image blended, blender_.Run(picture, over_black));
    return mixer_.Run(
        blended, {.format = kRgba, .sources = {0, 1, 2, Channels::kConstant}, .constant = 255});
  }

  Image black_;
  Blender blender_;
  ChannelMixer mixer_;
};
WEFT_REGISTER_CALCULATOR(FlattenAlphaCalculator);

class GrayToColorCalculator : public Node {
 public:
  static constexpr Input<Tensor> kIn{"",
                                     "The picture, of shape [height, width, channels]. It is grey "
                                     "if it has one channel, or two with alpha."};
  static constexpr Output<Tensor> kOut{"", "The picture in RGB or RGBA, on the same device."};
  WEFT_NODE_CONTRACT(Summary("Makes a grey picture RGB by repeating its value, and keeps its alpha "
                             "and its element type. Any other tensor passes through."),
                     kIn, kOut, RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService).Optional();
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    Tensor picture = *kIn(cc);
    if (const Dims& dims = picture.shape().dims; dims.size() == 3 && dims[2] <= 2) {
      const PixelFormat format = dims[2] == 1 ? kRgb : kRgba;
      WEFT_ASSIGN_OR_RETURN(picture, widener_.RunLike({&picture, 1}, picture.home()));
      WEFT_RETURN_IF_ERROR(picture.SetPixelFormat(format));
    }
    kOut(cc).Send(std::move(picture));
    return absl::OkStatus();
  }

 private:
  raster::Runner widener_{{raster::Pad{{0, 0, 2, 0, 0, 0}, raster::Pad::Mode::kEdge}}};
};
WEFT_REGISTER_CALCULATOR(GrayToColorCalculator);

class SobelEdgesCalculator : public VideoFilter {
 public:
  WEFT_NODE_CONTRACT(Summary("Finds edges: each pixel becomes the magnitude of the 3 by 3 Sobel "
                             "gradient of the picture's first channel, up to 255. The result is an "
                             "opaque grey, repeated in each colour channel. For a colour picture "
                             "that channel is red, so put LuminanceCalculator first."),
                     kIn, kVideo, kOut, kVideoOut, RunsOn(BackEnds::kCpuAndGpu));

 private:
  absl::StatusOr<Image> Apply(const Image& picture) override { return finder_.Run(picture); }

  EdgeFinder finder_;
};
WEFT_REGISTER_CALCULATOR(SobelEdgesCalculator);

class SetAlphaCalculator : public PictureFilter {
 public:
  using Options = mediapipe::SetAlphaCalculatorOptions;

  static constexpr Input<AnyPicture>::Optional kAlpha{
      "ALPHA",
      "A mask whose first channel becomes alpha: bytes from 0 to 255, or float32 from 0 to 1. It "
      "is stretched to the picture's size."};
  static constexpr Input<GpuBuffer>::Optional kAlphaGpu{
      "ALPHA_GPU", "The same as ALPHA, but moved to the GPU if the graph has one."};
  WEFT_NODE_CONTRACT(
      Summary("Makes a picture 8-bit RGBA, with a mask or a constant in place of any alpha that it "
              "had. It needs exactly one of ALPHA, ALPHA_GPU and the option alpha_value. If the "
              "mask has no packet, the result is fully transparent."),
      kImage, kImageGpu, kAlpha, kAlphaGpu, kOut, kOutGpu, ReadsOptions<Options>(),
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    constexpr Limit kLevelOrUnset = {-1, 255, "from 0 to 255"};
    WEFT_RETURN_IF_ERROR(CheckLimits(cc->Options<Options>(), {{kLevelOrUnset, {"alpha_value"}}}));
    const bool has_value = cc->Options<Options>().alpha_value() >= 0;
    if (kAlpha(cc).Count() + kAlphaGpu(cc).Count() + has_value != 1) {
      return InvalidArgument() << "it needs exactly one of ALPHA, ALPHA_GPU and alpha_value";
    }
    return CheckPicturePorts(cc);
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(Image picture, Picture(cc, Takes::kGrayOrRgb));
    if (!picture) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const Image mask, PictureIn(cc, {"ALPHA", "ALPHA_GPU"}, Takes::kMask));
    Channels channels = {.format = kRgba, .sources = {0, 1, 2, Channels::kConstant}};
    channels.constant = std::max(cc->Options<Options>().alpha_value(), 0);
    if (mask) {
      channels.sources[3] = Channels::kMask;
      WEFT_ASSIGN_OR_RETURN(channels.mask, resizer_.Run(mask, SizeOf(picture), Filter::kLinear));
    }
    WEFT_ASSIGN_OR_RETURN(picture, mixer_.Run(picture, channels));
    return SendPicture(cc, std::move(picture));
  }

 private:
  Resizer resizer_;
  ChannelMixer mixer_;
};
WEFT_REGISTER_CALCULATOR(SetAlphaCalculator);

class ColorConvertCalculator : public Node {
 public:
  using In = Input<AnyPicture>::Optional;
  using Out = Output<ImageFrame>::Optional;
  static constexpr In kGrayIn{"GRAY_IN", "A grey picture."};
  static constexpr In kRgbIn{"RGB_IN", "A picture whose channels are red, green and blue."};
  static constexpr In kBgrIn{"BGR_IN", "A picture whose channels are blue, green and red."};
  static constexpr In kRgbaIn{"RGBA_IN",
                              "A picture whose channels are red, green, blue and alpha."};
  static constexpr In kBgraIn{"BGRA_IN",
                              "A picture whose channels are blue, green, red and alpha."};
  static constexpr Out kGrayOut{"GRAY_OUT", "The picture's Rec. 601 luma, in one channel."};
  static constexpr Out kRgbOut{"RGB_OUT", "The picture as red, green and blue."};
  static constexpr Out kRgbaOut{
      "RGBA_OUT", "The picture as red, green, blue and alpha. A missing alpha becomes 255."};
  static constexpr Out kBgraOut{
      "BGRA_OUT", "The picture as blue, green, red and alpha. A missing alpha becomes 255."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Converts a picture to other channels, in 8 bits. Connect exactly one input and one "
          "output, in any pairing. The input's tag, and not the picture's format, says what order "
          "its channels have. It works where the picture is, and sends the result on the host."),
      kGrayIn, kRgbIn, kBgrIn, kRgbaIn, kBgraIn, kGrayOut, kRgbOut, kRgbaOut, kBgraOut,
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (cc->Outputs().NumEntries() != 1) return InvalidArgument() << "it needs exactly one output";
    return UseOnePictureInput(cc, {"GRAY_IN", "RGB_IN", "BGR_IN", "RGBA_IN", "BGRA_IN"});
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(Image picture,
                          PictureIn(cc, cc->Inputs().begin()->Value(), Takes::kBytes));
    if (!picture) return absl::OkStatus();
    const bool is_bgr = kBgrIn(cc).IsConnected() || kBgraIn(cc).IsConnected();
    const int red = is_bgr != kBgraOut(cc).IsConnected() ? 2 : 0;
    Channels channels = {.format = kRgbOut(cc).IsConnected()    ? kRgb
                                   : kRgbaOut(cc).IsConnected() ? kRgba
                                                                : kBgra,
                         .sources = {red, 1, 2 - red, 3}};
    if (kGrayOut(cc).IsConnected()) channels = {kGray, {Channels::kLuma}};
    if (is_bgr) std::ranges::reverse(channels.luma);
    WEFT_ASSIGN_OR_RETURN(picture, mixer_.Run(picture, channels));
    return sender_.Send(cc, picture, OutputAccess<ImageFrame>(cc, cc->Outputs().begin()));
  }

 private:
  ChannelMixer mixer_;
  FrameSender sender_;
};
WEFT_REGISTER_CALCULATOR(ColorConvertCalculator);

}  // namespace
}  // namespace weft::internal::image
