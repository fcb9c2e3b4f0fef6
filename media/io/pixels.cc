#include "weft/media/io/pixels.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "weft/media/io/tensor_packet.h"

namespace weft::internal {
namespace {

bool IsGrey(PixelFormat format) { return ChannelCount(format) < 3; }
bool HasAlpha(PixelFormat format) { return ChannelCount(format) % 2 == 0; }

// `to` is not BGRA, and is grey only if `from` is.
template <typename In, typename Out>
void Convert(std::span<const In> input, PixelFormat from, std::span<Out> output, PixelFormat to) {
  constexpr uint32_t kFull = std::numeric_limits<In>::max();
  constexpr uint32_t kStep = kFull / std::numeric_limits<Out>::max();
  const auto narrow = [](uint32_t value) { return static_cast<Out>((value + kStep / 2) / kStep); };
  const int channels = ChannelCount(from);
  const int colors = IsGrey(to) ? 1 : 3;
  const int red = from == PixelFormat::kBgra ? 2 : 0;
  const int color_stride = IsGrey(from) ? 0 : 1 - red;
  const bool has_alpha = HasAlpha(from);
  const bool keeps_alpha = HasAlpha(to);

  Out* out = output.data();
  for (const In* in = input.data(); in != input.data() + input.size(); in += channels) {
    const uint32_t alpha = has_alpha ? in[channels - 1] : kFull;
    for (int color = 0; color < colors; ++color) {
      uint32_t value = in[red + color * color_stride];
      if (!keeps_alpha && alpha != kFull) {
        value = kFull - ((kFull - value) * alpha + kFull / 2) / kFull;
      }
      *out++ = narrow(value);
    }
    if (keeps_alpha) *out++ = narrow(alpha);
  }
}

// A mask's values are from 0 to 1. Any other floats have no agreed white, so they are refused.
absl::StatusOr<Image> GreyFromMask(const Image& mask) {
  constexpr float kSlack = 0.5f / 255;
  WEFT_ASSIGN_OR_RETURN(Image grey, Image::Create(PixelFormat::kGray, mask.width(), mask.height()));
  WEFT_ASSIGN_OR_RETURN(const auto in, mask.Read<HostView>());
  WEFT_ASSIGN_OR_RETURN(const auto out, grey.Write<HostView>());
  for (uint8_t* level = out.buffer<uint8_t>(); const float value : in.elements<float>()) {
    const bool is_fraction = value > -kSlack && value < 1 + kSlack;
    if (!is_fraction) {
      return InvalidArgument() << "a float32 picture must be a mask, from 0 to 1, but this one has "
                               << value << "; cast it, or write .npy";
    }
    *level++ = static_cast<uint8_t>(std::lrint(std::clamp(value, 0.0f, 1.0f) * 255));
  }
  return grey;
}

}  // namespace

PixelFormat FormatFor(Pixels pixels, PixelFormat format) {
  if (pixels == Pixels::kRgb) return PixelFormat::kRgb;
  if (pixels == Pixels::kRgba || (pixels == Pixels::kEightBits && HasAlpha(format))) {
    return PixelFormat::kRgba;
  }
  if (pixels == Pixels::kOpaque) return IsGrey(format) ? PixelFormat::kGray : PixelFormat::kRgb;
  return format == PixelFormat::kBgra ? PixelFormat::kRgba : format;
}

absl::StatusOr<Image> ConvertPixels(const Image& image, Pixels pixels) {
  const PixelFormat from = image.format();
  const PixelFormat to = FormatFor(pixels, from);
  const ElementType type = pixels == Pixels::kAsStored ? image.element_type() : ElementType::kUInt8;
  if (to == from && type == image.element_type()) return image;

  WEFT_ASSIGN_OR_RETURN(Image result, Image::Create(to, image.width(), image.height(), type));
  WEFT_ASSIGN_OR_RETURN(const auto in, image.Read<HostView>());
  WEFT_ASSIGN_OR_RETURN(const auto out, result.Write<HostView>());
  if (type == ElementType::kUInt16) {
    Convert(in.elements<uint16_t>(), from, out.elements<uint16_t>(), to);
  } else if (image.element_type() == ElementType::kUInt16) {
    Convert(in.elements<uint16_t>(), from, out.elements<uint8_t>(), to);
  } else {
    Convert(in.elements<uint8_t>(), from, out.elements<uint8_t>(), to);
  }
  return result;
}

absl::StatusOr<Image> PictureFromPacket(const Packet& packet, Pixels pixels) {
  WEFT_ASSIGN_OR_RETURN(const Tensor tensor, TensorFromPacket(packet));
  WEFT_ASSIGN_OR_RETURN(Image image, Image::FromTensor(tensor));
  if (image.element_type() == ElementType::kFloat32 && image.channels() == 1 && image.bytes() > 0) {
    WEFT_ASSIGN_OR_RETURN(image, GreyFromMask(image));
  }
  const ElementType type = image.element_type();
  if (type != ElementType::kUInt8 && type != ElementType::kUInt16) {
    return InvalidArgument() << "a picture's elements are uint8 or uint16, not " << type
                             << "; cast them, or write .npy";
  }
  if (image.bytes() == 0) {
    return InvalidArgument() << "a picture of shape " << tensor.shape() << " has no pixels";
  }
  return ConvertPixels(image, pixels);
}

}  // namespace weft::internal
