#include "weft/formats/dlpack.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "weft/formats/memory/cpu_executor.h"
#include "weft/formats/memory/dlpack_versioned.h"
#include "weft/formats/raster/planner.h"
#include "weft/formats/wrap.h"

namespace weft {
namespace {

using enum ElementType;
using Strides = std::vector<int64_t>;

constexpr uint8_t kDlBool = 6;  // Since DLPack 0.8.
constexpr std::pair<ElementType, uint8_t> kCodes[] = {
    {kFloat16, kDLFloat}, {kFloat32, kDLFloat}, {kFloat64, kDLFloat}, {kInt8, kDLInt},
    {kInt16, kDLInt},     {kInt32, kDLInt},     {kInt64, kDLInt},     {kUInt8, kDLUInt},
    {kUInt16, kDLUInt},   {kUInt32, kDLUInt},   {kUInt64, kDLUInt},   {kBool, kDlBool},
    {kChar, kDLInt}};

constexpr DLPackVersion kVersion = {1, 0};

template <typename Managed>
struct Exported {
  Tensor tensor;  // So that the contents count as shared, and a writer detaches from them.
  HostView::Reader view;
  Dims shape;
  Dims strides;
  Managed managed = {.dl_tensor = {.device = {kDLCPU}}};
};

absl::StatusOr<ElementType> TypeOf(DLDataType type) {
  for (const auto& [element, code] : kCodes) {
    if (type.code == code && type.bits == 8 * ElementSize(element) && type.lanes == 1) {
      return element;
    }
  }
  return Unimplemented() << "no element type has DLPack's code " << int{type.code} << " with "
                         << int{type.bits} << " bits and " << type.lanes << " lane(s)";
}

// The step along axis 0, in elements, if all the other axes are dense.
std::optional<int64_t> RowStride(const Shape& shape, const int64_t* strides) {
  if (strides == nullptr || shape.rank() == 0 || shape.num_elements() == 0) return 0;
  int64_t row = 1;
  for (int axis = shape.rank() - 1; axis > 0; row *= shape.dims[axis--]) {
    if (shape.dims[axis] > 1 && strides[axis] != row) return std::nullopt;
  }
  if (shape.dims[0] == 1) return 0;
  if (strides[0] < row || strides[0] > INT64_MAX / 8) return std::nullopt;
  return strides[0];
}

absl::StatusOr<Tensor> Gather(ElementType type, const Shape& shape, std::byte* data,
                              const Strides& strides) {
  int64_t lowest = 0;
  int64_t highest = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    int64_t reach = 0;
    if (__builtin_mul_overflow(shape.dims[axis] - 1, strides[axis], &reach) ||
        std::max(reach, -(reach + 1)) > INT64_MAX / 256) {
      return InvalidArgument() << "stride " << strides[axis] << " of axis " << axis << " overflows";
    }
    (reach < 0 ? lowest : highest) += reach;
  }
  WEFT_ASSIGN_OR_RETURN(const Tensor span, WrapHostMemory(type, {highest - lowest + 1},
                                                          data + lowest * ElementSize(type)));
  namespace raster = internal::raster;
  const Strides extents(shape.dims.begin(), shape.dims.end());
  const raster::Op op =
      raster::Regions{.shape = extents, .regions = {{.size = extents, .src = {-lowest, strides}}}};
  const raster::Operand input = {type, span.shape()};
  WEFT_ASSIGN_OR_RETURN(const raster::Plan plan, raster::MakePlan({&op, 1}, {&input, 1}));
  WEFT_RET_CHECK(!plan.passes.empty());  // The result must not share `span`.
  return raster::RunOnCpu(plan, {&span, 1});
}

Dims DenseStrides(const Shape& shape) {
  Dims strides = shape.dims;
  int64_t step = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = step;
    step *= std::max<int64_t>(shape.dims[axis], 1);
  }
  return strides;
}

template <typename Managed>
absl::StatusOr<Managed*> Export(const Tensor& tensor) {
  WEFT_ASSIGN_OR_RETURN(HostView::Reader view, tensor.Read<HostView>());
  char* const data = tensor.bytes() > 0 ? const_cast<char*>(view.buffer<char>()) : nullptr;
  auto* const held = new Exported<Managed>{tensor, std::move(view), tensor.shape().dims,
                                           DenseStrides(tensor.shape())};
  const auto* entry =
      std::ranges::find(kCodes, tensor.element_type(), &std::pair<ElementType, uint8_t>::first);
  held->managed.dl_tensor = {
      .data = data,
      .device = {kDLCPU, 0},
      .ndim = tensor.shape().rank(),
      .dtype = {entry->second, static_cast<uint8_t>(8 * tensor.element_size()), 1},
      .shape = held->shape.data(),
      .strides = held->strides.data()};
  held->managed.manager_ctx = held;
  held->managed.deleter = [](Managed* self) {
    delete static_cast<Exported<Managed>*>(self->manager_ctx);
  };
  return &held->managed;
}

template <typename Managed>
absl::StatusOr<Tensor> Import(Managed* managed) {
  if (managed == nullptr) return InvalidArgument() << "the DLPack tensor is null";
  const DLTensor& source = managed->dl_tensor;
  if (source.device.device_type != kDLCPU && source.device.device_type != kDLCUDAHost) {
    return Unimplemented() << "only host memory can be imported, not DLPack's device type "
                           << int{source.device.device_type};
  }
  if (source.ndim < 0) return InvalidArgument() << "the rank is " << source.ndim;
  WEFT_ASSIGN_OR_RETURN(const ElementType type, TypeOf(source.dtype));
  WEFT_ASSIGN_OR_RETURN(const Shape shape,
                        Shape::Create({source.shape, static_cast<size_t>(source.ndim)}));
  std::byte* const data = static_cast<std::byte*>(source.data) + source.byte_offset;
  const auto release = [managed] {
    if (managed->deleter != nullptr) managed->deleter(managed);
  };
  if (const std::optional<int64_t> stride = RowStride(shape, source.strides)) {
    return WrapHostMemory(
        type, shape, data,
        {.layout = Layout{.row_stride = *stride * ElementSize(type)}, .release = release});
  }
  WEFT_ASSIGN_OR_RETURN(Tensor copy,
                        Gather(type, shape, data, {source.strides, source.strides + source.ndim}));
  release();
  return copy;
}

}  // namespace

absl::StatusOr<DLManagedTensorVersioned*> ToDlpackVersioned(const Tensor& tensor) {
  WEFT_ASSIGN_OR_RETURN(auto* const managed, Export<DLManagedTensorVersioned>(tensor));
  managed->version = kVersion;
  managed->flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  return managed;
}

absl::StatusOr<DLManagedTensor*> ToDlpack(const Tensor& tensor) {
  return Export<DLManagedTensor>(tensor);
}

absl::StatusOr<Tensor> FromDlpackVersioned(DLManagedTensorVersioned* managed) {
  if (managed != nullptr && managed->version.major != kVersion.major) {
    return Unimplemented() << "the tensor is of DLPack " << managed->version.major << ", not "
                           << kVersion.major;
  }
  return Import(managed);
}

absl::StatusOr<Tensor> FromDlpack(DLManagedTensor* managed) { return Import(managed); }

}  // namespace weft
