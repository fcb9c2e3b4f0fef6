// From RGB to the planes that nearly every video is encoded from.

#ifndef WEFT_MEDIA_VIDEO_YUV420_H_
#define WEFT_MEDIA_VIDEO_YUV420_H_

#include <cstdint>

#include "weft/formats/memory/luma_shares.h"

namespace weft::internal {

inline constexpr int kNarrowestYuv420 = 32;

constexpr bool FitsYuv420(int width, int height) {
  return width >= kNarrowestYuv420 && width % 2 == 0 && height % 2 == 0;
}

// From dense RGB bytes to Y, U and V in video's limited range. Each chroma sample is the mean of
// its four pixels. Requires FitsYuv420.
void RgbToYuv420(const uint8_t* rgb, int width, int height, LumaShares shares,
                 uint8_t* const planes[3], const int pitches[3]);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_YUV420_H_
