#include "weft/gpu/storage/bundle.h"

#include <utility>

#include "weft/framework/mutex.h"
#include "weft/framework/status.h"
#include "weft/gpu/kernel/kernel.h"

namespace weft::internal {
namespace {

class HostPart final : public HostAllocation {
 public:
  HostPart(std::shared_ptr<HostAllocation> whole, int64_t offset)
      : whole_(std::move(whole)), offset_(offset) {}

  absl::Status BeginAccess(Access access) override { return whole_->BeginAccess(access); }
  void EndAccess(Access access) override { whole_->EndAccess(access); }
  bool IsWritable() const override { return false; }
  std::byte* data() const override { return whole_->data() + offset_; }

 private:
  const std::shared_ptr<HostAllocation> whole_;
  const int64_t offset_;
};

}  // namespace

struct BundlePart::Whole {
  Whole(std::shared_ptr<Device> device, Surface surface)
      : device(std::move(device)), surface(std::move(surface)) {}

  const std::shared_ptr<Device> device;
  const Surface surface;
  Mutex mutex;
  std::shared_ptr<HostAllocation> on_host ABSL_GUARDED_BY(mutex);
};

absl::StatusOr<std::vector<Tensor>> AdoptBundle(Storages& storages, const Surface& written,
                                                std::span<const BundledTensor> tensors) {
  const auto whole = std::make_shared<BundlePart::Whole>(storages.device(), written);
  std::vector<Tensor> adopted;
  for (const auto& [type, shape, offset] : tensors) {
    WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(type, shape));
    auto allocation = std::make_shared<DeviceAllocation>();
    WEFT_ASSIGN_OR_RETURN(allocation->arrangement, Arrangement::Of(tensor.spec(), Layout()));
    if (tensors.size() == 1 && offset == 0) {
      allocation->buffer = written.buffer;
    } else {
      WEFT_ASSIGN_OR_RETURN(allocation->buffer, storages.device()->TakeBuffer(tensor.bytes()));
      allocation->part = std::make_shared<BundlePart>(whole, offset, tensor.bytes());
      allocation->writable = false;
    }
    tensor.Adopt(storages.At(GpuMemory::kBuffer), std::move(allocation));
    adopted.push_back(std::move(tensor));
  }
  return adopted;
}

const Buffer& BundlePart::whole_buffer() const { return *whole_->surface.buffer; }

absl::StatusOr<std::shared_ptr<HostAllocation>> BundlePart::Download(
    absl::FunctionRef<void(int64_t)> count) {
  const MutexLock lock(whole_->mutex);
  if (whole_->on_host == nullptr) {
    const Surface& surface = whole_->surface;
    const TensorSpec spec = {ElementType::kUInt8, {surface.bytes}, surface.bytes};
    WEFT_ASSIGN_OR_RETURN(whole_->on_host,
                          whole_->device->staging().Download(surface.buffer, spec));
    count(surface.bytes);
  }
  return std::make_shared<HostPart>(whole_->on_host, offset_);
}

absl::Status BundlePart::CopyOnce(const Buffer& to) {
  const MutexLock lock(mutex_);
  if (is_copied_) return absl::OkStatus();
  const Kernel kernel = {
      .objects = {{"whole", Access::kRead, {128}}, {"part", Access::kWrite, {128}}},
      .parameters = {"vectors"},
      .group_size = 64,
      .body = R"(uint i = group_index * 64u + local_index;
                 if (i < vectors) part_write128(i, whole_read128(i));)"};
  WEFT_ASSIGN_OR_RETURN(const auto program, Compile(kernel, *whole_->device));
  const int64_t bytes = PaddedSize(bytes_);
  const auto vectors = static_cast<uint32_t>(bytes / kBufferPadding);
  const Launch launch = {.program = program.get(),
                         .bindings = {whole_->surface.window(Access::kRead, offset_, bytes),
                                      {.buffer = &to, .access = Access::kWrite, .bytes = bytes}},
                         .parameters = {vectors},
                         .groups = (vectors - 1) / kernel.group_size + 1};
  WEFT_RETURN_IF_ERROR(whole_->device->Dispatch({&launch, 1}));
  is_copied_ = true;
  return absl::OkStatus();
}

}  // namespace weft::internal
