// The kinds of TIFF that libvips' own loader misreads or refuses.

#ifndef WEFT_MEDIA_PICTURES_TIFF_H_
#define WEFT_MEDIA_PICTURES_TIFF_H_

#include <string>

#include "weft/media/pictures/vips.h"

namespace weft::internal {

struct TiffTraits {
  bool is_ycbcr = false;        // Outside a JPEG stream.
  bool has_odd_layout = false;  // Planes in tiles, or samples of 10, 12 or 14 bits.
  int other_channels = 0;       // How many of the last are said to be neither colour nor alpha.
};

// Both leave `tiff`, the file's contents, as it was.
TiffTraits ReadTiffTraits(std::string& tiff);
// Gives RGB, with the file's orientation and profile attached.
absl::StatusOr<vips::VImage> DecodeYcbcrTiff(std::string& tiff);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PICTURES_TIFF_H_
