// Finds the damage that libvips paints over.

#ifndef WEFT_MEDIA_PICTURES_DAMAGE_H_
#define WEFT_MEDIA_PICTURES_DAMAGE_H_

#include <string_view>

#include "absl/status/status.h"

namespace weft::internal {

// Fails if the coded pixels end early, break off or run on. Stray bytes that cameras and editors
// leave around them are fine. It decodes the picture at its smallest scale.
absl::Status CheckJpeg(std::string_view jpeg);

// Fails if it ends within a block.
absl::Status CheckGif(std::string_view gif);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PICTURES_DAMAGE_H_
