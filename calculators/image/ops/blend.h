// Fades an 8-bit RGB or RGBA picture into another, or into one colour, by a mask.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_BLEND_H_
#define WEFT_CALCULATORS_IMAGE_OPS_BLEND_H_

#include "weft/calculators/image/ops/channels.h"
#include "weft/calculators/image/ops/resize.h"

namespace weft::internal::image {

struct Blend {
  // Both are stretched to the picture's size.
  Image other;           // In the picture's format. It shows where the mask is full.
  Image mask;            // Bytes or floats.
  int mask_channel = 0;  // The mask's last channel is used if it has fewer.
  bool invert_mask = false;
  bool by_luma = false;  // Dark pixels then change less.
};

class Blender {
 public:
  Blender();

  absl::StatusOr<Image> Run(const Image& picture, Blend blend);

 private:
  // Gives the mask with one channel, and on the GPU if the picture is there.
  absl::StatusOr<Image> FitMask(const Image& picture, const Blend& blend);

  ChannelMixer mixer_;
  Resizer resizer_;
  ElementRunner runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_BLEND_H_
