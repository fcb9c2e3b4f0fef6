// Calculators that work on each pixel's channels.

#include <algorithm>
#include <array>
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

// From one GpuBuffer to another, both untagged or both VIDEO.
class VideoFilter : public Node {
 public:
  static constexpr Input<GpuBuffer>::Optional kIn{""};
  static constexpr Input<GpuBuffer>::Optional kVideo{"VIDEO"};
  static constexpr Output<GpuBuffer>::Optional kOut{""};
  static constexpr Output<GpuBuffer>::Optional kVideoOut{"VIDEO"};
  WEFT_NODE_CONTRACT(kIn, kVideo, kOut, kVideoOut);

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
  absl::StatusOr<Image> Apply(const Image& picture) override {
    constexpr int kLuma = Channels::kLuma;
    return mixer_.Run(picture, {picture.format(), {kLuma, kLuma, kLuma, 3}, kRec709Luma});
  }

  ChannelMixer mixer_;
};
WEFT_REGISTER_CALCULATOR(LuminanceCalculator);

// Lays a picture that has alpha over black, so that its hidden pixels count for nothing.
class FlattenAlphaCalculator : public VideoFilter {
  absl::StatusOr<Image> Apply(const Image& picture) override {
    if (picture.format() != kRgba) return picture;
    if (!black_) {
      WEFT_ASSIGN_OR_RETURN(black_, FlatPicture(kRgba, {1, 1}, {0, 0, 0}));
    }
    return blender_.Run(picture,
                        {.other = black_, .mask = picture, .mask_channel = 3, .invert_mask = true});
  }

  Image black_;
  Blender blender_;
};
WEFT_REGISTER_CALCULATOR(FlattenAlphaCalculator);

// Makes a gray picture RGB, and keeps its alpha and its element type. Others pass as they are.
class GrayToColorCalculator : public Node {
 public:
  static constexpr Input<Tensor> kIn{""};
  static constexpr Output<Tensor> kOut{""};
  WEFT_NODE_CONTRACT(kIn, kOut);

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
  absl::StatusOr<Image> Apply(const Image& picture) override { return finder_.Run(picture); }

  EdgeFinder finder_;
};
WEFT_REGISTER_CALCULATOR(SobelEdgesCalculator);

class SetAlphaCalculator : public PictureFilter {
 public:
  using Options = mediapipe::SetAlphaCalculatorOptions;

  static constexpr Input<AnyPicture>::Optional kAlpha{"ALPHA"};
  static constexpr Input<GpuBuffer>::Optional kAlphaGpu{"ALPHA_GPU"};
  WEFT_NODE_CONTRACT(kImage, kImageGpu, kAlpha, kAlphaGpu, kOut, kOutGpu);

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

// The input's tag, and not its format, says what order its channels have.
class ColorConvertCalculator : public Node {
 public:
  using In = Input<AnyPicture>::Optional;
  using Out = Output<ImageFrame>::Optional;
  static constexpr In kGrayIn{"GRAY_IN"}, kRgbIn{"RGB_IN"}, kBgrIn{"BGR_IN"}, kRgbaIn{"RGBA_IN"},
      kBgraIn{"BGRA_IN"};
  static constexpr Out kGrayOut{"GRAY_OUT"}, kRgbOut{"RGB_OUT"}, kRgbaOut{"RGBA_OUT"},
      kBgraOut{"BGRA_OUT"};
  WEFT_NODE_CONTRACT(kGrayIn, kRgbIn, kBgrIn, kRgbaIn, kBgraIn, kGrayOut, kRgbOut, kRgbaOut,
                     kBgraOut);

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
