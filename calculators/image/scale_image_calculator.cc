#include "mediapipe/calculators/image/scale_image_calculator.pb.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/framing.h"
#include "weft/calculators/image/ops/channels.h"
#include "weft/calculators/image/ops/light.h"
#include "weft/calculators/image/ops/resize.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/formats/video_header.h"

namespace weft::internal::image {
namespace {

using mediapipe::ImageFormat;
using ScaleOptions = mediapipe::ScaleImageCalculatorOptions;

// 0 if there is no limit.
absl::StatusOr<double> ParseRatio(const std::string& text, const char* what) {
  if (text.empty()) return 0;
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('/', 1));
  double width = 0, height = 1;
  const bool is_read = absl::SimpleAtod(parts.first, &width) &&
                       (parts.first == text || absl::SimpleAtod(parts.second, &height));
  if (is_read && width >= 0 && height > 0 && std::isfinite(width / height)) return width / height;
  return InvalidArgument() << what << " must be a fraction such as \"16/9\", not \"" << text << '"';
}

// Rounds down. A side that is too long stays so, and is refused when the picture is made.
int Even(double side) { return 2 * static_cast<int>(std::min(side / 2, 1.0 * Image::kMaxSide)); }

// The sizes that the options ask for.
class Sizer {
 public:
  struct Sizes {
    Size cropped;
    Size result;
  };

  static absl::StatusOr<Sizer> Of(const ScaleOptions& options) {
    WEFT_RETURN_IF_ERROR(CheckFormats(options));
    constexpr Limit kSide = {0, Image::kMaxSide, "from 0 to 32768"};
    WEFT_RETURN_IF_ERROR(CheckLimits(options, {{kSide, {"target_width", "target_height"}}}));
    const bool has_target = options.target_width() > 0 || options.target_height() > 0;
    if (options.scale_to_multiple_of() != 2 &&
        (options.target_max_area() > 0 || (has_target && options.preserve_aspect_ratio()))) {
      return InvalidArgument() << "scale_to_multiple_of must be 2 where the aspect ratio is kept";
    }
    Sizer sizer;
    sizer.options_ = options;
    WEFT_ASSIGN_OR_RETURN(sizer.least_, ParseRatio(options.min_aspect_ratio(), "min_aspect_ratio"));
    WEFT_ASSIGN_OR_RETURN(sizer.most_, ParseRatio(options.max_aspect_ratio(), "max_aspect_ratio"));
    if (sizer.most_ > 0 && sizer.least_ > sizer.most_) {
      return InvalidArgument() << "min_aspect_ratio is above max_aspect_ratio";
    }
    return sizer;
  }

  const ScaleOptions& options() const { return options_; }

  absl::StatusOr<Sizes> For(Size picture) const {
    const Size cropped = Cropped(picture);
    Size result = cropped.width > 0 && cropped.height > 0 ? Scaled(cropped) : cropped;
    if (result.width < 1 || result.height < 1) {
      return InvalidArgument() << "the options make a picture of " << picture.width << " by "
                               << picture.height << " into one of " << result.width << " by "
                               << result.height;
    }
    if (options_.algorithm() == ScaleOptions::DEFAULT_WITHOUT_UPSCALE && Grows(cropped, result)) {
      result = cropped;
    }
    return Sizes{cropped, result};
  }

  static bool Grows(Size from, Size to) { return to.width > from.width || to.height > from.height; }

 private:
  static absl::Status CheckFormats(const ScaleOptions& options) {
    for (const ImageFormat::Format format : {options.input_format(), options.output_format()}) {
      if (format != ImageFormat::YCBCR420P && format != ImageFormat::YCBCR420P10) continue;
      return Unimplemented() << "Weft has no YUV pictures, and its video readers give RGB; leave "
                                "out the format "
                             << ImageFormat::Format_Name(format);
    }
    const ImageFormat::Format format = options.output_format();
    if (format == ImageFormat::UNKNOWN || format == ImageFormat::SRGB ||
        format == ImageFormat::SRGBA) {
      return absl::OkStatus();
    }
    return InvalidArgument() << "output_format must be SRGB or SRGBA, not "
                             << ImageFormat::Format_Name(format);
  }

  Size Cropped(Size picture) const {
    const double ratio = 1.0 * picture.width / picture.height;
    if (most_ > 0 && ratio > most_) return {Even(picture.height * most_), picture.height};
    if (least_ > 0 && ratio < least_) return {picture.width, Even(picture.width / least_)};
    return picture;
  }

  Size Scaled(Size from) const {
    Size target = {options_.target_width(), options_.target_height()};
    if (const int area = options_.target_max_area(); area > 0 && from.width * from.height > area) {
      const double height = std::sqrt(1.0 * area * from.height / from.width);
      return InShape(from, {0, std::max(1, static_cast<int>(height))});
    }
    if (options_.preserve_aspect_ratio() && target != Size()) return InShape(from, target);
    const int multiple = std::max(1, options_.scale_to_multiple_of());
    const auto side = [&](int asked, int own) {
      return (asked > 0 ? asked : own) / multiple * multiple;
    };
    return {side(target.width, from.width), side(target.height, from.height)};
  }

  // At least one of the target's sides is positive.
  static Size InShape(Size from, Size target) {
    const auto even = [](double side) { return std::max(1, Even(side)); };
    const Size by_width = {even(target.width), even(1.0 * target.width * from.height / from.width)};
    if (target.width > 0 && (target.height == 0 || by_width.height <= target.height))
      return by_width;
    return {even(1.0 * target.height * from.width / from.height), even(target.height)};
  }

  ScaleOptions options_;
  double least_ = 0;
  double most_ = 0;
};

class ScaleImageCalculator : public Node {
 public:
  static constexpr Input<AnyPicture>::Optional kIn{
      "",
      "The picture, which is worked on where it is: on the host or on a GPU. Connect either this "
      "or FRAMES. If the stream has a VideoHeader, each picture must have its size."};
  static constexpr Input<AnyPicture>::Optional kFrames{
      "FRAMES", "The same as the untagged input, in its place."};
  static constexpr Input<VideoHeader>::Optional kHeader{"VIDEO_HEADER",
                                                        "The video's header, at PreStream."};
  static constexpr Input<ScaleOptions>::Optional kOverrides{
      "OVERRIDE_OPTIONS",
      "Options to merge over the node's own, at PreStream. The picture's stream may then have no "
      "header."};
  static constexpr Output<ImageFrame>::Optional kOut{
      "",
      "The result in 8 bits, on the host. Its stream gets the input's header, with the new size "
      "and format. Connect either this or FRAMES."};
  static constexpr Output<ImageFrame>::Optional kFramesOut{
      "FRAMES", "The same as the untagged output, in its place."};
  static constexpr Output<VideoHeader>::Optional kHeaderOut{
      "VIDEO_HEADER",
      "The header from VIDEO_HEADER or else from the picture's stream, with the new size and "
      "format, at PreStream."};
  WEFT_NODE_CONTRACT(
      Summary("Crops a picture about its centre to a range of shapes, and then scales it. By "
              "default it crops whatever is wider than 16:9 or taller than 9:16, and makes both "
              "sides even. It shrinks by averaging areas, and enlarges in linear light."),
      kIn, kFrames, kHeader, kOverrides, kOut, kFramesOut, kHeaderOut, ReadsOptions<ScaleOptions>(),
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(UseOnePictureInput(cc, {"", "FRAMES"}));
    WEFT_RETURN_IF_ERROR(NeedOneOutput(cc, {"", "FRAMES"}));
    return Sizer::Of(cc->Options<ScaleOptions>()).status();
  }

  absl::Status Open(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(sizer_, Sizer::Of(cc->Options<ScaleOptions>()));
    const Packet header = (kIn(cc).IsConnected() ? kIn : kFrames)(cc).Header();
    if (!header.Has<VideoHeader>()) return absl::OkStatus();
    if (kOverrides(cc).IsConnected()) {
      return InvalidArgument() << "OVERRIDE_OPTIONS comes too late for a stream that has a header";
    }
    promised_ = {header.Get<VideoHeader>().width, header.Get<VideoHeader>().height};
    WEFT_ASSIGN_OR_RETURN(const VideoHeader scaled, ScaledHeader(header.Get<VideoHeader>()));
    Out(cc).SetHeader(MakePacket<VideoHeader>(scaled));
    if (!kHeader(cc).IsConnected()) kHeaderOut(cc).Send(scaled, Timestamp::PreStream());
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (!kOverrides(cc).IsEmpty()) WEFT_RETURN_IF_ERROR(Override(cc)) << kOverrides.Tag();
    if (!kHeader(cc).IsEmpty()) {
      WEFT_ASSIGN_OR_RETURN(const VideoHeader scaled, ScaledHeader(*kHeader(cc)));
      kHeaderOut(cc).Send(scaled);
    }
    WEFT_ASSIGN_OR_RETURN(Image picture, PictureIn(cc, {"", "FRAMES"}, Takes::kGrayOrRgb));
    if (!picture) return absl::OkStatus();
    const Size size = SizeOf(picture);
    if (IsKnown(promised_) && size != promised_) {
      return InvalidArgument() << "the picture is " << size.width << " by " << size.height
                               << ", but its stream's header says " << promised_.width << " by "
                               << promised_.height;
    }
    WEFT_ASSIGN_OR_RETURN(const Sizer::Sizes sizes, sizer_.For(size));
    if (sizes.cropped != size) {
      WEFT_ASSIGN_OR_RETURN(picture, warper_.Run(picture, Centered(size, sizes.cropped)));
    }
    WEFT_ASSIGN_OR_RETURN(picture, Sizer::Grows(sizes.cropped, sizes.result)
                                       ? Enlarged(picture, sizes.result)
                                       : resizer_.Run(picture, sizes.result, Filter::kArea));
    WEFT_ASSIGN_OR_RETURN(picture, InOutputFormat(picture));
    return sender_.Send(cc, picture, Out(cc));
  }

 private:
  static OutputAccess<ImageFrame> Out(CalculatorContext* cc) {
    return (kOut(cc).IsConnected() ? kOut : kFramesOut)(cc);
  }
  static bool IsKnown(Size size) { return size.width > 0 && size.height > 0; }

  absl::Status Override(CalculatorContext* cc) {
    if (cc->InputTimestamp() != Timestamp::PreStream()) {
      return InvalidArgument() << "its packet must be at PreStream";
    }
    ScaleOptions options = cc->Options<ScaleOptions>();
    options.MergeFrom(*kOverrides(cc));
    WEFT_ASSIGN_OR_RETURN(sizer_, Sizer::Of(options));
    return absl::OkStatus();
  }

  absl::StatusOr<VideoHeader> ScaledHeader(VideoHeader header) const {
    const ImageFormat::Format format = sizer_.options().output_format();
    if (format != ImageFormat::UNKNOWN) header.format = format;
    if (!IsKnown({header.width, header.height})) return header;
    if (std::max(header.width, header.height) > Image::kMaxSide) {
      return InvalidArgument() << "the header's sides may be at most " << Image::kMaxSide;
    }
    WEFT_ASSIGN_OR_RETURN(const Sizer::Sizes sizes, sizer_.For({header.width, header.height}));
    header.width = sizes.result.width;
    header.height = sizes.result.height;
    return header;
  }

  absl::StatusOr<Image> Enlarged(const Image& picture, Size size) {
    WEFT_ASSIGN_OR_RETURN(Image light, light_.ToLinear(picture));
    const ScaleOptions::ScaleAlgorithm algorithm = sizer_.options().algorithm();
    if (algorithm == ScaleOptions::LINEAR || algorithm == ScaleOptions::AREA) {
      const Filter filter = algorithm == ScaleOptions::AREA ? Filter::kArea : Filter::kLinear;
      WEFT_ASSIGN_OR_RETURN(light, resizer_.Run(light, size, filter));
    } else {
      const double x = 1.0 * picture.width() / size.width, y = 1.0 * picture.height() / size.height;
      const Warp stretch = {
          .size = size, .matrix = {x, 0, (x - 1) / 2, 0, y, (y - 1) / 2}, .sampling = Warp::kCubic};
      WEFT_ASSIGN_OR_RETURN(light, warper_.Run(light, stretch));
    }
    return light_.ToSrgb(light);
  }

  absl::StatusOr<Image> InOutputFormat(const Image& picture) {
    const ImageFormat::Format asked = sizer_.options().output_format();
    const PixelFormat format = asked == ImageFormat::SRGB ? PixelFormat::kRgb : PixelFormat::kRgba;
    if (asked == ImageFormat::UNKNOWN || format == picture.format()) return picture;
    return mixer_.Run(picture, {format, {0, 1, 2, 3}});
  }

  Sizer sizer_;
  Size promised_;  // By the stream's header.
  Warper warper_;
  Resizer resizer_;
  LightConverter light_;
  ChannelMixer mixer_;
  FrameSender sender_;
};
WEFT_REGISTER_CALCULATOR(ScaleImageCalculator);

}  // namespace
}  // namespace weft::internal::image
