// What a picture file says about itself that libvips overlooks.

#ifndef WEFT_MEDIA_PICTURES_QUIRKS_H_
#define WEFT_MEDIA_PICTURES_QUIRKS_H_

#include <string>
#include <string_view>

#include "weft/media/video/srgb.h"

namespace weft::internal {

// Some programs write a PNG's EXIF chunk after its pixels, where libvips does not look.
void MoveExifForward(std::string& png);

ColorCodes PngColorCodes(std::string_view png);

// Whether it is a HEIC or AVIF file, animated or not.
bool IsHeif(std::string_view file);

// Of the main picture of a HEIC or AVIF file.
struct HeifTraits {
  ColorCodes colors;
  bool is_premultiplied = false;
};
HeifTraits ReadHeifTraits(std::string_view heif);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PICTURES_QUIRKS_H_
