// Tensors and images.

#include <algorithm>
#include <utility>

#include "weft/bindings/c/boundary.h"
#include "weft/bindings/c/handles.h"
#include "weft/formats/dlpack.h"
#include "weft/formats/image.h"
#include "weft/formats/wrap.h"

namespace weft::internal {
namespace {

// The C constants are the C++ enumerators' numbers.
static_assert(ElementType{WEFT_FLOAT16} == ElementType::kFloat16 &&
              ElementType{WEFT_UINT64} == ElementType::kUInt64);
static_assert(PixelFormat{WEFT_GRAY} == PixelFormat::kGray &&
              PixelFormat{WEFT_BGRA} == PixelFormat::kBgra);

// The caller's memory.
struct Memory {
  Layout layout() const { return {.row_stride = static_cast<int64_t>(row_stride)}; }

  const void* data;
  size_t size;
  size_t row_stride;
};

absl::StatusOr<ElementType> ElementTypeOf(weft_element_type type) {
  if (ElementSize(ElementType{type}) > 0) return ElementType{type};
  return InvalidArgument() << type << " is no element type";
}

// Gives an unwritten tensor that `memory` is large enough for.
absl::StatusOr<Tensor> TensorFor(ElementType type, const Shape& shape, const Memory& memory) {
  WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(type, shape));
  WEFT_ASSIGN_OR_RETURN(const Footprint footprint, FootprintOf(tensor.spec(), memory.layout()));
  if (std::cmp_less(memory.size, footprint.bytes)) {
    return InvalidArgument() << type << " " << shape << " with a row stride of "
                             << memory.row_stride << " takes " << footprint.bytes
                             << " bytes, but the memory has " << memory.size;
  }
  return tensor;
}

auto Wrapping(const Memory& memory, UserData& owner) {
  return [memory, &owner](ElementType type, const Shape& shape) -> absl::StatusOr<Tensor> {
    WEFT_RETURN_IF_ERROR(TensorFor(type, shape, memory).status());
    WrapOptions options = {.layout = memory.layout()};
    options.release = Releaser(std::move(owner));
    return WrapHostMemory(type, shape, const_cast<void*>(memory.data), std::move(options));
  };
}

// The memory need not be aligned.
auto Copying(const Memory& memory) {
  return [memory](ElementType type, const Shape& shape) -> absl::StatusOr<Tensor> {
    WEFT_ASSIGN_OR_RETURN(Tensor tensor, TensorFor(type, shape, memory));
    WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Write<HostView>(memory.layout()));
    std::copy_n(static_cast<const std::byte*>(memory.data), view.bytes().size(),
                view.bytes().data());
    return tensor;
  };
}

template <typename Handle>
absl::Status Give(absl::StatusOr<Tensor> tensor, Handle** handle) {
  if (!tensor.ok()) return tensor.status();
  *handle = new Handle(*std::move(tensor));
  return absl::OkStatus();
}

int64_t HostRowStride(const Tensor& tensor) {
  const int64_t stride = tensor.home().layout.row_stride;
  return tensor.IsCurrent(HostView::Locate({.row_stride = stride})) ? stride : 0;
}

}  // namespace

absl::StatusOr<Tensor> ImportTensor(weft_element_type type, std::span<const int64_t> dims,
                                    Import make) {
  WEFT_ASSIGN_OR_RETURN(const ElementType element_type, ElementTypeOf(type));
  WEFT_ASSIGN_OR_RETURN(const Shape shape, Shape::Create(dims));
  return make(element_type, shape);
}

absl::StatusOr<Tensor> ImportPixels(weft_pixel_format format, weft_element_type type, int32_t width,
                                    int32_t height, Import make) {
  const PixelFormat pixel_format{format};
  if (ChannelCount(pixel_format) == 0) return InvalidArgument() << format << " is no pixel format";
  WEFT_ASSIGN_OR_RETURN(const ElementType element_type, ElementTypeOf(type));
  WEFT_ASSIGN_OR_RETURN(const Image model,
                        Image::Create(pixel_format, width, height, element_type));
  WEFT_ASSIGN_OR_RETURN(Tensor tensor, make(element_type, model.tensor().shape()));
  WEFT_RETURN_IF_ERROR(tensor.SetPixelFormat(pixel_format));
  return tensor;
}

absl::StatusOr<std::span<const std::byte>> ViewedTensor::Bytes(int64_t row_stride) const {
  const MutexLock lock(mutex_);
  if (!view_) {
    WEFT_ASSIGN_OR_RETURN(view_, tensor_.Read<HostView>(Layout{.row_stride = row_stride}));
  }
  return view_->bytes();
}

}  // namespace weft::internal

using weft::internal::Copying;
using weft::internal::Give;
using weft::internal::Guard;
using weft::internal::ImportPixels;
using weft::internal::ImportTensor;
using weft::internal::UserData;
using weft::internal::Wrapping;

weft_status* weft_tensor_wrap(weft_element_type type, const int64_t* dims, size_t rank,
                              const void* data, size_t size, size_t row_stride,
                              weft_release release, void* user_data, weft_tensor** tensor) {
  UserData owner(release, user_data);
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(tensor);
    WEFT_REQUIRE_ARRAY(dims, rank);
    WEFT_REQUIRE_ARRAY(data, size);
    return Give(ImportTensor(type, {dims, rank}, Wrapping({data, size, row_stride}, owner)),
                tensor);
  });
}

weft_status* weft_tensor_copy_from(weft_element_type type, const int64_t* dims, size_t rank,
                                   const void* data, size_t size, size_t row_stride,
                                   weft_tensor** tensor) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(tensor);
    WEFT_REQUIRE_ARRAY(dims, rank);
    WEFT_REQUIRE_ARRAY(data, size);
    return Give(ImportTensor(type, {dims, rank}, Copying({data, size, row_stride})), tensor);
  });
}

weft_status* weft_tensor_get_type(const weft_tensor* tensor, weft_element_type* type) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(tensor, type);
    *type = static_cast<weft_element_type>(tensor->tensor.get().element_type());
    return absl::OkStatus();
  });
}

weft_status* weft_tensor_get_shape(const weft_tensor* tensor, const int64_t** dims, size_t* rank) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(tensor, dims, rank);
    const weft::Dims& extents = tensor->tensor.get().shape().dims;
    *dims = extents.data();
    *rank = extents.size();
    return absl::OkStatus();
  });
}

weft_status* weft_tensor_get_data(const weft_tensor* tensor, const void** data, size_t* size) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(tensor, data, size);
    WEFT_ASSIGN_OR_RETURN(const auto bytes, tensor->tensor.Bytes());
    *data = bytes.data();
    *size = bytes.size();
    return absl::OkStatus();
  });
}

void weft_tensor_free(weft_tensor* tensor) { delete tensor; }

weft_status* weft_tensor_to_dlpack(const weft_tensor* tensor, DLManagedTensorVersioned** managed) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(tensor, managed);
    WEFT_ASSIGN_OR_RETURN(*managed, weft::ToDlpackVersioned(tensor->tensor.get()));
    return absl::OkStatus();
  });
}

weft_status* weft_tensor_from_dlpack(DLManagedTensorVersioned* managed, weft_tensor** tensor) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(managed, tensor);
    return Give(weft::FromDlpackVersioned(managed), tensor);
  });
}

weft_image::weft_image(weft::Tensor pixels)
    : tensor(std::move(pixels)), row_stride(weft::internal::HostRowStride(tensor.get())) {}

weft_status* weft_image_wrap(weft_pixel_format format, weft_element_type type, int32_t width,
                             int32_t height, const void* data, size_t size, size_t row_stride,
                             weft_release release, void* user_data, weft_image** image) {
  UserData owner(release, user_data);
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(data, image);
    return Give(
        ImportPixels(format, type, width, height, Wrapping({data, size, row_stride}, owner)),
        image);
  });
}

weft_status* weft_image_copy_from(weft_pixel_format format, weft_element_type type, int32_t width,
                                  int32_t height, const void* data, size_t size, size_t row_stride,
                                  weft_image** image) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(data, image);
    return Give(ImportPixels(format, type, width, height, Copying({data, size, row_stride})),
                image);
  });
}

weft_status* weft_image_get_size(const weft_image* image, int32_t* width, int32_t* height) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(image, width, height);
    const weft::Dims& dims = image->tensor.get().shape().dims;
    *height = static_cast<int32_t>(dims[0]);
    *width = static_cast<int32_t>(dims[1]);
    return absl::OkStatus();
  });
}

weft_status* weft_image_get_format(const weft_image* image, weft_pixel_format* format,
                                   weft_element_type* type) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(image, format, type);
    *format = static_cast<weft_pixel_format>(image->tensor.get().pixel_format());
    *type = static_cast<weft_element_type>(image->tensor.get().element_type());
    return absl::OkStatus();
  });
}

weft_status* weft_image_get_pixels(const weft_image* image, const void** data, size_t* size,
                                   size_t* row_stride) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(image, data, size, row_stride);
    WEFT_ASSIGN_OR_RETURN(const auto bytes, image->tensor.Bytes(image->row_stride));
    const int64_t height = image->tensor.get().shape().dims[0];
    *data = bytes.data();
    *size = bytes.size();
    *row_stride = image->row_stride != 0 ? image->row_stride : bytes.size() / height;
    return absl::OkStatus();
  });
}

weft_status* weft_image_clone(const weft_image* image, weft_image** clone) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(image, clone);
    return Give(image->tensor.get(), clone);
  });
}

void weft_image_free(weft_image* image) { delete image; }
