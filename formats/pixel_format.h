// What the last axis of a picture means.

#ifndef WEFT_FORMATS_PIXEL_FORMAT_H_
#define WEFT_FORMATS_PIXEL_FORMAT_H_

#include <iosfwd>

namespace weft {

// The order of a pixel's channels. Their depth is the tensor's element type.
enum class PixelFormat { kNone, kGray, kGrayAlpha, kRgb, kRgba, kBgra };

// 0 for kNone.
int ChannelCount(PixelFormat format);

std::ostream& operator<<(std::ostream& out, PixelFormat format);

}  // namespace weft

#endif  // WEFT_FORMATS_PIXEL_FORMAT_H_
