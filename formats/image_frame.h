// A picture in host memory, with rows that may be padded. The API is that of MediaPipe.

#ifndef WEFT_FORMATS_IMAGE_FRAME_H_
#define WEFT_FORMATS_IMAGE_FRAME_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "mediapipe/framework/formats/image_format.pb.h"
#include "weft/formats/image.h"
#include "weft/formats/tensor.h"

namespace weft {

using ::mediapipe::ImageFormat;

class ImageFrame;

namespace internal {
// Makes a frame shared, and returns it. Only for one in a packet, to which nothing may write.
const ImageFrame& ShareSentFrame(const ImageFrame& frame);
}  // namespace internal

// A value over a Tensor's contents, which are always current on the host. An edge of a graph
// converts it to and from Tensor, Image and GpuBuffer without a copy.
//
// Raw pointers cannot say when a write ends, so a frame is in one of two states. A *private* one,
// as constructed, is alone with its pixels: whoever copies it gets other pixels. A *shared* one,
// made from a tensor or sent over a converting edge, is cheap to copy; its first mutable call moves
// it to private pixels. So no write shows through another handle or leaves a GPU's copy stale.
//
// Misuse throws StatusError and leaves the frame as it was. Const methods are thread-safe.
class ImageFrame {
 public:
  using Deleter = std::function<void(uint8_t*)>;
  struct PixelDataDeleter {
    static const Deleter kArrayDelete;
    static const Deleter kFree;
    static const Deleter kAlignedFree;
    static const Deleter kNone;
  };

  static constexpr uint32_t kDefaultAlignmentBoundary = 16;
  static constexpr uint32_t kGlDefaultAlignmentBoundary = 4;

  // Empty, like a frame that was moved from.
  ImageFrame() = default;
  // Undefined pixels. Each row starts at a multiple of `alignment_boundary`, a power of two.
  ImageFrame(ImageFormat::Format format, int width, int height,
             uint32_t alignment_boundary = kDefaultAlignmentBoundary);
  // Takes over `pixel_data`. `deleter` is called once, on any thread, when no handle uses the
  // pixels any more, or at once if this throws.
  ImageFrame(ImageFormat::Format format, int width, int height, int width_step, uint8_t* pixel_data,
             Deleter deleter = std::default_delete<uint8_t[]>());

  ImageFrame(const ImageFrame& other);
  ImageFrame(ImageFrame&& other) noexcept;
  ImageFrame& operator=(ImageFrame other) noexcept;

  // Both share the contents and keep their home, after a download if they are not on the host.
  // They fail if there is no such ImageFormat, as for float RGB, but copy gray+alpha integers to
  // RGBA. `format` need only be given where the tensor cannot tell, as for LAB8.
  static absl::StatusOr<ImageFrame> FromImage(const Image& image);
  static absl::StatusOr<ImageFrame> FromTensor(const Tensor& tensor,
                                               ImageFormat::Format format = ImageFormat::UNKNOWN);

  // [height, width, channels]. A private frame is copied unless it is an rvalue, and then the
  // pointers into it end. Both fail on an empty frame, and ToImage on LAB8.
  absl::StatusOr<Tensor> ToTensor() const&;
  absl::StatusOr<Tensor> ToTensor() &&;
  absl::StatusOr<Image> ToImage() const&;
  absl::StatusOr<Image> ToImage() &&;

  // These throw for a format without interleaved channels: UNKNOWN and the YCbCr ones.
  static int NumberOfChannelsForFormat(ImageFormat::Format format);
  static int ChannelSizeForFormat(ImageFormat::Format format);  // In bytes.
  static int ByteDepthForFormat(ImageFormat::Format format) { return ChannelSizeForFormat(format); }

  bool IsEmpty() const { return state_.pixels == nullptr; }
  ImageFormat::Format Format() const { return state_.format; }
  int Width() const { return state_.width; }
  int Height() const { return state_.height; }
  int WidthStep() const { return state_.width_step; }  // The bytes from one row to the next.
  int NumberOfChannels() const { return NumberOfChannelsForFormat(Format()); }
  int ChannelSize() const { return ChannelSizeForFormat(Format()); }
  int ByteDepth() const { return ChannelSize(); }

  // With and without the padding. Memory that the application wrapped may lack the last row's.
  int64_t bytes() const { return int64_t{Height()} * WidthStep(); }
  int PixelDataSize() const;
  int PixelDataSizeStoredContiguously() const;

  // Both are false for an empty frame. A frame made from a tensor has the tensor's row stride.
  bool IsContiguous() const;
  bool IsAligned(uint32_t alignment_boundary) const;

  // Pointers follow a frame that is moved, and last until it is destroyed or given other pixels by
  // one of the calls below. Nothing may be written once the frame is in a packet.
  const uint8_t* PixelData() const { return state_.pixels; }
  uint8_t* MutablePixelData() {
    if (shared_.load(std::memory_order_relaxed)) MakePrivate();
    return state_.pixels;
  }

  void SetToZero();
  // Fills each row's padding with copies of its last pixel.
  void SetAlignmentPaddingAreas();

  // As the constructors.
  void Reset(ImageFormat::Format format, int width, int height, uint32_t alignment_boundary);
  void AdoptPixelData(ImageFormat::Format format, int width, int height, int width_step,
                      uint8_t* pixel_data, Deleter deleter = std::default_delete<uint8_t[]>());
  // Hands over the pixels, which only the result's own deleter may free. The frame is then empty,
  // but still tells their format and size.
  std::unique_ptr<uint8_t[], Deleter> Release();

  // Each gives the frame new pixels. A `width_step` that is 0 or left out means no padding.
  void CopyFrom(const ImageFrame& image_frame, uint32_t alignment_boundary);
  void CopyPixelData(ImageFormat::Format format, int width, int height, const uint8_t* pixel_data,
                     uint32_t alignment_boundary);
  void CopyPixelData(ImageFormat::Format format, int width, int height, int width_step,
                     const uint8_t* pixel_data, uint32_t alignment_boundary);

  // Without padding. The buffer's elements must be a channel's size, and `buffer_size` counts them.
  void CopyToBuffer(uint8_t* buffer, int buffer_size) const;
  void CopyToBuffer(uint16_t* buffer, int buffer_size) const;
  void CopyToBuffer(float* buffer, int buffer_size) const;

 private:
  friend class Image;
  friend const ImageFrame& internal::ShareSentFrame(const ImageFrame& frame);

  struct State {
    ImageFormat::Format format = ImageFormat::UNKNOWN;
    int width = 0;
    int height = 0;
    int width_step = 0;
    uint8_t* pixels = nullptr;
    Tensor tensor;
    std::shared_ptr<const void> pin;      // Holds a tensor's host copy in place.
    std::shared_ptr<const State> former;  // Before MakePrivate; PixelData() may point there.
  };

  int RowBytes() const;
  ImageFrame PrivateCopy() const;
  void MakePrivate();
  void CopyOut(void* buffer, int element_size, int buffer_size) const;

  State state_;
  mutable std::atomic<bool> shared_ = false;
};

}  // namespace weft

#endif  // WEFT_FORMATS_IMAGE_FRAME_H_
