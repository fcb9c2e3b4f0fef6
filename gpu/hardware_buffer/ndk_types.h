// What Weft uses of <android/hardware_buffer.h>, which only the NDK has.

#ifndef WEFT_GPU_HARDWARE_BUFFER_NDK_TYPES_H_
#define WEFT_GPU_HARDWARE_BUFFER_NDK_TYPES_H_

#include <cstdint>

struct AHardwareBuffer;

namespace weft::internal::ndk {

enum Format : uint32_t { kRgba8 = 1, kRgbx8 = 2, kBlob = 0x21, kYuv420 = 0x23 };

// Bits of a usage. The first two are also the masks of their fields.
inline constexpr uint64_t kCpuReadsOften = 3, kCpuWritesOften = 3 << 4;
inline constexpr uint64_t kGpuSamples = 1 << 8, kGpuDraws = 1 << 9, kGpuDataBuffer = 1 << 24;

struct Description {
  friend bool operator==(const Description&, const Description&) = default;

  uint32_t width = 0;  // Of a blob, its bytes.
  uint32_t height = 1;
  uint32_t layers = 1;
  uint32_t format = 0;
  uint64_t usage = 0;
  uint32_t stride = 0;  // In pixels.
  uint32_t reserved = 0;
  uint64_t more_reserved = 0;
};

struct Planes {
  struct Plane {
    void* data;
    uint32_t pixel_stride;
    uint32_t row_stride;
  };

  uint32_t count;
  Plane planes[4];
};

}  // namespace weft::internal::ndk

#endif  // WEFT_GPU_HARDWARE_BUFFER_NDK_TYPES_H_
