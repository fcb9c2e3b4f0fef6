#include "weft/formats/tensor.h"

#include <atomic>

#include "weft/formats/memory/contents.h"
#include "weft/formats/memory/yuv_storage.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft {
namespace {

using internal::Contents;
using internal::ValueOrThrow;

std::atomic<int64_t> size_limit = int64_t{16} << 30;

bool EndsInChannelsOf(const Shape& shape, PixelFormat format) {
  return shape.rank() > 0 && shape.dims.back() == ChannelCount(format);
}

}  // namespace

absl::StatusOr<Tensor> Tensor::Create(ElementType type, const Shape& shape) {
  return CreateFor({}, type, shape);
}

absl::StatusOr<Tensor> Tensor::CreateFor(const Placement& destination, ElementType type,
                                         const Shape& shape) {
  if (ElementSize(type) == 0) return InvalidArgument() << "a tensor needs an element type";
  WEFT_RETURN_IF_ERROR(Shape::Create(shape.dims).status());
  const int64_t count = shape.num_elements();
  const int64_t limit = size_limit.load(std::memory_order_relaxed);
  if (count > limit / ElementSize(type)) {
    return ResourceExhausted() << "a " << type << " " << shape << " tensor is over the limit of "
                               << limit << " bytes for one tensor";
  }
  Tensor tensor;
  tensor.contents_ = std::make_shared<Contents>(destination.storage);
  tensor.spec_ = {type, shape, count * ElementSize(type)};
  return tensor;
}

Tensor::Tensor(ElementType type, const Shape& shape, const QuantizationParameters& quantization)
    : Tensor(ValueOrThrow(Create(type, shape))) {
  quantization_ = quantization;
}

Tensor::Tensor(ElementType type, const Shape& shape, const QuantizationParameters& quantization,
               mediapipe::MemoryManager* /*manager*/, int alignment)
    : Tensor(type, shape, quantization) {
  if (alignment == 0 || HostAllocation::kAlignment % alignment == 0) return;
  throw StatusError(InvalidArgument() << "a tensor is aligned to " << HostAllocation::kAlignment
                                      << " bytes, and cannot be to " << alignment);
}

void Tensor::SetSizeLimit(int64_t bytes) {
  // Storages round sizes up, which must not overflow.
  size_limit = std::min(bytes, int64_t{1} << 60);
}

// In MediaPipe, moving a tensor frees it of its write view, and so ported code may leave that view
// open. Both views are of the same memory, so no copy can go stale.
Tensor::CpuReadView Tensor::GetCpuReadView() const {
  const Placement host = ValueOrThrow(Resolve(Placement::Host()));
  return CpuReadView(ValueOrThrow(contents_->Read(spec_, host, Contents::Writer::kInPlace)));
}

Tensor::CpuWriteView Tensor::GetCpuWriteView() {
  const Placement host = ValueOrThrow(Resolve(Placement::Host()));
  return CpuWriteView(ValueOrThrow(Contents::WriteInPlace(contents_, spec_, host)));
}

Tensor::CpuWriteView Tensor::GetCpuWriteView() const {
  const Placement host = ValueOrThrow(Resolve(Placement::Host()));
  if (contents_->IsWritten()) {
    throw StatusError(FailedPrecondition()
                      << "cannot write again to a const tensor, which others may be reading; copy "
                         "the handle and use Write or Update");
  }
  return CpuWriteView(ValueOrThrow(Contents::WriteInPlace(contents_, spec_, host)));
}

absl::StatusOr<Tensor> Tensor::WithHome(const Placement& home) const {
  Tensor moved = *this;
  WEFT_ASSIGN_OR_RETURN(moved.home_, Resolve(home));
  if (contents_->WouldNarrow(moved.home_)) {
    WEFT_RETURN_IF_ERROR(moved.OpenToWrite(home, /*preserve=*/true).status());
  } else if (!internal::IsHeldAsYuv(*this)) {  // Its readers may need only the planes.
    WEFT_RETURN_IF_ERROR(contents_->Prefetch(spec_, moved.home_));
  }
  return moved;
}

bool Tensor::IsCurrent(const Placement& where) const {
  return contents_ != nullptr &&
         contents_->IsCurrent(spec_, where.With(where.layout.For(spec_.type)));
}

absl::StatusOr<Tensor> Tensor::Reshape(const Shape& shape) const {
  WEFT_RETURN_IF_ERROR(Resolve(Placement::Host()).status());
  WEFT_RETURN_IF_ERROR(Shape::Create(shape.dims).status());
  if (shape.num_elements() != spec_.shape.num_elements()) {
    return InvalidArgument() << "cannot reshape " << spec_.shape << " ("
                             << spec_.shape.num_elements() << " elements) to " << shape << " ("
                             << shape.num_elements() << " elements)";
  }
  Tensor reshaped = *this;
  reshaped.spec_.shape = shape;
  if (shape != spec_.shape) reshaped.home_.layout.row_stride = 0;
  if (!EndsInChannelsOf(shape, pixel_format_)) reshaped.pixel_format_ = PixelFormat::kNone;
  return reshaped;
}

absl::Status Tensor::SetPixelFormat(PixelFormat format) {
  if (format != PixelFormat::kNone && !EndsInChannelsOf(spec_.shape, format)) {
    return InvalidArgument() << format << " pixels need a last axis of " << ChannelCount(format)
                             << ", but the shape is " << spec_.shape;
  }
  pixel_format_ = format;
  return absl::OkStatus();
}

void Tensor::Adopt(const Placement& where, std::shared_ptr<Allocation> allocation) {
  home_ = where.With(where.layout.For(spec_.type));
  contents_ = std::make_shared<Contents>(Replica{home_, std::move(allocation), spec_.shape});
}

absl::StatusOr<Placement> Tensor::Resolve(absl::StatusOr<Placement> where) const {
  if (contents_ == nullptr) {
    return FailedPrecondition() << "the tensor is default-constructed or was moved from";
  }
  if (!where.ok()) return where;
  if (where->storage == nullptr) return InvalidArgument() << "the placement has no storage";
  where->layout = where->layout.For(spec_.type);
  return where;
}

absl::StatusOr<Lease> Tensor::OpenToRead(absl::StatusOr<Placement> where) const {
  WEFT_ASSIGN_OR_RETURN(const Placement place, Resolve(std::move(where)));
  return contents_->Read(spec_, place);
}

absl::StatusOr<Lease> Tensor::OpenToWrite(absl::StatusOr<Placement> where, bool preserve) {
  WEFT_ASSIGN_OR_RETURN(Placement place, Resolve(std::move(where)));
  const Contents::Old old = preserve ? Contents::Old::kPreserve : Contents::Old::kDiscard;
  absl::StatusOr<Lease> lease = Contents::Write(contents_, spec_, place, old);
  if (lease.ok()) home_ = std::move(place);
  return lease;
}

}  // namespace weft
