// From a picture's own colour space to sRGB.

#ifndef WEFT_MEDIA_PICTURES_PROFILES_H_
#define WEFT_MEDIA_PICTURES_PROFILES_H_

#include "weft/media/pictures/vips.h"

namespace weft::internal {

// Gives grey or RGB with the picture's alpha, in uchar or ushort. A picture that has no ICC
// profile, or one that describes sRGB, keeps its values.
absl::StatusOr<vips::VImage> InSrgb(const vips::VImage& picture);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PICTURES_PROFILES_H_
