// A picture that may be on the host or on a GPU.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_H_

#include <cstdint>

#include "mediapipe/framework/formats/image_frame.h"
#include "weft/formats/image.h"

namespace mediapipe {

using ::weft::Image;

// Keeps an image's pixels on the host. They are null if it is empty.
class PixelReadLock {
 public:
  explicit PixelReadLock(const Image& image) : frame_(image.GetImageFrameSharedPtr()) {}
  const uint8_t* Pixels() const { return frame_ ? frame_->PixelData() : nullptr; }

 private:
  ImageFrameSharedPtr frame_;
};

// For an image that has not been sent yet.
class PixelWriteLock {
 public:
  explicit PixelWriteLock(Image* image) : lock_(*image) {}
  uint8_t* Pixels() const { return const_cast<uint8_t*>(lock_.Pixels()); }

 private:
  PixelReadLock lock_;
};

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_H_
