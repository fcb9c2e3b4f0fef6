// A picture: a Tensor of shape [height, width, channels] that has a pixel format.

#ifndef WEFT_FORMATS_IMAGE_H_
#define WEFT_FORMATS_IMAGE_H_

#include <cstdint>
#include <utility>

#include "absl/status/statusor.h"
#include "weft/formats/pixel_format.h"
#include "weft/formats/tensor.h"

namespace weft {

// A value, with Tensor's rules. An edge of a graph converts between the two without a copy.
class Image {
 public:
  static constexpr int kMaxSide = 32768;

  // The pixels are not yet written. `destination` is as for Tensor::CreateFor.
  static absl::StatusOr<Image> Create(PixelFormat format, int64_t width, int64_t height,
                                      ElementType type = ElementType::kUInt8,
                                      const Placement& destination = {});

  // Shares the tensor's contents. Without a pixel format, 1, 3 and 4 channels are taken as gray,
  // RGB and RGBA. Fails on a shape that is no image.
  static absl::StatusOr<Image> FromTensor(const Tensor& tensor);

  int height() const { return static_cast<int>(tensor_.shape().dims[0]); }
  int width() const { return static_cast<int>(tensor_.shape().dims[1]); }
  int channels() const { return static_cast<int>(tensor_.shape().dims[2]); }
  PixelFormat format() const { return tensor_.pixel_format(); }
  ElementType element_type() const { return tensor_.element_type(); }
  int64_t bytes() const { return tensor_.bytes(); }
  const Tensor& tensor() const { return tensor_; }

  // As Tensor's.
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Reader> Read(Where&&... where) const {
    return tensor_.Read<View>(where...);
  }
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Writer> Write(Where&&... where) {
    return tensor_.Write<View>(where...);
  }
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Writer> Update(Where&&... where) {
    return tensor_.Update<View>(where...);
  }

 private:
  explicit Image(Tensor tensor) : tensor_(std::move(tensor)) {}

  Tensor tensor_;
};

}  // namespace weft

#endif  // WEFT_FORMATS_IMAGE_H_
