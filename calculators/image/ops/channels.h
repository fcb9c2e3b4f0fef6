// Makes each channel of an 8-bit picture from another's channels, their luma, a constant or a mask.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_CHANNELS_H_
#define WEFT_CALCULATORS_IMAGE_OPS_CHANNELS_H_

#include <array>

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

struct Channels {
  // 0 to 3 are the picture's own. A gray one has its value in 0 to 2, and a missing alpha is 255.
  enum Source { kLuma = 4, kConstant, kMask };

  PixelFormat format;
  std::array<int, 4> sources;
  std::array<float, 3> luma = kRec601Luma;
  uint8_t constant = 0;
  // Of the picture's size. Its first channel counts: bytes as they are, and floats times 255.
  Image mask;
};

class ChannelMixer {
 public:
  ChannelMixer();

  absl::StatusOr<Image> Run(const Image& picture, const Channels& channels);

 private:
  ElementRunner runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_CHANNELS_H_
