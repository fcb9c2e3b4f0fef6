// One AHardwareBuffer, as the host and a GPU both see it.

#ifndef WEFT_GPU_HARDWARE_BUFFER_SHARED_BUFFER_H_
#define WEFT_GPU_HARDWARE_BUFFER_SHARED_BUFFER_H_

#include <functional>
#include <memory>

#include "weft/gpu/device/device.h"
#include "weft/gpu/hardware_buffer/ndk.h"

namespace weft::internal {

// Every access, from any side, is recorded in one set of fences. Thread-safe.
class SharedBuffer {
 public:
  // Imports a blob as a buffer, and a picture as a texture, if `device` is not null and can.
  SharedBuffer(ndk::Reference buffer, std::shared_ptr<Device> device);
  SharedBuffer(const SharedBuffer&) = delete;
  ~SharedBuffer();

  // Called once nothing uses the memory any more.
  void SetRelease(std::function<void()> release) { release_ = std::move(release); }

  AHardwareBuffer* handle() const { return buffer_.get(); }
  const ndk::Description& description() const { return description_; }
  bool is_blob() const { return description_.format == ndk::kBlob; }
  const Fenced& fences() const { return *fences_; }

  // At most one of these is not null. If neither is, import_status says why.
  Buffer* gpu_buffer() const { return dynamic_cast<Buffer*>(fences_.get()); }
  Texture* gpu_texture() const { return dynamic_cast<Texture*>(fences_.get()); }
  const absl::Status& import_status() const { return import_status_; }

  // Whether the buffer's usage lets the CPU make that access. A writer must be able to read too.
  bool AllowsHost(Access access) const;
  // Waits for earlier work. Accesses that overlap share the lock of the first, so a reader may
  // join a writer, as Tensor::GetCpuReadView does.
  absl::Status Lock(Access access);
  void Unlock();
  std::byte* locked_data() const;

  // The fence that the application must wait for before that access. See Queue::HandOver.
  absl::StatusOr<Descriptor> HandOver(Access access) const;

 private:
  absl::StatusOr<std::shared_ptr<Fenced>> Import() const;

  const ndk::Reference buffer_;
  const ndk::Description description_;
  const std::shared_ptr<Device> device_;
  absl::Status import_status_;
  std::shared_ptr<Fenced> fences_;
  std::function<void()> release_;

  mutable Mutex mutex_;
  int lockers_ ABSL_GUARDED_BY(mutex_) = 0;
  Access locked_for_ ABSL_GUARDED_BY(mutex_) = Access::kRead;
  void* data_ ABSL_GUARDED_BY(mutex_) = nullptr;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_HARDWARE_BUFFER_SHARED_BUFFER_H_
