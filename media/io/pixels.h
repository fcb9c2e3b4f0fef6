// Changing a picture's channels and depth to what a file or a consumer takes.

#ifndef WEFT_MEDIA_IO_PIXELS_H_
#define WEFT_MEDIA_IO_PIXELS_H_

#include "weft/formats/image.h"
#include "weft/framework/packet.h"

namespace weft::internal {

enum class Pixels {
  kAsStored,   // Grey or RGB, with or without alpha, of 8 or 16 bits.
  kEightBits,  // Grey, RGB or RGBA, whichever is nearest.
  kOpaque,     // Grey or RGB, of 8 bits.
  kRgb,        // Of 8 bits.
  kRgba,       // Likewise.
};

// What `pixels` makes of a picture in `format`.
PixelFormat FormatFor(Pixels pixels, PixelFormat format);

// `image` is of uint8 or uint16, and is returned as it is if it fits. A picture that loses its
// alpha is laid over white.
absl::StatusOr<Image> ConvertPixels(const Image& image, Pixels pixels);

// Fails unless the packet holds a picture of uint8 or uint16, or a float32 mask, which becomes
// grey.
absl::StatusOr<Image> PictureFromPacket(const Packet& packet, Pixels pixels);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_PIXELS_H_
