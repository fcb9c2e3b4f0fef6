#include "weft/media/video/frame_converter.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

extern "C" {
#include <libavutil/pixdesc.h>
}

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "weft/media/video/ffmpeg_versions.h"
#include "weft/media/video/frames.h"
#include "weft/media/video/srgb.h"

namespace weft::internal {
namespace {

// The filters that apply a display matrix, to the nearest quarter turn. The matrix takes the pixel
// at (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y).
std::string TurningFilters(const uint8_t* matrix) {
  if (matrix == nullptr) return "";
  const auto* m = reinterpret_cast<const int32_t*>(matrix);
  const bool transposed = std::llabs(m[1]) > std::llabs(m[0]);
  return absl::StrCat(transposed ? ",transpose=cclock_flip" : "",
                      m[transposed ? 3 : 0] < 0 ? ",hflip" : "",
                      m[transposed ? 1 : 4] < 0 ? ",vflip" : "");
}

std::string SrgbFiltersFor(const AVFrame& frame) {
  return SrgbFilters({.primaries = frame.color_primaries, .transfer = frame.color_trc});
}

void CompleteColorTags(AVFrame& frame) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  const bool is_rgb = (av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_RGB) != 0;
  if (frame.colorspace == AVCOL_SPC_UNSPECIFIED && !is_rgb) {
    frame.colorspace = frame.color_primaries == AVCOL_PRI_BT2020
                           ? AVCOL_SPC_BT2020_NCL
                           : UsualMatrix(frame.width, frame.height);
  }
  if (frame.color_primaries == AVCOL_PRI_UNSPECIFIED && frame.colorspace == AVCOL_SPC_BT2020_NCL) {
    frame.color_primaries = AVCOL_PRI_BT2020;
  }
}

}  // namespace

FrameConverter::FrameConverter(const AVStream& track, Pixels pixels, Mirroring mirroring)
    : aspect_(track.sample_aspect_ratio),
      turning_(TurningFilters(SideDataOf(track, AV_PKT_DATA_DISPLAYMATRIX))),
      is_raw_(track.codecpar->codec_id == AV_CODEC_ID_RAWVIDEO),
      pixels_(pixels),
      mirroring_(mirroring) {}

absl::StatusOr<Image> FrameConverter::Convert(AVFrame& frame, const Placement& destination) {
  CompleteColorTags(frame);
  if (StaysInYuv(frame)) {
    std::string turning = Turning(frame);
    if (turning.empty()) return ImageFromYuvFrame(frame, /*copies=*/is_raw_);
    // Alone, vflip gives a frame whose rows run backwards.
    if (turning.ends_with("vflip")) turning += ",copy";
    WEFT_ASSIGN_OR_RETURN(const AvPtr<AVFrame> upright, filter_.Apply(turning.substr(1), frame));
    return ImageFromYuvFrame(*upright);
  }
  WEFT_ASSIGN_OR_RETURN(const std::string chain, ChainToRgb(frame));
  WEFT_ASSIGN_OR_RETURN(const AvPtr<AVFrame> shown, filter_.Apply(chain, frame));
  WEFT_ASSIGN_OR_RETURN(const Image image, ImageFromFrame(*shown, destination));
  return ConvertPixels(image, pixels_);
}

// The height stays, as in players. An even width keeps the video fit for every encoder.
double FrameConverter::ShownWidth(const AVFrame& frame) const {
  const AVRational aspect = aspect_.num > 0 ? aspect_ : frame.sample_aspect_ratio;
  const double width = frame.width;
  const double exact = aspect.num > 0 && aspect.den > 0 ? width * av_q2d(aspect) : width;
  return std::abs(exact - width) < 1 ? width : 2 * std::max(std::round(exact / 2), 1.0);
}

std::string FrameConverter::Turning(const AVFrame& frame) const {
  const AVFrameSideData* matrix = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  return absl::StrCat(matrix != nullptr ? TurningFilters(matrix->data) : turning_,
                      mirroring_ == kMirrored ? ",hflip" : "");
}

bool FrameConverter::StaysInYuv(const AVFrame& frame) const {
  // Flipping an odd side would give pixels their neighbours' chroma.
  const bool can_turn = frame.width % 2 == 0 && frame.height % 2 == 0;
  return pixels_ == Pixels::kAsStored && FitsYuvPlanes(frame) && ShownWidth(frame) == frame.width &&
         SrgbFiltersFor(frame).empty() && (can_turn || Turning(frame).empty());
}

// `scale` takes the colour matrix and range from the frame.
absl::StatusOr<std::string> FrameConverter::ChainToRgb(const AVFrame& frame) const {
  const double width = ShownWidth(frame);
  if (width > Image::kMaxSide) {
    return ResourceExhausted() << "with square pixels, a frame is past the limit of "
                               << Image::kMaxSide << " pixels a side";
  }
  const AVPixelFormat format = ImagePixelFormat(frame, pixels_);
  const std::string to_srgb = SrgbFiltersFor(frame);
  return absl::StrCat(absl::StrFormat("scale=%g:%d:flags=bicubic,", width, frame.height),
                      to_srgb.empty() ? absl::StrCat("format=", av_get_pix_fmt_name(format))
                                      : ThroughPlanarRgb(to_srgb, format),
                      Turning(frame));
}

}  // namespace weft::internal
