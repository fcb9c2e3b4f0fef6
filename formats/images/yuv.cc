#include "weft/formats/yuv.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "weft/formats/memory/yuv_storage.h"
#include "weft/formats/wrap.h"

namespace weft {
namespace {

using Plane = YuvMemory::Plane;

constexpr int64_t HalfOf(int64_t side) { return (side + 1) / 2; }

absl::Status CheckColors(YuvColors colors) {
  if (colors >= YuvColors::kBt601Limited && colors <= YuvColors::kBt709Full) return {};
  return InvalidArgument() << static_cast<int>(colors) << " is no YUV matrix and range";
}

absl::Status CheckPlane(const char* name, const Tensor& plane, const Shape& wanted) {
  if (plane.element_type() == ElementType::kUInt8 && plane.shape() == wanted) return {};
  return InvalidArgument() << "the " << name << " plane must be uint8 " << wanted << ", not "
                           << plane.element_type() << " " << plane.shape();
}

// The samples of one kind in the application's memory.
struct Samples {
  static absl::StatusOr<Samples> Of(const char* name, Plane plane, int64_t width, int64_t height) {
    constexpr int64_t kMostStride = INT32_MAX;
    if (plane.pixel_stride < 1 || plane.pixel_stride > kMostStride) {
      return InvalidArgument() << "the " << name << " plane cannot have a pixel stride of "
                               << plane.pixel_stride;
    }
    const int64_t row_bytes = (width - 1) * plane.pixel_stride + 1;
    if (plane.row_stride == 0) plane.row_stride = width * plane.pixel_stride;
    if (plane.row_stride < row_bytes || plane.row_stride > kMostStride) {
      return InvalidArgument() << "the " << name << " plane has rows of " << row_bytes
                               << " bytes, and cannot have a row stride of " << plane.row_stride;
    }
    const int64_t bytes = (height - 1) * plane.row_stride + row_bytes;
    if (plane.data == nullptr || plane.size < bytes) {
      return InvalidArgument() << "the " << name << " plane takes " << bytes
                               << " bytes, but its memory has "
                               << (plane.data == nullptr ? 0 : plane.size);
    }
    return Samples{static_cast<const uint8_t*>(plane.data), width, height, plane.row_stride,
                   plane.pixel_stride};
  }

  // Whether each of the others follows one of these, so that they make one plane of two channels.
  bool AlternateWith(const Samples& others) const {
    return pixel_stride == 2 && others.pixel_stride == 2 && others.data == data + 1 &&
           others.row_stride == row_stride && row_stride >= 2 * width;
  }

  const uint8_t* data;
  int64_t width, height, row_stride, pixel_stride;
};

absl::StatusOr<Tensor> CopyOfPlane(const Samples& samples, int channels) {
  WEFT_ASSIGN_OR_RETURN(
      Tensor copy, Tensor::Create(ElementType::kUInt8, {samples.height, samples.width, channels}));
  WEFT_ASSIGN_OR_RETURN(const auto view, copy.Write<HostView>());
  uint8_t* out = view.buffer<uint8_t>();
  for (int64_t y = 0; y < samples.height; ++y) {
    const uint8_t* const row = samples.data + y * samples.row_stride;
    if (samples.pixel_stride == channels) {
      out = std::copy_n(row, samples.width * channels, out);
    } else {
      for (int64_t x = 0; x < samples.width; ++x) *out++ = row[x * samples.pixel_stride];
    }
  }
  return copy;
}

using MakePlane = absl::FunctionRef<absl::StatusOr<Tensor>(const Samples&, int channels)>;

absl::StatusOr<Image> ImportYuv(const YuvMemory& memory, MakePlane make) {
  WEFT_RETURN_IF_ERROR(Image::Create(PixelFormat::kRgb, memory.width, memory.height).status());
  const int64_t width = HalfOf(memory.width), height = HalfOf(memory.height);
  WEFT_ASSIGN_OR_RETURN(const auto y, Samples::Of("Y", memory.luma, memory.width, memory.height));
  WEFT_ASSIGN_OR_RETURN(const auto cb, Samples::Of("U", memory.cb, width, height));
  WEFT_ASSIGN_OR_RETURN(const auto cr, Samples::Of("V", memory.cr, width, height));
  YuvPlanes planes = {.format = cb.AlternateWith(cr)   ? YuvFormat::kNv12
                                : cr.AlternateWith(cb) ? YuvFormat::kNv21
                                                       : YuvFormat::kI420,
                      .colors = memory.colors};
  WEFT_ASSIGN_OR_RETURN(planes.luma, make(y, 1));
  if (planes.format == YuvFormat::kI420) {
    WEFT_ASSIGN_OR_RETURN(planes.chroma[0], make(cb, 1));
    WEFT_ASSIGN_OR_RETURN(planes.chroma[1], make(cr, 1));
  } else {
    WEFT_ASSIGN_OR_RETURN(planes.chroma[0], make(planes.format == YuvFormat::kNv12 ? cb : cr, 2));
  }
  return ImageFromYuv(std::move(planes));
}

// The planes share it, and so the last of them releases the memory.
struct Lender {
  ~Lender() {
    if (release) release();
  }

  std::function<void()> release;
};

}  // namespace

absl::StatusOr<Image> ImageFromYuv(YuvPlanes planes) {
  WEFT_RETURN_IF_ERROR(CheckColors(planes.colors));
  const Dims dims = planes.luma.shape().dims;
  if (dims.size() != 3) {
    return InvalidArgument() << "the Y plane must be [height, width, 1], not "
                             << planes.luma.shape();
  }
  WEFT_ASSIGN_OR_RETURN(const Image unwritten, Image::Create(PixelFormat::kRgb, dims[1], dims[0]));
  const Shape chroma = {HalfOf(dims[0]), HalfOf(dims[1]),
                        planes.format == YuvFormat::kI420 ? 1 : 2};
  WEFT_RETURN_IF_ERROR(CheckPlane("Y", planes.luma, {dims[0], dims[1], 1}));
  WEFT_RETURN_IF_ERROR(CheckPlane("U", planes.cb(), chroma));
  WEFT_RETURN_IF_ERROR(CheckPlane("V", planes.cr(), chroma));
  const Placement home = planes.luma.home().With({});
  Tensor pixels = unwritten.tensor();
  pixels.Adopt(internal::YuvPlacement(),
               std::make_shared<internal::YuvAllocation>(std::move(planes)));
  WEFT_ASSIGN_OR_RETURN(pixels, pixels.WithHome(home));
  return Image::FromTensor(pixels);
}

std::optional<YuvPlanes> YuvPlanesOf(const Image& image) {
  const auto yuv = internal::YuvAllocation::Of(image.tensor());
  return yuv != nullptr ? std::optional(yuv->planes()) : std::nullopt;
}

absl::StatusOr<Image> WrapYuv(const YuvMemory& memory, std::function<void()> release) {
  const auto lender = std::make_shared<Lender>();
  absl::StatusOr<Image> image = ImportYuv(memory, [&](const Samples& samples, int channels) {
    if (samples.pixel_stride != channels) return CopyOfPlane(samples, channels);
    return WrapHostMemory(
        ElementType::kUInt8, {samples.height, samples.width, channels},
        const_cast<uint8_t*>(samples.data),
        {.layout = Layout{.row_stride = samples.row_stride}, .release = [lender] {}});
  });
  if (image.ok()) lender->release = std::move(release);
  return image;
}

absl::StatusOr<Image> CopyYuv(const YuvMemory& memory) { return ImportYuv(memory, CopyOfPlane); }

}  // namespace weft
