// The inner loops of a warp on the CPU, each built for several instruction sets. They find where a
// row of the result lies in the source, and then sample there. Rows are as in rows.h.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_SAMPLING_H_
#define WEFT_CALCULATORS_IMAGE_OPS_SAMPLING_H_

#include <array>
#include <cstdint>
#include <vector>

#include "weft/calculators/image/ops/rows.h"
#include "weft/formats/memory/yuv_rows.h"

namespace weft::internal::image {

// In steps, which are the fractions of a pixel that OpenCV rounds to. Pixel centres are whole.
struct Positions {
  static constexpr int kStepBits = 5, kSteps = 1 << kStepBits;
  static constexpr int kFarthest = 1 << 24;

  explicit Positions(int count)
      : count(count), x(ScratchRow<int32_t>(count)), y(ScratchRow<int32_t>(count)) {}

  int count;
  std::vector<int32_t> x, y;
};

// `m` is as Warp::matrix, but gives units of 2^shift steps, to which the positions are rounded.
void LocateAffine(const std::array<float, 6>& m, int shift, int row, Positions& at);

// Maps (x, y, 1) to a multiple of the source's (x, y, 1), row by row.
using Perspective = std::array<double, 9>;
void LocateInPerspective(const Perspective& m, int row, Positions& at);

struct Source {
  const uint8_t* pixels;
  int width, height;
  int pixel_bytes;  // At most 4.
  int64_t stride;
  bool replicate;
  uint32_t border;               // The pixel beyond the edges, unless they are replicated.
  const YuvRows* yuv = nullptr;  // In place of `pixels` and `stride`. A pixel then has 4 bytes.
};

// Shrinking skips rows, which the processor would not foresee.
void Prefetch(const Source& source, const Positions& at);

// Both are bilinear. The first gives each pixel's first `channels` bytes, in a scratch row.
void SampleBytes(const Source& source, const Positions& at, int channels, uint8_t* out);
// For pixels that are one float. `out` is no scratch row.
void SampleFloats(const Source& source, const Positions& at, float* out);

// byte * scale + bias, rounded only once, as OpenCV does where there is a fused multiply-add. It is
// (byte * high + bias) + byte * low, of which only the last sum rounds for the usual ranges.
struct FusedScale {
  FusedScale(float scale, float bias);

  float high, low, bias;
};
// `bytes` is a scratch row, and `out` is not.
void ScaleBytes(const uint8_t* bytes, FusedScale by, int count, float* out);

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_SAMPLING_H_
