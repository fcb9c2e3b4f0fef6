#include "weft/formats/gpu_buffer.h"

#include "weft/formats/image_frame.h"
#include "weft/framework/conversion.h"
#include "weft/framework/status.h"

namespace weft {
namespace {

absl::Status EmptyError() { return FailedPrecondition() << "the GpuBuffer is empty"; }

absl::StatusOr<Image> ToImage(const GpuBuffer& buffer) {
  if (!buffer) return EmptyError();
  return buffer.image();
}

absl::StatusOr<Tensor> ToTensor(const GpuBuffer& buffer) {
  if (!buffer) return EmptyError();
  return buffer.image().tensor();
}

absl::StatusOr<ImageFrame> ToFrame(const GpuBuffer& buffer) {
  if (!buffer) return EmptyError();
  return ImageFrame::FromImage(buffer.image());
}

absl::StatusOr<GpuBuffer> FromImage(const Image& image) { return GpuBuffer(image); }

absl::StatusOr<GpuBuffer> FromTensor(const Tensor& tensor) {
  WEFT_ASSIGN_OR_RETURN(Image image, Image::FromTensor(tensor));
  return GpuBuffer(std::move(image));
}

absl::StatusOr<GpuBuffer> FromFrame(const ImageFrame& frame) {
  WEFT_ASSIGN_OR_RETURN(Image image, internal::ShareSentFrame(frame).ToImage());
  return GpuBuffer(std::move(image));
}

WEFT_REGISTER_CONVERSION(ToImage);
WEFT_REGISTER_CONVERSION(ToTensor);
WEFT_REGISTER_CONVERSION(ToFrame);
WEFT_REGISTER_CONVERSION(FromImage);
WEFT_REGISTER_CONVERSION(FromTensor);
WEFT_REGISTER_CONVERSION(FromFrame);

}  // namespace

const Image& GpuBuffer::image() const {
  if (!image_) throw StatusError(EmptyError());
  return image_;
}

}  // namespace weft
