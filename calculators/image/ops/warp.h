// Samples a picture of bytes or floats under an affine map, with OpenCV's arithmetic. Of a
// picture that is held as YUV, it converts only the pixels that it needs.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_WARP_H_
#define WEFT_CALCULATORS_IMAGE_OPS_WARP_H_

#include <array>
#include <optional>

#include "weft/calculators/image/ops/op.h"
#include "weft/calculators/image/ops/sampling.h"

namespace weft::internal::image {

struct Warp {
  enum Sampling { kNearest, kLinear, kCubic };
  using Color = std::array<uint8_t, 4>;

  Size size;
  // The result's pixel (x, y) is the picture's at (m0 x + m1 y + m2, m3 x + m4 y + m5).
  std::array<double, 6> matrix;
  // The same map with other rounding errors, for linear sampling. Ignored if they are not small.
  // A GPU may round a position the other way if it lies exactly half-way between two steps.
  std::optional<Perspective> perspective;
  Sampling sampling = kLinear;
  std::optional<Color> border;  // If empty, the pixels at the edge are repeated.

  // For bytes that are not sampled by cubics. The result of floats is floats.
  bool drop_alpha = false;
  // Samples are rounded to 8 bits, and then stored as sample * scale + bias.
  ElementType type = ElementType::kUInt8;
  float scale = 1;
  float bias = 0;
};

class Warper {
 public:
  Warper();

  absl::StatusOr<Image> Run(const Image& picture, const Warp& warp);

 private:
  ElementRunner runner_;
  ElementRunner cubic_runner_;
  ElementRunner perspective_runner_;
  ElementRunner yuv_runner_;
  ElementRunner yuv_perspective_runner_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_WARP_H_
