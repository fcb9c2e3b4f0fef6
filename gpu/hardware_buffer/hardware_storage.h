// The storage "HARDWARE_BUFFER".

#ifndef WEFT_GPU_HARDWARE_BUFFER_HARDWARE_STORAGE_H_
#define WEFT_GPU_HARDWARE_BUFFER_HARDWARE_STORAGE_H_

#include <memory>

#include "weft/formats/memory/pool.h"
#include "weft/gpu/hardware_buffer/aliases.h"

namespace weft::internal {

class HardwareStorage final : public Storage, public std::enable_shared_from_this<HardwareStorage> {
 public:
  using Made = absl::StatusOr<std::shared_ptr<Allocation>>;

  // `gpu` may be null.
  explicit HardwareStorage(std::shared_ptr<Storages> gpu);

  // For a buffer that suits the tensor.
  HardwareMemory Wrap(ndk::Reference buffer, const TensorSpec& spec, const Layout& layout);

  std::string_view name() const override { return "HARDWARE_BUFFER"; }
  Made Allocate(const TensorSpec& spec, const Layout& layout) override;
  Made Upload(const TensorSpec& spec, const HostAllocation& source, const Layout& layout) override;
  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                           const Replica& source) override;
  Made Copy(const TensorSpec& spec, const Replica& source, const Layout& layout) override;
  bool CanCopyFrom(const Storage& source) const override;

 private:
  absl::StatusOr<HardwareMemory> Take(const TensorSpec& spec, const Layout& layout);
  std::shared_ptr<Device> device() const { return gpu_ != nullptr ? gpu_->device() : nullptr; }

  const std::shared_ptr<Storages> gpu_;
  Pool<SharedBuffer, ndk::Description> pool_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_HARDWARE_BUFFER_HARDWARE_STORAGE_H_
