// The EXIF orientation of a PNG, which FFmpeg skips.

#ifndef WEFT_MEDIA_EXIF_H_
#define WEFT_MEDIA_EXIF_H_

#include <cstdint>
#include <span>

namespace weft::internal {

// The tag's value, which should be 1 to 8, or 0 if none comes before the pixels.
int PngOrientation(std::span<const uint8_t> file);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_EXIF_H_
