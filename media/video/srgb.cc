#include "weft/media/video/srgb.h"

#include "absl/strings/str_format.h"
#include "weft/media/video/filter_graph.h"
#include "weft/media/video/frames.h"

namespace weft::internal {
namespace {

// In cd/m². White is that of ITU-R BT.2408, and the peak is the one that HLG assumes.
constexpr double kHdrWhite = 203;
constexpr double kHdrPeak = 1000;
// Light up to this share of white is kept. The rest of the range takes everything up to the peak.
constexpr double kKnee = 0.7;

bool IsWide(int primaries) {
  return primaries == AVCOL_PRI_BT2020 || primaries == AVCOL_PRI_SMPTE431 ||
         primaries == AVCOL_PRI_SMPTE432 || primaries == AVCOL_PRI_SMPTE428 ||
         primaries == AVCOL_PRI_FILM;
}

}  // namespace

std::string SrgbFilters(ColorCodes from) {
  const bool is_hdr =
      from.transfer == AVCOL_TRC_SMPTE2084 || from.transfer == AVCOL_TRC_ARIB_STD_B67;
  int primaries = IsWide(from.primaries) ? from.primaries : AVCOL_PRI_BT709;
  if (is_hdr) {
    if (from.primaries == ColorCodes::kUnspecified) primaries = AVCOL_PRI_BT2020;
    return absl::StrFormat(
        "zscale=pin=%d:tin=%d:p=bt709:t=linear:npl=%g,format=gbrpf32|gbrapf32,"
        "tonemap=mobius:param=%g:peak=%g:desat=0,zscale=t=bt709",
        primaries, from.transfer, kHdrWhite, kKnee, kHdrPeak / kHdrWhite);
  }
  if (from.transfer == AVCOL_TRC_LINEAR) {
    return absl::StrFormat("zscale=pin=%d:tin=linear:p=bt709:t=iec61966-2-1", primaries);
  }
  if (primaries == AVCOL_PRI_BT709) return "";
  // One curve on both sides leaves greys as they are.
  const int curve = from.transfer == AVCOL_TRC_IEC61966_2_1 ? from.transfer : AVCOL_TRC_BT709;
  return absl::StrFormat("zscale=pin=%1$d:tin=%2$d:p=bt709:t=%2$d", primaries, curve);
}

absl::StatusOr<Image> ConvertToSrgb(const Image& image, ColorCodes from) {
  const std::string filters = SrgbFilters(from);
  if (filters.empty()) return image;
  CaptureAvLog();
  WEFT_ASSIGN_OR_RETURN(AvPtr<AVFrame> frame, FrameFromImage(image));
  const AVPixelFormat format = ImagePixelFormat(*frame, Pixels::kEightBits);
  WEFT_ASSIGN_OR_RETURN(frame, FrameFilter().Apply(ThroughPlanarRgb(filters, format), *frame));
  return ImageFromFrame(*frame, {});
}

}  // namespace weft::internal
