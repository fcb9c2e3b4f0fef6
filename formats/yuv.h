// Images that are held as YUV.
//
// Such an image is 8-bit RGB to whatever reads it. Its pixels are computed when they are first
// read, on the device of the reader, and only the planes are ever uploaded. Calculators that sample
// a small region, such as ImageToTensorCalculator, read the planes instead. Every route gives the
// same values.

#ifndef WEFT_FORMATS_YUV_H_
#define WEFT_FORMATS_YUV_H_

#include <cstdint>
#include <functional>
#include <optional>

#include "weft/formats/image.h"
#include "weft/formats/yuv_planes.h"

namespace weft {

// Shares the planes. The image's home is on the device of the luma.
absl::StatusOr<Image> ImageFromYuv(YuvPlanes planes);

// Nothing if the image was not made of planes, or has been written to since.
std::optional<YuvPlanes> YuvPlanesOf(const Image& image);

// A picture in the application's memory, as Android's YUV_420_888 describes one. For NV12, `cr`
// starts one byte after `cb`, and both have a pixel stride of 2. For NV21, `cr` comes first.
struct YuvMemory {
  struct Plane {
    const void* data = nullptr;
    int64_t size = 0;        // In bytes, as are the strides. It may end with the last sample.
    int64_t row_stride = 0;  // 0 is no padding.
    int64_t pixel_stride = 1;
  };

  int width = 0;
  int height = 0;
  YuvColors colors{};
  Plane luma, cb, cr;
};

// Copies only planes whose strides are those of no YuvFormat. `release` is as in WrapOptions.
absl::StatusOr<Image> WrapYuv(const YuvMemory& memory, std::function<void()> release = nullptr);

// Copies the planes, so that the memory is the caller's again at once.
absl::StatusOr<Image> CopyYuv(const YuvMemory& memory);

}  // namespace weft

#endif  // WEFT_FORMATS_YUV_H_
