// The planes of a picture as cameras and video decoders give it. yuv.h makes an Image of them.

#ifndef WEFT_FORMATS_YUV_PLANES_H_
#define WEFT_FORMATS_YUV_PLANES_H_

#include <array>

#include "weft/formats/tensor.h"

namespace weft {

// Each has one sample of Cb (U) and one of Cr (V) for every 2 by 2 pixels.
enum class YuvFormat {
  kNv12,  // They alternate in one plane, Cb first.
  kNv21,  // Likewise, Cr first.
  kI420,  // Each has a plane.
};

// The matrix and the range. In the limited range, black is 16 and white is 235.
enum class YuvColors {
  kBt601Limited,  // Usual for video below 720p, and for webcams.
  kBt601Full,     // Usual for JPEG, and for Android's cameras.
  kBt709Limited,  // Usual for HD video.
  kBt709Full,
};

// Tensors of uint8, wherever they live and however their rows are padded.
struct YuvPlanes {
  // The tensor that holds each, and its channel there.
  const Tensor& cb() const { return chroma[0]; }
  const Tensor& cr() const { return chroma[format == YuvFormat::kI420 ? 1 : 0]; }
  int cb_channel() const { return format == YuvFormat::kNv21 ? 1 : 0; }
  int cr_channel() const { return format == YuvFormat::kNv12 ? 1 : 0; }

  YuvFormat format{};
  YuvColors colors{};
  Tensor luma;  // [height, width, 1]
  // Half as high and as wide, rounded up. I420 has two with one channel, and the others have one
  // with two channels.
  std::array<Tensor, 2> chroma;
};

}  // namespace weft

#endif  // WEFT_FORMATS_YUV_PLANES_H_
