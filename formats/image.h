// A picture: a Tensor of shape [height, width, channels] that has a pixel format.

#ifndef WEFT_FORMATS_IMAGE_H_
#define WEFT_FORMATS_IMAGE_H_

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "weft/formats/pixel_format.h"
#include "weft/formats/tensor.h"
#include "weft/framework/mutex.h"

namespace mediapipe {
enum ImageFormat_Format : int;
}

namespace weft {

class ImageFrame;

// A value, with Tensor's rules. An edge of a graph converts between the two without a copy.
class Image {
 public:
  static constexpr int kMaxSide = 32768;

  // Empty: false, and 0 by 0. Every view of it fails.
  Image() = default;

  // The pixels are not yet written. `destination` is as for Tensor::CreateFor.
  static absl::StatusOr<Image> Create(PixelFormat format, int64_t width, int64_t height,
                                      ElementType type = ElementType::kUInt8,
                                      const Placement& destination = {});

  // Shares the tensor's contents. Without a pixel format, 1, 3 and 4 channels are taken as gray,
  // RGB and RGBA. Fails on a shape that is no image.
  static absl::StatusOr<Image> FromTensor(const Tensor& tensor);

  explicit operator bool() const { return element_type() != ElementType::kNone; }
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
    ForgetFrame();
    return tensor_.Write<View>(where...);
  }
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Writer> Update(Where&&... where) {
    ForgetFrame();
    return tensor_.Update<View>(where...);
  }

  // --- For calculators ported from MediaPipe, with image_frame.h. They throw StatusError.

  // The image and its frame have the same pixels, which last as long as any copy of the image.
  // Write to them only before the image is sent, or is read through a view.
  explicit Image(std::shared_ptr<ImageFrame> frame);
  std::shared_ptr<ImageFrame> GetImageFrameSharedPtr() const;  // Null if the image is empty.
  mediapipe::ImageFormat_Format image_format() const;
  int step() const;
  bool ConvertToCpu() const;
  bool UsesGpu() const { return !tensor_.home().on_host(); }

  // Whether both have the very same pixels.
  friend bool operator==(const Image& a, const Image& b) {
    return a.tensor_.SharesContentsWith(b.tensor_) || (!a && !b);
  }

 private:
  // Filled when it is first asked for.
  struct FrameSlot {
    internal::Mutex mutex;
    std::shared_ptr<ImageFrame> frame ABSL_GUARDED_BY(mutex);
  };

  explicit Image(Tensor tensor) : tensor_(std::move(tensor)) { ForgetFrame(); }
  void ForgetFrame() { slot_ = std::make_shared<FrameSlot>(); }

  Tensor tensor_;
  std::shared_ptr<FrameSlot> slot_;
};

}  // namespace weft

#endif  // WEFT_FORMATS_IMAGE_H_
