#include "weft/media/pixels.h"

#include <algorithm>
#include <span>

extern "C" {
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
}

#include "weft/media/tensor_packet.h"

namespace weft::internal {
namespace {

struct FormatPair {
  PixelFormat format;
  AVPixelFormat uint8;
  AVPixelFormat uint16;
};

constexpr FormatPair kFormats[] = {
    {PixelFormat::kGray, AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY16},
    {PixelFormat::kGrayAlpha, AV_PIX_FMT_YA8, AV_PIX_FMT_YA16},
    {PixelFormat::kRgb, AV_PIX_FMT_RGB24, AV_PIX_FMT_RGB48},
    {PixelFormat::kRgba, AV_PIX_FMT_RGBA, AV_PIX_FMT_RGBA64},
    {PixelFormat::kBgra, AV_PIX_FMT_BGRA, AV_PIX_FMT_BGRA64},
};

AVPixelFormat ToAv(PixelFormat format, bool deep) {
  for (const FormatPair& pair : kFormats) {
    if (pair.format == format) return deep ? pair.uint16 : pair.uint8;
  }
  return AV_PIX_FMT_NONE;
}

bool HasTransparentColor(const AVFrame& frame) {
  const std::span palette(reinterpret_cast<const uint32_t*>(frame.data[1]), AVPALETTE_COUNT);
  return std::ranges::any_of(palette, [](uint32_t argb) { return argb >> 24 != 0xff; });
}

}  // namespace

AVPixelFormat ImagePixelFormat(const AVFrame& frame, bool may_have_alpha, Pixels pixels) {
  if (pixels == Pixels::kRgb) return AV_PIX_FMT_RGB24;
  if (pixels == Pixels::kRgba) return AV_PIX_FMT_RGBA;
  if (frame.format == AV_PIX_FMT_PAL8) {
    return may_have_alpha && HasTransparentColor(frame) ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
  }
  const AVPixFmtDescriptor& source = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const bool alpha = may_have_alpha && (source.flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  const bool deep = pixels == Pixels::kAsStored && source.comp[0].depth >= 16;
  if (source.nb_components < 3 && (pixels == Pixels::kAsStored || !alpha)) {
    return ToAv(alpha ? PixelFormat::kGrayAlpha : PixelFormat::kGray, deep);
  }
  return ToAv(alpha ? PixelFormat::kRgba : PixelFormat::kRgb, deep);
}

absl::StatusOr<Image> ImageFromFrame(const AVFrame& frame, const Placement& destination) {
  const FormatPair* pair = std::ranges::find_if(kFormats, [&](const FormatPair& candidate) {
    return frame.format == candidate.uint8 || frame.format == candidate.uint16;
  });
  WEFT_RET_CHECK(pair != std::end(kFormats));
  const ElementType type = frame.format == pair->uint8 ? ElementType::kUInt8 : ElementType::kUInt16;
  WEFT_ASSIGN_OR_RETURN(Image image,
                        Image::Create(pair->format, frame.width, frame.height, type, destination));
  WEFT_ASSIGN_OR_RETURN(const auto pixels, image.Write<HostView>());
  const int row_bytes = image.bytes() / image.height();
  av_image_copy_plane(pixels.buffer<uint8_t>(), row_bytes, frame.data[0], frame.linesize[0],
                      row_bytes, frame.height);
  return image;
}

absl::StatusOr<AvPtr<AVFrame>> FrameFromPacket(const Packet& packet) {
  WEFT_ASSIGN_OR_RETURN(const Tensor tensor, TensorFromPacket(packet));
  WEFT_ASSIGN_OR_RETURN(const Image image, Image::FromTensor(tensor));
  const ElementType type = image.element_type();
  if (type != ElementType::kUInt8 && type != ElementType::kUInt16) {
    return InvalidArgument() << "a picture's elements are uint8 or uint16, not " << type
                             << "; cast them, or write .npy";
  }
  AvPtr<AVFrame> frame = Own(av_frame_alloc());
  frame->width = image.width();
  frame->height = image.height();
  frame->format = ToAv(image.format(), type == ElementType::kUInt16);
  WEFT_RETURN_IF_ERROR(AvStatus(av_frame_get_buffer(frame.get(), 0)))
      << "cannot encode a picture of shape " << tensor.shape();
  WEFT_ASSIGN_OR_RETURN(const auto pixels, image.Read<HostView>());
  const int row_bytes = image.bytes() / image.height();
  av_image_copy_plane(frame->data[0], frame->linesize[0], pixels.buffer<uint8_t>(), row_bytes,
                      row_bytes, image.height());
  return frame;
}

}  // namespace weft::internal
