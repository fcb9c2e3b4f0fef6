#include "weft/media/video/frames.h"

#include <algorithm>
#include <span>

extern "C" {
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
}

#include "absl/strings/str_cat.h"
#include "weft/formats/yuv.h"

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
};

AVPixelFormat ToAv(PixelFormat format, bool deep) {
  for (const FormatPair& pair : kFormats) {
    if (pair.format == format) return deep ? pair.uint16 : pair.uint8;
  }
  return AV_PIX_FMT_NONE;
}

bool HasAlpha(AVPixelFormat format) {
  return (av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
}

PixelFormat ChannelsOf(const AVFrame& frame) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  if (format == AV_PIX_FMT_PAL8) {
    const std::span palette(reinterpret_cast<const uint32_t*>(frame.data[1]), AVPALETTE_COUNT);
    const auto is_opaque = [](uint32_t argb) { return argb >> 24 == 0xff; };
    return std::ranges::all_of(palette, is_opaque) ? PixelFormat::kRgb : PixelFormat::kRgba;
  }
  if (av_pix_fmt_desc_get(format)->nb_components < 3) {
    return HasAlpha(format) ? PixelFormat::kGrayAlpha : PixelFormat::kGray;
  }
  return HasAlpha(format) ? PixelFormat::kRgba : PixelFormat::kRgb;
}

}  // namespace

AVPixelFormat ImagePixelFormat(const AVFrame& frame, Pixels pixels) {
  const PixelFormat stored = ChannelsOf(frame);
  const int depth = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[0].depth;
  if (pixels == Pixels::kAsStored) return ToAv(stored, depth >= 16);
  return HasAlpha(ToAv(stored, false)) ? AV_PIX_FMT_RGBA : ToAv(FormatFor(pixels, stored), false);
}

std::string ThroughPlanarRgb(const std::string& filters, AVPixelFormat format) {
  const bool is_deep = av_pix_fmt_desc_get(format)->comp[0].depth > 8;
  const char* planar = HasAlpha(format) ? "gbrap" : "gbrp";
  return absl::StrCat("format=", planar, "16,", filters, ",format=", planar, is_deep ? "16" : "",
                      ",scale,format=", av_get_pix_fmt_name(format));
}

AVColorSpace UsualMatrix(int width, int height) {
  const bool is_hd = std::max(width, height) >= 1280 || std::min(width, height) > 576;
  return is_hd ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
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

bool FitsYuvPlanes(const AVFrame& frame) {
  constexpr int kLayouts[] = {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_NV12,
                              AV_PIX_FMT_NV21};
  constexpr AVColorSpace kMatrices[] = {AVCOL_SPC_BT709, AVCOL_SPC_BT470BG, AVCOL_SPC_SMPTE170M};
  return std::ranges::count(kLayouts, frame.format) > 0 &&
         std::ranges::count(kMatrices, frame.colorspace) > 0;
}

absl::StatusOr<Image> ImageFromYuvFrame(const AVFrame& frame, bool copies) {
  using enum YuvColors;
  const bool is_full = frame.color_range == AVCOL_RANGE_JPEG || frame.format == AV_PIX_FMT_YUVJ420P;
  YuvMemory memory = {.width = frame.width, .height = frame.height};
  memory.colors = frame.colorspace == AVCOL_SPC_BT709 ? (is_full ? kBt709Full : kBt709Limited)
                                                      : (is_full ? kBt601Full : kBt601Limited);
  const auto plane = [&](int component, int rows) {
    const AVComponentDescriptor& where =
        av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[component];
    const int64_t stride = frame.linesize[where.plane];
    return YuvMemory::Plane{frame.data[where.plane] + where.offset, rows * stride - where.offset,
                            stride, where.step};
  };
  memory.luma = plane(0, frame.height);
  memory.cb = plane(1, (frame.height + 1) / 2);
  memory.cr = plane(2, (frame.height + 1) / 2);
  if (copies) return CopyYuv(memory);
  const std::shared_ptr<AVFrame> owner = Own(av_frame_clone(&frame));
  return WrapYuv(memory, [owner] {});
}

absl::StatusOr<AvPtr<AVFrame>> FrameFromImage(const Image& image) {
  AvPtr<AVFrame> frame = Own(av_frame_alloc());
  frame->width = image.width();
  frame->height = image.height();
  frame->format = ToAv(image.format(), image.element_type() == ElementType::kUInt16);
  WEFT_RETURN_IF_ERROR(AvStatus(av_frame_get_buffer(frame.get(), 0)))
      << "cannot encode a picture of " << image.width() << "x" << image.height();
  WEFT_ASSIGN_OR_RETURN(const auto pixels, image.Read<HostView>());
  const int row_bytes = image.bytes() / image.height();
  av_image_copy_plane(frame->data[0], frame->linesize[0], pixels.buffer<uint8_t>(), row_bytes,
                      row_bytes, image.height());
  return frame;
}

}  // namespace weft::internal
