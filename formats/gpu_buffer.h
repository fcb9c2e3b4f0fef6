// The picture type of ports that ask for the GPU, such as MediaPipe's IMAGE_GPU.

#ifndef WEFT_FORMATS_GPU_BUFFER_H_
#define WEFT_FORMATS_GPU_BUFFER_H_

#include <cstdint>
#include <utility>

#include "weft/formats/image.h"

namespace weft {

// An Image under another type, since ported code and graphs tell the two apart. An edge of a graph
// converts it to and from Tensor, Image and ImageFrame without a copy. Making one uploads nothing:
// the pixels move when a GPU view of `image()` is first opened.
class GpuBuffer {
 public:
  // Empty: false, and 0 by 0.
  GpuBuffer() = default;
  explicit GpuBuffer(Image image) : image_(std::move(image)) {}

  explicit operator bool() const { return static_cast<bool>(image_); }
  int width() const { return image_.width(); }
  int height() const { return image_.height(); }
  int64_t bytes() const { return image_.bytes(); }

  // Throws StatusError if the buffer is empty.
  const Image& image() const;

 private:
  Image image_;
};

}  // namespace weft

#endif  // WEFT_FORMATS_GPU_BUFFER_H_
