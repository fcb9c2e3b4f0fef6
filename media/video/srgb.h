// From HDR and wide colour to sRGB.

#ifndef WEFT_MEDIA_VIDEO_SRGB_H_
#define WEFT_MEDIA_VIDEO_SRGB_H_

#include <string>

#include "absl/status/statusor.h"
#include "weft/formats/image.h"

namespace weft::internal {

// A colour space, by the numbers of ITU-T H.273.
struct ColorCodes {
  static constexpr int kUnspecified = 2;

  int primaries = kUnspecified;
  int transfer = kUnspecified;
};

// The filters that take planar RGB of 16 bits to sRGB, or "" for a space that screens show as sRGB.
std::string SrgbFilters(ColorCodes from);

absl::StatusOr<Image> ConvertToSrgb(const Image& image, ColorCodes from);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_SRGB_H_
