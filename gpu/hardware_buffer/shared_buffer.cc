#include "weft/gpu/hardware_buffer/shared_buffer.h"

#include <utility>

#include "weft/framework/status.h"

namespace weft::internal {

SharedBuffer::SharedBuffer(ndk::Reference buffer, std::shared_ptr<Device> device)
    : buffer_(std::move(buffer)),
      description_(ndk::Describe(buffer_.get())),
      device_(std::move(device)) {
  const absl::StatusOr<std::shared_ptr<Fenced>> imported = Import();
  import_status_ = imported.status();
  fences_ = imported.ok() ? *imported : std::make_shared<Fenced>();
}

SharedBuffer::~SharedBuffer() {
  if (!release_) release_ = [] {};
  if (import_status_.ok()) {
    device_->WhenUnused(std::move(fences_), std::move(release_));
  } else {
    fences_->WaitOnHost(Access::kWrite).IgnoreError();
    release_();
  }
}

absl::StatusOr<std::shared_ptr<Fenced>> SharedBuffer::Import() const {
  if (device_ == nullptr) return Unimplemented() << "there is no GPU";
  if ((description_.usage & (is_blob() ? ndk::kGpuDataBuffer : ndk::kGpuSamples)) == 0) {
    return FailedPrecondition() << "its usage lacks "
                                << (is_blob() ? "GPU_DATA_BUFFER" : "GPU_SAMPLED_IMAGE");
  }
  const ExternalMemory memory = {
      .hardware_buffer = handle(), .bytes = description_.width, .owner = buffer_};
  if (is_blob()) return device_->driver().ImportBuffer(memory);
  WEFT_ASSIGN_OR_RETURN(
      std::shared_ptr<Texture> texture,
      device_->driver().ImportTexture(
          memory, {ElementType::kUInt8, true, description_.width, description_.height}));
  // To GL, the other format is RGB8, which no kernel can bind.
  texture->suits_kernels &= description_.format == ndk::kRgba8;
  return texture;
}

bool SharedBuffer::AllowsHost(Access access) const {
  return (description_.usage & ndk::kCpuReadsOften) != 0 &&
         (access == Access::kRead || (description_.usage & ndk::kCpuWritesOften) != 0);
}

absl::Status SharedBuffer::Lock(Access access) {
  // A writer may be updating, and must know whether the work that filled the memory went well.
  WEFT_RETURN_IF_ERROR(fences_->WaitOnHost(Access::kRead));
  if (access == Access::kWrite) WEFT_RETURN_IF_ERROR(fences_->WaitOnHost(access));
  const uint64_t usage =
      description_.usage &
      (ndk::kCpuReadsOften | (access == Access::kWrite ? ndk::kCpuWritesOften : 0));
  const MutexLock lock(mutex_);
  if (lockers_ == 0) {
    WEFT_RETURN_IF_ERROR(ndk::StatusOf(ndk::Functions().lock(handle(), usage, -1, nullptr, &data_),
                                       "AHardwareBuffer_lock"));
    locked_for_ = access;
  }
  ++lockers_;
  return absl::OkStatus();
}

void SharedBuffer::Unlock() {
  const MutexLock lock(mutex_);
  if (--lockers_ > 0) return;
  int32_t done = -1;
  const absl::Status status =
      ndk::StatusOf(ndk::Functions().unlock(handle(), &done), "AHardwareBuffer_unlock");
  if (status.ok()) {
    fences_->RecordSyncFile(locked_for_, Descriptor(done));
  } else {
    fences_->Record(locked_for_, status);  // The next reader of what was written reports it.
  }
}

std::byte* SharedBuffer::locked_data() const {
  const MutexLock lock(mutex_);
  return static_cast<std::byte*>(data_);
}

absl::StatusOr<Descriptor> SharedBuffer::HandOver(Access access) const {
  if (import_status_.ok()) return device_->queue().HandOver({fences_.get(), access});
  WEFT_RETURN_IF_ERROR(fences_->WaitOnHost(access));
  return Descriptor();
}

}  // namespace weft::internal
