#include "weft/formats/image_frame.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "weft/formats/shapes/sizes.h"
#include "weft/formats/wrap.h"
#include "weft/framework/conversion.h"
#include "weft/framework/status.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft {
namespace {

using internal::ValueOrThrow;

struct FormatTraits {
  int pixel_bytes() const { return channels * ElementSize(type); }

  ImageFormat::Format format;
  ElementType type;
  int channels;
  PixelFormat pixel_format;
};

constexpr FormatTraits kFormats[] = {
    {ImageFormat::SRGB, ElementType::kUInt8, 3, PixelFormat::kRgb},
    {ImageFormat::SRGBA, ElementType::kUInt8, 4, PixelFormat::kRgba},
    {ImageFormat::SBGRA, ElementType::kUInt8, 4, PixelFormat::kBgra},
    {ImageFormat::GRAY8, ElementType::kUInt8, 1, PixelFormat::kGray},
    {ImageFormat::LAB8, ElementType::kUInt8, 3, PixelFormat::kNone},
    {ImageFormat::GRAY16, ElementType::kUInt16, 1, PixelFormat::kGray},
    {ImageFormat::SRGB48, ElementType::kUInt16, 3, PixelFormat::kRgb},
    {ImageFormat::SRGBA64, ElementType::kUInt16, 4, PixelFormat::kRgba},
    {ImageFormat::VEC32F1, ElementType::kFloat32, 1, PixelFormat::kGray},
    {ImageFormat::VEC32F2, ElementType::kFloat32, 2, PixelFormat::kGrayAlpha},
    {ImageFormat::VEC32F4, ElementType::kFloat32, 4, PixelFormat::kRgba},
};

absl::StatusOr<FormatTraits> TraitsOf(ImageFormat::Format format) {
  for (const FormatTraits& traits : kFormats) {
    if (traits.format == format) return traits;
  }
  return InvalidArgument() << "an ImageFrame cannot have format " << format << " ("
                           << ImageFormat::Format_Name(format) << ")";
}

// UNKNOWN if none describes the image as it is.
ImageFormat::Format FormatOf(const Image& image) {
  for (const FormatTraits& traits : kFormats) {
    if (traits.type == image.element_type() && traits.pixel_format == image.format()) {
      return traits.format;
    }
  }
  return ImageFormat::UNKNOWN;
}

absl::Status CheckFrameSides(int64_t width, int64_t height) {
  if (std::min(width, height) >= 0 && std::max(width, height) <= Image::kMaxSide) return {};
  return InvalidArgument() << "an ImageFrame cannot be " << width << "x" << height
                           << ": each side must be from 0 to " << Image::kMaxSide;
}

// Throws unless there can be such a frame.
int RowBytesOf(ImageFormat::Format format, int width, int height) {
  if (absl::Status sides = CheckFrameSides(width, height); !sides.ok()) throw StatusError(sides);
  return width * ValueOrThrow(TraitsOf(format)).pixel_bytes();
}

void CheckWidthStep(int width_step, int row_bytes) {
  if (width_step >= row_bytes) return;
  throw StatusError(InvalidArgument() << "a width step of " << width_step << " is less than the "
                                      << row_bytes << " bytes of a row");
}

void CheckAlignment(uint32_t boundary) {
  if (std::has_single_bit(boundary) && boundary <= INT_MAX) return;
  throw StatusError(InvalidArgument() << "an alignment boundary must be a power of two up to 2^30, "
                                      << "not " << boundary);
}

int SizeAsInt(int64_t bytes) {
  if (bytes <= INT_MAX) return static_cast<int>(bytes);
  throw StatusError(OutOfRange() << "the frame's " << bytes << " bytes do not fit an int");
}

// The pixels come from the tensors' pool. Unlike a tensor's, the last row is padded too.
ImageFrame Allocate(ImageFormat::Format format, int width, int height, int width_step,
                    uint32_t alignment) {
  const int64_t bytes = int64_t{height} * width_step;
  size_t space = std::max<int64_t>(bytes, 1);
  if (alignment > HostAllocation::kAlignment) space += alignment;
  const Tensor block(ElementType::kUInt8, {static_cast<int64_t>(space)});  // Holds the size limit.
  std::shared_ptr<Allocation> memory =
      ValueOrThrow(Placement::Host().storage->Allocate(block.spec(), {}));
  void* start = static_cast<HostAllocation&>(*memory).data();
  auto* pixels = static_cast<uint8_t*>(std::align(alignment, bytes, start, space));
  return {format, width, height, width_step, pixels, [memory](uint8_t* /*pixels*/) {}};
}

void CopyRows(const uint8_t* from, int64_t from_step, uint8_t* to, int64_t to_step, int row_bytes,
              int rows) {
  if (row_bytes == 0) return;
  for (int y = 0; y < rows; ++y) std::memcpy(to + y * to_step, from + y * from_step, row_bytes);
}

// The view holds the pixels in place. The handle makes a writer elsewhere detach, not fail.
struct Pin {
  Tensor tensor;
  HostView::Reader view;
};

absl::StatusOr<std::shared_ptr<const Pin>> PinOnHost(const Tensor& tensor, int64_t row_stride) {
  WEFT_ASSIGN_OR_RETURN(auto view, tensor.Read<HostView>(Layout{.row_stride = row_stride}));
  return std::make_shared<const Pin>(Pin{tensor, std::move(view)});
}

// Picture files can be gray+alpha, which no ImageFormat is.
template <typename Channel>
absl::StatusOr<ImageFrame> GrayAlphaToRgba(const Image& image) {
  WEFT_ASSIGN_OR_RETURN(Image rgba, Image::Create(PixelFormat::kRgba, image.width(), image.height(),
                                                  image.element_type()));
  {
    WEFT_ASSIGN_OR_RETURN(const auto in, image.Read<HostView>());
    WEFT_ASSIGN_OR_RETURN(const auto out, rgba.Write<HostView>());
    const std::span<const Channel> from = in.template elements<Channel>();
    Channel* to = out.template buffer<Channel>();
    for (size_t i = 0; i < from.size(); i += 2) {
      to = std::fill_n(to, 3, from[i]);
      *to++ = from[i + 1];
    }
  }
  return ImageFrame::FromImage(rgba);
}

absl::StatusOr<Tensor> SentToTensor(const ImageFrame& frame) {
  return internal::ShareSentFrame(frame).ToTensor();
}
absl::StatusOr<Image> SentToImage(const ImageFrame& frame) {
  return internal::ShareSentFrame(frame).ToImage();
}
absl::StatusOr<ImageFrame> TensorToFrame(const Tensor& tensor) {
  return ImageFrame::FromTensor(tensor);
}

WEFT_REGISTER_CONVERSION(SentToTensor);
WEFT_REGISTER_CONVERSION(SentToImage);
WEFT_REGISTER_CONVERSION(TensorToFrame);
WEFT_REGISTER_CONVERSION(ImageFrame::FromImage);

absl::StatusOr<Image> ImageOf(absl::StatusOr<Tensor> pixels) {
  if (!pixels.ok()) return std::move(pixels).status();
  return Image::FromTensor(*pixels);
}

absl::Status LabError() {
  return InvalidArgument() << "a LAB8 ImageFrame converts to a Tensor, but not to an image";
}

}  // namespace

const ImageFrame& internal::ShareSentFrame(const ImageFrame& frame) {
  frame.shared_.store(!frame.IsEmpty(), std::memory_order_relaxed);
  return frame;  // NOLINT(bugprone-return-const-ref-from-parameter): a packet holds it.
}

using Deleters = ImageFrame::PixelDataDeleter;
const ImageFrame::Deleter Deleters::kArrayDelete = std::default_delete<uint8_t[]>();
const ImageFrame::Deleter Deleters::kFree = [](uint8_t* pixels) { std::free(pixels); };
const ImageFrame::Deleter Deleters::kAlignedFree = [](uint8_t* pixels) { std::free(pixels); };
const ImageFrame::Deleter Deleters::kNone = [](uint8_t* /*pixels*/) {};

ImageFrame::ImageFrame(ImageFormat::Format format, int width, int height,
                       uint32_t alignment_boundary) {
  Reset(format, width, height, alignment_boundary);
}

ImageFrame::ImageFrame(ImageFormat::Format format, int width, int height, int width_step,
                       uint8_t* pixel_data, Deleter deleter) {
  if (!deleter) deleter = [](uint8_t* /*pixels*/) {};
  const std::shared_ptr<uint8_t> owner(pixel_data, std::move(deleter));
  CheckWidthStep(width_step, RowBytesOf(format, width, height));
  const FormatTraits traits = *TraitsOf(format);
  Tensor tensor = ValueOrThrow(
      WrapHostMemory(traits.type, {height, width, traits.channels}, pixel_data,
                     {.layout = Layout{.row_stride = width_step}, .release = [owner] {}}));
  tensor.SetPixelFormat(traits.pixel_format).IgnoreError();  // The table's channels fit.
  state_ = {format, width, height, width_step, pixel_data, std::move(tensor)};
}

ImageFrame::ImageFrame(const ImageFrame& other) : shared_(other.shared_.load()) {
  state_ = shared_ || other.IsEmpty() ? other.state_ : other.PrivateCopy().state_;
}

ImageFrame::ImageFrame(ImageFrame&& other) noexcept
    : state_(std::exchange(other.state_, {})), shared_(other.shared_.exchange(false)) {}

ImageFrame& ImageFrame::operator=(ImageFrame other) noexcept {
  state_ = std::move(other.state_);
  shared_ = other.shared_.load();
  return *this;
}

absl::StatusOr<ImageFrame> ImageFrame::FromImage(const Image& image) {
  if (const ImageFormat::Format format = FormatOf(image); format != ImageFormat::UNKNOWN) {
    return FromTensor(image.tensor(), format);
  }
  if (image.format() == PixelFormat::kGrayAlpha) {
    if (image.element_type() == ElementType::kUInt8) return GrayAlphaToRgba<uint8_t>(image);
    if (image.element_type() == ElementType::kUInt16) return GrayAlphaToRgba<uint16_t>(image);
  }
  return InvalidArgument() << "an ImageFrame has no format for " << image.format() << " pixels of "
                           << image.element_type();
}

absl::StatusOr<ImageFrame> ImageFrame::FromTensor(const Tensor& tensor,
                                                  ImageFormat::Format format) {
  if (format == ImageFormat::UNKNOWN) {
    WEFT_ASSIGN_OR_RETURN(const Image image, Image::FromTensor(tensor));
    return FromImage(image);
  }
  WEFT_ASSIGN_OR_RETURN(const FormatTraits traits, TraitsOf(format));
  const Dims& dims = tensor.shape().dims;
  if (dims.size() != 3 || dims[2] != traits.channels || tensor.element_type() != traits.type) {
    return InvalidArgument() << "a " << tensor.element_type() << " " << tensor.shape()
                             << " tensor is not " << ImageFormat::Format_Name(format)
                             << ", which is " << traits.type << " [height, width, "
                             << traits.channels << "]";
  }
  WEFT_RETURN_IF_ERROR(CheckFrameSides(dims[1], dims[0]));

  const int64_t home_stride = tensor.home().layout.row_stride;
  const bool keeps_padding =
      home_stride <= INT_MAX && tensor.IsCurrent(HostView::Locate({.row_stride = home_stride}));
  const int64_t stride = keeps_padding ? home_stride : 0;
  WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<const Pin> pin, PinOnHost(tensor, stride));

  ImageFrame frame;
  frame.state_ = {
      .format = format,
      .width = static_cast<int>(dims[1]),
      .height = static_cast<int>(dims[0]),
      .width_step = static_cast<int>(stride != 0 ? stride : dims[1] * traits.pixel_bytes()),
      .pixels = const_cast<uint8_t*>(pin->view.buffer<uint8_t>()),  // Not written while shared.
      .tensor = tensor,
      .pin = pin};
  frame.shared_ = true;
  WEFT_RETURN_IF_ERROR(frame.state_.tensor.SetPixelFormat(traits.pixel_format));
  return frame;
}

absl::StatusOr<Tensor> ImageFrame::ToTensor() const& {
  if (shared_) return state_.tensor;
  try {
    return ImageFrame(*this).ToTensor();
  } catch (const StatusError& error) {
    return error.status();
  }
}

absl::StatusOr<Tensor> ImageFrame::ToTensor() && {
  if (IsEmpty()) return FailedPrecondition() << "the ImageFrame is empty";
  return ImageFrame(std::move(*this)).state_.tensor;
}

absl::StatusOr<Image> ImageFrame::ToImage() const& {
  return Format() == ImageFormat::LAB8 ? LabError() : ImageOf(ToTensor());
}

absl::StatusOr<Image> ImageFrame::ToImage() && {
  return Format() == ImageFormat::LAB8 ? LabError() : ImageOf(std::move(*this).ToTensor());
}

int ImageFrame::NumberOfChannelsForFormat(ImageFormat::Format format) {
  return ValueOrThrow(TraitsOf(format)).channels;
}

int ImageFrame::ChannelSizeForFormat(ImageFormat::Format format) {
  return ElementSize(ValueOrThrow(TraitsOf(format)).type);
}

int ImageFrame::PixelDataSize() const { return SizeAsInt(bytes()); }

int ImageFrame::PixelDataSizeStoredContiguously() const {
  return SizeAsInt(int64_t{Height()} * RowBytes());
}

bool ImageFrame::IsContiguous() const { return !IsEmpty() && WidthStep() == RowBytes(); }

bool ImageFrame::IsAligned(uint32_t alignment_boundary) const {
  CheckAlignment(alignment_boundary);
  return !IsEmpty() && reinterpret_cast<uintptr_t>(PixelData()) % alignment_boundary == 0 &&
         WidthStep() % alignment_boundary == 0;
}

void ImageFrame::SetToZero() {
  if (IsEmpty() || Height() == 0) return;
  std::memset(MutablePixelData(), 0, bytes());
}

void ImageFrame::SetAlignmentPaddingAreas() {
  if (IsEmpty() || Width() == 0) return;
  const int row_bytes = RowBytes();
  const int pixel_bytes = row_bytes / Width();
  for (int64_t y = 0; y < Height(); ++y) {
    uint8_t* const row = MutablePixelData() + y * WidthStep();
    for (int x = row_bytes; x <= WidthStep() - pixel_bytes; x += pixel_bytes) {
      std::memcpy(row + x, row + x - pixel_bytes, pixel_bytes);
    }
  }
}

void ImageFrame::Reset(ImageFormat::Format format, int width, int height,
                       uint32_t alignment_boundary) {
  CheckAlignment(alignment_boundary);
  const int64_t step = internal::DivideUp(RowBytesOf(format, width, height), alignment_boundary) *
                       alignment_boundary;
  *this = Allocate(format, width, height, static_cast<int>(step), alignment_boundary);
}

void ImageFrame::AdoptPixelData(ImageFormat::Format format, int width, int height, int width_step,
                                uint8_t* pixel_data, Deleter deleter) {
  *this = ImageFrame(format, width, height, width_step, pixel_data, std::move(deleter));
}

std::unique_ptr<uint8_t[], ImageFrame::Deleter> ImageFrame::Release() {
  std::unique_ptr<uint8_t[], Deleter> released(MutablePixelData(), nullptr);
  released.get_deleter() = [owner = std::exchange(state_.tensor, {})](uint8_t*) mutable {
    owner = {};
  };
  state_.pixels = nullptr;
  return released;
}

void ImageFrame::CopyFrom(const ImageFrame& image_frame, uint32_t alignment_boundary) {
  CopyPixelData(image_frame.Format(), image_frame.Width(), image_frame.Height(),
                image_frame.WidthStep(), image_frame.PixelData(), alignment_boundary);
}

void ImageFrame::CopyPixelData(ImageFormat::Format format, int width, int height,
                               const uint8_t* pixel_data, uint32_t alignment_boundary) {
  CopyPixelData(format, width, height, 0, pixel_data, alignment_boundary);
}

void ImageFrame::CopyPixelData(ImageFormat::Format format, int width, int height, int width_step,
                               const uint8_t* pixel_data, uint32_t alignment_boundary) {
  ImageFrame copy(format, width, height, alignment_boundary);
  const int row_bytes = copy.RowBytes();
  if (width_step == 0) width_step = row_bytes;
  CheckWidthStep(width_step, row_bytes);
  if (pixel_data == nullptr && copy.bytes() > 0) {
    throw StatusError(InvalidArgument() << "cannot copy pixels from a null pointer");
  }
  CopyRows(pixel_data, width_step, copy.state_.pixels, copy.WidthStep(), row_bytes, height);
  *this = std::move(copy);
}

void ImageFrame::CopyToBuffer(uint8_t* buffer, int buffer_size) const {
  CopyOut(buffer, sizeof(*buffer), buffer_size);
}

void ImageFrame::CopyToBuffer(uint16_t* buffer, int buffer_size) const {
  CopyOut(buffer, sizeof(*buffer), buffer_size);
}

void ImageFrame::CopyToBuffer(float* buffer, int buffer_size) const {
  CopyOut(buffer, sizeof(*buffer), buffer_size);
}

int ImageFrame::RowBytes() const {
  return Width() == 0 ? 0 : Width() * ValueOrThrow(TraitsOf(Format())).pixel_bytes();
}

// With the same width step, and at least as aligned as that is.
ImageFrame ImageFrame::PrivateCopy() const {
  const uint32_t alignment = WidthStep() == 0 ? 1 : WidthStep() & -WidthStep();
  ImageFrame copy = Allocate(Format(), Width(), Height(), WidthStep(), alignment);
  CopyRows(PixelData(), WidthStep(), copy.state_.pixels, WidthStep(), RowBytes(), Height());
  return copy;
}

void ImageFrame::MakePrivate() {
  ImageFrame copy = PrivateCopy();
  state_.former = nullptr;
  copy.state_.former = std::make_shared<const State>(std::move(state_));
  *this = std::move(copy);
}

void ImageFrame::CopyOut(void* buffer, int element_size, int buffer_size) const {
  if (IsEmpty()) throw StatusError(FailedPrecondition() << "the ImageFrame is empty");
  const int64_t elements = int64_t{Height()} * Width() * NumberOfChannels();
  if (buffer == nullptr) buffer_size = 0;
  if (element_size != ChannelSize() || buffer_size < elements) {
    throw StatusError(InvalidArgument()
                      << "the frame has " << elements << " elements of " << ChannelSize()
                      << " bytes, but the buffer has " << buffer_size << " of " << element_size);
  }
  CopyRows(PixelData(), WidthStep(), static_cast<uint8_t*>(buffer), RowBytes(), RowBytes(),
           Height());
}

Image::Image(std::shared_ptr<ImageFrame> frame) {
  if (frame == nullptr || frame->IsEmpty()) return;
  if (frame->Format() == ImageFormat::LAB8) throw StatusError(LabError());
  *this = ValueOrThrow(FromTensor(frame->state_.tensor));
  slot_->frame = std::move(frame);
}

std::shared_ptr<ImageFrame> Image::GetImageFrameSharedPtr() const {
  if (!*this || slot_ == nullptr) return nullptr;
  const internal::MutexLock lock(slot_->mutex);
  if (slot_->frame == nullptr) {
    slot_->frame = std::make_shared<ImageFrame>(ValueOrThrow(ImageFrame::FromImage(*this)));
  }
  return slot_->frame;
}

ImageFormat::Format Image::image_format() const {
  if (const ImageFormat::Format format = FormatOf(*this); format != ImageFormat::UNKNOWN) {
    return format;  // Without a download.
  }
  const std::shared_ptr<ImageFrame> frame = GetImageFrameSharedPtr();
  return frame != nullptr ? frame->Format() : ImageFormat::UNKNOWN;
}

int Image::step() const {
  const std::shared_ptr<ImageFrame> frame = GetImageFrameSharedPtr();
  return frame != nullptr ? frame->WidthStep() : 0;
}

bool Image::ConvertToCpu() const { return GetImageFrameSharedPtr() != nullptr; }

}  // namespace weft
