#include "weft/gpu/hardware_buffer/hardware_buffer.h"

#include <ios>
#include <utility>

#include "weft/gpu/hardware_buffer/hardware_storage.h"

namespace weft {
namespace {

using internal::Descriptor;
using internal::HardwareMemory;
namespace ndk = internal::ndk;

absl::StatusOr<ndk::Description> DescribeOneLayer(const AHardwareBuffer* buffer) {
  if (buffer == nullptr) return InvalidArgument() << "the hardware buffer is null";
  const ndk::Description description = ndk::Describe(buffer);
  if (description.layers == 1) return description;
  return InvalidArgument() << "the hardware buffer has " << description.layers << " layers, not 1";
}

// Gives `tensor` the memory, with its home where it can be read best.
absl::Status AdoptShared(HardwareMemory memory, const WrapOptions& options, Descriptor ready,
                         Tensor& tensor) {
  memory.is_writable = options.writable;
  memory.buffer->fences().RecordSyncFile(Access::kWrite, std::move(ready));
  std::optional<Replica> home = memory.OnGpu();
  if (!home) home = memory.OnHost();
  if (home) {
    tensor.Adopt(home->placement, home->allocation);
  } else if (memory.buffer->AllowsHost(Access::kRead)) {
    tensor.Adopt(memory.placement, memory.Own().allocation);
    WEFT_ASSIGN_OR_RETURN(tensor, tensor.WithHome(Placement::Host()));
  } else {
    const absl::Status& import = memory.buffer->import_status();
    return FailedPrecondition() << "the hardware buffer's usage lacks CPU_READ, and the GPU cannot "
                                << "share it: "
                                << (import.ok() ? "its size does not suit" : import.message());
  }
  memory.buffer->SetRelease(options.release);
  return absl::OkStatus();
}

absl::StatusOr<Image> WrapLockedYuv(AHardwareBuffer* buffer, const ndk::Description& description,
                                    const std::function<void()>& release, Descriptor ready,
                                    YuvColors colors) {
  const ndk::Api& api = ndk::Functions();
  if (api.lock_planes == nullptr) return Unimplemented() << "YUV buffers need Android 10 or later";
  const uint64_t usage = description.usage & ndk::kCpuReadsOften;
  if (usage == 0) return FailedPrecondition() << "the YUV buffer's usage lacks CPU_READ";
  if (ready) WEFT_RETURN_IF_ERROR(FenceOfSyncFile(std::move(ready))->Wait());
  ndk::Planes locked = {};
  WEFT_RETURN_IF_ERROR(ndk::StatusOf(api.lock_planes(buffer, usage, -1, nullptr, &locked),
                                     "AHardwareBuffer_lockPlanes"));
  const auto unlock = [kept = ndk::Acquire(buffer)] {
    ndk::Functions().unlock(kept.get(), nullptr);
  };
  const auto plane = [&](int index) {
    const auto [data, pixel_stride, row_stride] = locked.planes[index];
    return YuvMemory::Plane{data, INT64_MAX, row_stride, pixel_stride};  // Its size is not told.
  };
  const YuvMemory memory = {static_cast<int>(description.width),
                            static_cast<int>(description.height),
                            colors,
                            plane(0),
                            plane(1),
                            plane(2)};
  absl::StatusOr<Image> image = WrapYuv(memory, [unlock, release] {
    unlock();
    if (release) release();
  });
  if (!image.ok()) unlock();
  return image;
}

}  // namespace

absl::StatusOr<HardwareBuffers> HardwareBuffers::Create(const Placement& device) {
  WEFT_RETURN_IF_ERROR(ndk::Functions().status);
  return HardwareBuffers(
      std::make_shared<internal::HardwareStorage>(internal::Storages::Of(device)));
}

Placement HardwareBuffers::placement(const Layout& layout) const { return {storage_, layout}; }

absl::StatusOr<Tensor> HardwareBuffers::WrapBlob(AHardwareBuffer* buffer, ElementType type,
                                                 const Shape& shape, const WrapOptions& options,
                                                 int ready) const {
  Descriptor fence(ready);
  WEFT_ASSIGN_OR_RETURN(const ndk::Description description, DescribeOneLayer(buffer));
  if (description.format != ndk::kBlob)
    return InvalidArgument() << "the hardware buffer is no BLOB";
  WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(type, shape));
  if (tensor.bytes() > description.width) {
    return InvalidArgument() << type << " " << shape << " takes " << tensor.bytes()
                             << " bytes, but the hardware buffer has " << description.width;
  }
  WEFT_RETURN_IF_ERROR(AdoptShared(storage_->Wrap(ndk::Acquire(buffer), tensor.spec(), {}), options,
                                   std::move(fence), tensor));
  return tensor;
}

absl::StatusOr<Image> HardwareBuffers::WrapPicture(AHardwareBuffer* buffer,
                                                   const WrapOptions& options, int ready,
                                                   YuvColors colors) const {
  Descriptor fence(ready);
  WEFT_ASSIGN_OR_RETURN(const ndk::Description description, DescribeOneLayer(buffer));
  if (description.format == ndk::kYuv420) {
    return WrapLockedYuv(buffer, description, options.release, std::move(fence), colors);
  }
  if (description.format != ndk::kRgba8 && description.format != ndk::kRgbx8) {
    return InvalidArgument() << "the hardware buffer has the format 0x" << std::hex
                             << description.format
                             << ", and not R8G8B8A8_UNORM, R8G8B8X8_UNORM or Y8Cb8Cr8_420";
  }
  const PixelFormat format =
      description.format == ndk::kRgba8 ? PixelFormat::kRgba : PixelFormat::kRgb;
  WEFT_ASSIGN_OR_RETURN(const Image unwritten,
                        Image::Create(format, description.width, description.height));
  Tensor pixels = unwritten.tensor();
  WEFT_RETURN_IF_ERROR(AdoptShared(storage_->Wrap(ndk::Acquire(buffer), pixels.spec(), kPicture),
                                   options, std::move(fence), pixels));
  return Image::FromTensor(pixels);
}

struct HardwareBufferView::State {
  internal::SharedBuffer& buffer() const {
    return *static_cast<internal::HardwareAllocation&>(lease.allocation()).memory.buffer;
  }

  Lease lease;
  Access access;
  Descriptor ready;
};

absl::StatusOr<HardwareBufferView> HardwareBufferView::Begin(Lease lease, Access access) {
  auto state = std::make_unique<State>(State{std::move(lease), access, Descriptor()});
  WEFT_ASSIGN_OR_RETURN(state->ready, state->buffer().HandOver(access));
  return HardwareBufferView(std::move(state));
}

HardwareBufferView::HardwareBufferView(std::unique_ptr<State> state) : state_(std::move(state)) {}
HardwareBufferView::HardwareBufferView(HardwareBufferView&&) noexcept = default;
HardwareBufferView& HardwareBufferView::operator=(HardwareBufferView&&) noexcept = default;
HardwareBufferView::~HardwareBufferView() = default;

AHardwareBuffer* HardwareBufferView::buffer() const { return state_->buffer().handle(); }

int HardwareBufferView::TakeReadyFence() { return state_->ready.Release(); }

void HardwareBufferView::SetDoneFence(int done) {
  state_->buffer().fences().RecordSyncFile(state_->access, Descriptor(done));
}

}  // namespace weft
