#include "weft/formats/tensor.h"

#include <atomic>

#include "weft/formats/contents.h"

namespace weft {
namespace {

using internal::Contents;

std::atomic<int64_t> size_limit = int64_t{16} << 30;

template <typename T>
T ValueOrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw StatusError(std::move(result).status());
  return *std::move(result);
}

bool EndsInChannelsOf(const Shape& shape, PixelFormat format) {
  return shape.rank() > 0 && shape.dims.back() == ChannelCount(format);
}

}  // namespace

absl::StatusOr<Tensor> Tensor::Create(ElementType type, const Shape& shape) {
  if (ElementSize(type) == 0) return InvalidArgument() << "a tensor needs an element type";
  WEFT_RETURN_IF_ERROR(Shape::Create(shape.dims).status());
  const int64_t count = shape.num_elements();
  const int64_t limit = size_limit.load(std::memory_order_relaxed);
  if (count > limit / ElementSize(type)) {
    return ResourceExhausted() << "a " << type << " " << shape << " tensor is over the limit of "
                               << limit << " bytes for one tensor";
  }
  Tensor tensor;
  tensor.contents_ = std::make_shared<Contents>();
  tensor.spec_ = {type, shape, count * ElementSize(type)};
  return tensor;
}

Tensor::Tensor(ElementType type, const Shape& shape) : Tensor(ValueOrThrow(Create(type, shape))) {}

void Tensor::SetSizeLimit(int64_t bytes) {
  // Storages round sizes up, which must not overflow.
  size_limit = std::min(bytes, int64_t{1} << 60);
}

Tensor::CpuReadView Tensor::GetCpuReadView() const { return ValueOrThrow(Read<HostView>()); }

Tensor::CpuWriteView Tensor::GetCpuWriteView() const {
  const Placement& host = Placement::Host();
  if (absl::Status usable = CheckUsable(host); !usable.ok()) throw StatusError(std::move(usable));
  return CpuWriteView(ValueOrThrow(Contents::WriteInPlace(contents_, spec_, host)));
}

absl::StatusOr<Tensor> Tensor::WithHome(const Placement& home) const {
  WEFT_RETURN_IF_ERROR(CheckUsable(home));
  WEFT_RETURN_IF_ERROR(contents_->Prefetch(spec_, home));
  Tensor moved = *this;
  moved.home_ = home;
  return moved;
}

bool Tensor::IsCurrent(const Placement& where) const {
  return contents_ != nullptr && contents_->IsCurrent(where);
}

absl::StatusOr<Tensor> Tensor::Reshape(const Shape& shape) const {
  WEFT_RETURN_IF_ERROR(CheckUsable(home()));
  WEFT_RETURN_IF_ERROR(Shape::Create(shape.dims).status());
  if (shape.num_elements() != spec_.shape.num_elements()) {
    return InvalidArgument() << "cannot reshape " << spec_.shape << " ("
                             << spec_.shape.num_elements() << " elements) to " << shape << " ("
                             << shape.num_elements() << " elements)";
  }
  Tensor reshaped = *this;
  reshaped.spec_.shape = shape;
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

absl::Status Tensor::CheckUsable(const Placement& where) const {
  if (contents_ == nullptr) {
    return FailedPrecondition() << "the tensor is default-constructed or was moved from";
  }
  if (where.storage == nullptr) return InvalidArgument() << "the placement has no storage";
  return absl::OkStatus();
}

absl::StatusOr<Lease> Tensor::OpenToRead(const Placement& where) const {
  WEFT_RETURN_IF_ERROR(CheckUsable(where));
  return contents_->Read(spec_, where);
}

absl::StatusOr<Lease> Tensor::OpenToWrite(const Placement& where, bool preserve) {
  WEFT_RETURN_IF_ERROR(CheckUsable(where));
  const Contents::Old old = preserve ? Contents::Old::kPreserve : Contents::Old::kDiscard;
  absl::StatusOr<Lease> lease = Contents::Write(contents_, spec_, where, old);
  if (lease.ok()) home_ = where;
  return lease;
}

}  // namespace weft
