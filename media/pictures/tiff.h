// The kinds of TIFF that libvips' own loader misreads or refuses.

#ifndef WEFT_MEDIA_PICTURES_TIFF_H_
#define WEFT_MEDIA_PICTURES_TIFF_H_

#include <string>

#include "weft/media/pictures/vips.h"

namespace weft::internal {

enum class TiffKind {
  kUsual,
  kYcbcr,      // Outside a JPEG stream.
  kOddLayout,  // Planes in tiles, or samples of 10, 12 or 14 bits.
};

// Both leave `tiff`, the file's contents, as it was.
TiffKind KindOfTiff(std::string& tiff);
// Gives RGB, with the file's orientation and profile attached.
absl::StatusOr<vips::VImage> DecodeYcbcrTiff(std::string& tiff);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PICTURES_TIFF_H_
