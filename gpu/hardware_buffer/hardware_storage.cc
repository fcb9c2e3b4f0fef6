#include "weft/gpu/hardware_buffer/hardware_storage.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "weft/formats/raster/planner.h"
#include "weft/gpu/hardware_buffer/hardware_buffer.h"

namespace weft::internal {
namespace {

constexpr int64_t kIdleHardwareBytes = int64_t{64} << 20;

absl::StatusOr<ndk::Description> DescriptionFor(const TensorSpec& spec, const Layout& layout) {
  constexpr uint64_t kCpu = ndk::kCpuReadsOften | ndk::kCpuWritesOften;
  if (layout == Layout()) {
    // Kernels and inference engines read a little past the end.
    const int64_t bytes = SizeClass(spec.bytes + HostAllocation::kAlignment);
    if (bytes > INT32_MAX) return ResourceExhausted() << "a hardware buffer holds at most 2 GiB";
    return ndk::Description{.width = static_cast<uint32_t>(bytes),
                            .format = ndk::kBlob,
                            .usage = kCpu | ndk::kGpuDataBuffer};
  }
  const Dims& dims = spec.shape.dims;
  if (layout != HardwareBuffers::kPicture || spec.type != ElementType::kUInt8 || dims.size() != 3 ||
      dims[2] > 4 || spec.bytes == 0 || std::max(dims[0], dims[1]) > INT16_MAX) {
    return InvalidArgument()
           << "a hardware buffer holds a dense tensor, or a picture of uint8 with "
           << "up to 4 channels, but not " << spec.type << " " << spec.shape << " in the layout "
           << layout.kind;
  }
  return ndk::Description{.width = static_cast<uint32_t>(dims[1]),
                          .height = static_cast<uint32_t>(dims[0]),
                          .format = ndk::kRgba8,
                          .usage = kCpu | ndk::kGpuSamples | ndk::kGpuDraws};
}

// Writes the locked buffer from `dense`, or reads it into there.
void CopyLocked(const HardwareMemory& memory, Access access, std::byte* dense) {
  const auto copy = [&](std::byte* shared, int64_t bytes) {
    access == Access::kWrite ? std::copy_n(dense, bytes, shared)
                             : std::copy_n(shared, bytes, dense);
    dense += bytes;
  };
  std::byte* const start = memory.buffer->locked_data();
  if (memory.buffer->is_blob()) return copy(start, memory.spec.bytes);
  const Dims& dims = memory.spec.shape.dims;
  const int64_t width = dims[1], channels = dims[2];
  for (int64_t y = 0; y < dims[0]; ++y) {
    std::byte* const row = start + y * memory.row_stride();
    if (channels == 4) {
      copy(row, 4 * width);
      continue;
    }
    if (access == Access::kWrite) std::fill_n(row, 4 * width, std::byte{255});  // Opaque.
    for (int64_t x = 0; x < width; ++x) copy(row + 4 * x, channels);
  }
}

absl::Status CopyOnHost(const HardwareMemory& memory, Access access, std::byte* dense) {
  WEFT_RETURN_IF_ERROR(memory.buffer->Lock(access));
  CopyLocked(memory, access, dense);
  memory.buffer->Unlock();
  return memory.buffer->fences().FencesBefore(Access::kRead).status();
}

// The picture with four channels, on its GPU. Repacking alone would leave it transparent.
absl::StatusOr<Replica> MadeOpaque(const TensorSpec& spec, const Replica& source, Storages& gpu) {
  const Placement dense = gpu.At(GpuMemory::kBuffer);
  WEFT_ASSIGN_OR_RETURN(const auto copy, dense.storage->Copy(spec, source, Layout()));
  WEFT_ASSIGN_OR_RETURN(const Surface pixels, gpu.SurfaceOf(static_cast<DeviceAllocation&>(*copy)));
  const Dims& dims = spec.shape.dims;
  const raster::Op pad = raster::Pad{.pads = {0, 0, 0, 0, 0, 4 - dims[2]}, .value = 255};
  const raster::Operand operand = {spec.type, spec.shape};
  WEFT_ASSIGN_OR_RETURN(const raster::Plan plan, raster::MakePlan({&pad, 1}, {&operand, 1}));
  WEFT_ASSIGN_OR_RETURN(const auto ready,
                        raster::DevicePlan::Create(plan, {.inputs = {std::nullopt}}, gpu.device()));
  WEFT_ASSIGN_OR_RETURN(Surface padded, ready->Run({&pixels, 1}));
  const TensorSpec rgba = {spec.type, {dims[0], dims[1], 4}, padded.bytes};
  WEFT_ASSIGN_OR_RETURN(const Arrangement arrangement, Arrangement::Of(rgba, Layout()));
  WEFT_ASSIGN_OR_RETURN(auto kept, gpu.Keep(std::move(padded), GpuMemory::kBuffer, arrangement));
  return Replica{dense, std::move(kept), rgba.shape};
}

const HardwareMemory& HardwareMemoryOf(const Replica& replica) {
  return static_cast<const HardwareAllocation&>(*replica.allocation).memory;
}

}  // namespace

HardwareStorage::HardwareStorage(std::shared_ptr<Storages> gpu)
    : gpu_(std::move(gpu)), pool_(kIdleHardwareBytes) {}

HardwareMemory HardwareStorage::Wrap(ndk::Reference buffer, const TensorSpec& spec,
                                     const Layout& layout) {
  return {std::make_shared<SharedBuffer>(std::move(buffer), device()),
          spec,
          {shared_from_this(), layout},
          gpu_};
}

absl::StatusOr<HardwareMemory> HardwareStorage::Take(const TensorSpec& spec, const Layout& layout) {
  WEFT_ASSIGN_OR_RETURN(const ndk::Description wanted, DescriptionFor(spec, layout));
  const auto make = [&]() -> absl::StatusOr<std::unique_ptr<SharedBuffer>> {
    AHardwareBuffer* buffer = nullptr;
    WEFT_RETURN_IF_ERROR(
        ndk::StatusOf(ndk::Functions().allocate(&wanted, &buffer), "AHardwareBuffer_allocate"));
    return std::make_unique<SharedBuffer>(ndk::TakeOver(buffer), device());
  };
  const auto is_busy = [](const SharedBuffer& idle) { return idle.fences().IsBusy(); };
  const int64_t bytes = int64_t{wanted.width} * wanted.height * (layout == Layout() ? 1 : 4);
  WEFT_ASSIGN_OR_RETURN(auto buffer, pool_.Take(wanted, bytes, make, is_busy));
  // Forgets the earlier work, whose failure or bad fence is no concern of the next tensor's.
  const Fenced& fences = buffer->fences();
  if (!fences.IsBusy() || !fences.FencesBefore(Access::kRead).ok()) {
    WEFT_RETURN_IF_ERROR(fences.WaitOnHost(Access::kWrite));
  }
  return HardwareMemory{std::move(buffer), spec, {shared_from_this(), layout}, gpu_};
}

HardwareStorage::Made HardwareStorage::Allocate(const TensorSpec& spec, const Layout& layout) {
  WEFT_ASSIGN_OR_RETURN(const HardwareMemory memory, Take(spec, layout));
  return memory.Own().allocation;
}

HardwareStorage::Made HardwareStorage::Upload(const TensorSpec& spec, const HostAllocation& source,
                                              const Layout& layout) {
  WEFT_ASSIGN_OR_RETURN(const HardwareMemory memory, Take(spec, layout));
  WEFT_RETURN_IF_ERROR(CopyOnHost(memory, Access::kWrite, source.data()));
  return memory.Own().allocation;
}

absl::StatusOr<std::shared_ptr<HostAllocation>> HardwareStorage::Download(const TensorSpec& spec,
                                                                          const Replica& source) {
  const HardwareMemory& memory = HardwareMemoryOf(source);
  if (!memory.buffer->AllowsHost(Access::kRead)) {
    const std::optional<Replica> on_gpu = memory.OnGpu();
    WEFT_RET_CHECK(on_gpu.has_value());
    return on_gpu->placement.storage->Download(spec, *on_gpu);
  }
  WEFT_ASSIGN_OR_RETURN(const auto made, Placement::Host().storage->Allocate(spec, Layout()));
  auto host = std::static_pointer_cast<HostAllocation>(made);
  WEFT_RETURN_IF_ERROR(CopyOnHost(memory, Access::kRead, host->data()));
  return host;
}

HardwareStorage::Made HardwareStorage::Copy(const TensorSpec& spec, const Replica& source,
                                            const Layout& layout) {
  WEFT_ASSIGN_OR_RETURN(const HardwareMemory memory, Take(spec, layout));
  if (spec.bytes == 0) return memory.Own().allocation;
  const std::optional<Replica> to = memory.OnGpu();
  std::optional<Replica> from =
      source.placement.storage.get() == this ? HardwareMemoryOf(source).OnGpu() : source;
  if (from && to && to->allocation->IsWritable()) {
    TensorSpec copied = spec;
    if (!memory.buffer->is_blob() && spec.shape.dims[2] < 4) {
      WEFT_ASSIGN_OR_RETURN(from, MadeOpaque(spec, *from, *gpu_));
      copied = {spec.type, from->shape, from->shape.num_elements()};
    }
    WEFT_RETURN_IF_ERROR(gpu_->CopyInto(static_cast<const DeviceAllocation&>(*to->allocation),
                                        *this, copied, *from));
  } else {
    WEFT_ASSIGN_OR_RETURN(const auto host, source.placement.storage->Download(spec, source));
    WEFT_RETURN_IF_ERROR(host->BeginAccess(Access::kRead));
    const absl::Cleanup end = [&] { host->EndAccess(Access::kRead); };
    WEFT_RETURN_IF_ERROR(CopyOnHost(memory, Access::kWrite, host->data()));
  }
  return memory.Own().allocation;
}

bool HardwareStorage::CanCopyFrom(const Storage& source) const {
  if (&source == this) return true;
  return gpu_ != nullptr && (&source == gpu_->At(GpuMemory::kBuffer).storage.get() ||
                             &source == gpu_->At(GpuMemory::kTexture).storage.get());
}

}  // namespace weft::internal
