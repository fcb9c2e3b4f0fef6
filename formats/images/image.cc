#include "weft/formats/image.h"

#include "weft/framework/conversion.h"
#include "weft/framework/status.h"

namespace weft {
namespace {

absl::Status CheckSides(int64_t width, int64_t height) {
  if (width < 1 || height < 1 || width > Image::kMaxSide || height > Image::kMaxSide) {
    return InvalidArgument() << "an image cannot be " << width << "x" << height
                             << ": each side must be from 1 to " << Image::kMaxSide;
  }
  return absl::OkStatus();
}

PixelFormat UsualFormat(int64_t channels) {
  switch (channels) {
    case 1:
      return PixelFormat::kGray;
    case 3:
      return PixelFormat::kRgb;
    case 4:
      return PixelFormat::kRgba;
    default:
      return PixelFormat::kNone;
  }
}

absl::StatusOr<Tensor> TensorOfImage(const Image& image) { return image.tensor(); }

WEFT_REGISTER_CONVERSION(TensorOfImage);
WEFT_REGISTER_CONVERSION(Image::FromTensor);

}  // namespace

absl::StatusOr<Image> Image::Create(PixelFormat format, int64_t width, int64_t height,
                                    ElementType type, const Placement& destination) {
  if (format == PixelFormat::kNone) return InvalidArgument() << "an image needs a pixel format";
  WEFT_RETURN_IF_ERROR(CheckSides(width, height));
  WEFT_ASSIGN_OR_RETURN(
      Tensor tensor, Tensor::CreateFor(destination, type, {height, width, ChannelCount(format)}));
  WEFT_RETURN_IF_ERROR(tensor.SetPixelFormat(format));
  return Image(std::move(tensor));
}

absl::StatusOr<Image> Image::FromTensor(const Tensor& tensor) {
  const Dims& dims = tensor.shape().dims;
  PixelFormat format = tensor.pixel_format();
  if (dims.size() == 3 && format == PixelFormat::kNone) format = UsualFormat(dims[2]);
  if (dims.size() != 3 || format == PixelFormat::kNone) {
    return InvalidArgument() << "a tensor of shape " << tensor.shape()
                             << " is not an image, which is [height, width, 1, 3 or 4]";
  }
  WEFT_RETURN_IF_ERROR(CheckSides(dims[1], dims[0]));
  Image image(tensor);
  WEFT_RETURN_IF_ERROR(image.tensor_.SetPixelFormat(format));
  return image;
}

}  // namespace weft
