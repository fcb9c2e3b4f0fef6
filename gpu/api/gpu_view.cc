#include "weft/gpu/gpu_view.h"

#include "weft/gpu/storage/storages.h"

namespace weft::internal {
namespace {

// The same object, except that letting go of it leads to `release`.
template <typename Memory>
void ReleaseAfter(std::shared_ptr<Memory>& memory, const std::shared_ptr<Device>& device,
                  const std::function<void()>& release) {
  memory = std::shared_ptr<Memory>(memory.get(), [memory, device, release](Memory*) mutable {
    device->WhenUnused(std::move(memory), release);
  });
}

}  // namespace

absl::StatusOr<Placement> OuterQueue::Locate(GpuMemory memory,
                                             const std::optional<Layout>& layout) const {
  WEFT_RETURN_IF_ERROR(queue->Run(absl::OkStatus));
  return storages->At(memory, layout);
}

absl::StatusOr<Tensor> OuterQueue::Wrap(
    GpuMemory memory, ElementType type, const Shape& shape, const WrapOptions& options,
    absl::FunctionRef<absl::Status(DeviceAllocation&)> fill) const {
  WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(type, shape));
  const Placement where = storages->At(memory, options.layout);
  const auto allocation = std::make_shared<DeviceAllocation>();
  allocation->writable = options.writable;
  WEFT_ASSIGN_OR_RETURN(allocation->arrangement,
                        storages->Arrange(memory, tensor.spec(), where.layout));
  if (const int64_t count = allocation->arrangement.footprint.textures;
      memory == GpuMemory::kTexture && count != 1) {
    return InvalidArgument() << "one texture can be wrapped, but " << shape << " in layout "
                             << where.layout.kind << " takes " << count;
  }
  WEFT_RETURN_IF_ERROR(queue->Run([&] { return fill(*allocation); }));
  WEFT_RETURN_IF_ERROR(queue->FenceOuterCommands(allocation->Uses(Access::kWrite)));

  if (options.release && memory == GpuMemory::kBuffer) {
    ReleaseAfter(allocation->buffer, storages->device(), options.release);
  } else if (options.release) {
    ReleaseAfter(allocation->textures[0], storages->device(), options.release);
  }
  tensor.Adopt(where, allocation);
  return tensor;
}

absl::StatusOr<GpuView> GpuView::Open(Lease lease, const OuterQueue& queue, Access access) {
  WEFT_RETURN_IF_ERROR(MemoryOf(lease).Unbundle());
  GpuView view(std::move(lease), queue.queue, access);
  WEFT_RETURN_IF_ERROR(queue.queue->Order(view.allocation().Uses(access)));
  return view;
}

GpuView& GpuView::operator=(GpuView&& other) noexcept {
  Close();
  lease_ = std::move(other.lease_);
  queue_ = std::move(other.queue_);
  access_ = other.access_;
  return *this;
}

const Footprint& GpuView::footprint() const { return allocation().arrangement.footprint; }

const DeviceAllocation& GpuView::allocation() const { return MemoryOf(lease_); }

// A destructor cannot report a failure, so the next reader does.
void GpuView::Close() {
  if (queue_ == nullptr) return;
  const auto uses = allocation().Uses(access_);
  const absl::Status status = std::exchange(queue_, nullptr)->FenceOuterCommands(uses);
  if (status.ok()) return;
  for (const Use& use : uses) use.memory->Record(access_, status);
}

}  // namespace weft::internal
