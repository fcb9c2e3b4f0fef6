// An open GPU: its buffer storage, its programs and its counters.

#ifndef WEFT_GPU_DEVICE_H_
#define WEFT_GPU_DEVICE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "absl/status/statusor.h"
#include "weft/formats/lease.h"
#include "weft/formats/pool.h"
#include "weft/formats/storage.h"
#include "weft/gpu/device_info.h"
#include "weft/gpu/driver.h"
#include "weft/gpu/staging.h"

namespace weft::internal {

// Thread-safe. It is held by shared_ptr, and each placement on it keeps it open.
class Device : public std::enable_shared_from_this<Device> {
 public:
  explicit Device(std::unique_ptr<Driver> driver, int64_t pinned_budget = Staging::kDefaultBudget);

  // Null unless `placement` is on a GPU.
  static std::shared_ptr<Device> Of(const Placement& placement);

  const DeviceInfo& info() const { return driver_->info(); }
  const DeviceLimits& limits() const { return driver_->limits(); }

  // Dense GL_BUFFER or CL_BUFFER.
  Placement buffers() { return {.storage = {shared_from_this(), &storage_}}; }

  // Compiles each source once. The cache is bounded.
  absl::StatusOr<std::shared_ptr<const Program>> GetProgram(const std::string& source,
                                                            int group_size);

  // Data that belongs to a program, such as a table. It is no tensor, so no transfer is counted.
  absl::StatusOr<std::unique_ptr<Buffer>> NewConstant(std::span<const std::byte> data);

  // As Driver::Dispatch.
  absl::Status Dispatch(std::span<const Launch> launches);

  // Waits for all the work queued so far. For timing: reading a tensor never needs it.
  absl::Status WaitUntilIdle();

  void AddStatsTo(GpuStats& stats) const;

 private:
  class BufferStorage final : public Storage {
   public:
    BufferStorage(Device& device, int64_t pinned_budget);

    std::string_view name() const override;
    absl::StatusOr<std::shared_ptr<Allocation>> Allocate(const TensorSpec& spec,
                                                         const Layout& layout) override;
    absl::StatusOr<std::shared_ptr<Allocation>> Upload(const TensorSpec& spec,
                                                       const HostAllocation& source,
                                                       const Layout& layout) override;
    absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                             const Replica& source) override;
    absl::StatusOr<std::shared_ptr<Allocation>> Copy(const TensorSpec& spec, const Replica& source,
                                                     const Layout& layout) override;
    bool OwnsCurrentThread() const override { return device_.driver_->OwnsCurrentThread(); }

    Device& device() const { return device_; }

   private:
    Device& device_;
    Pool<Buffer> pool_;
    Staging staging_;
  };

  struct Traffic {
    void Add(int64_t size) {
      ++count;
      bytes += size;
    }

    std::atomic<int64_t> count = 0;
    std::atomic<int64_t> bytes = 0;
  };

  const std::unique_ptr<Driver> driver_;
  BufferStorage storage_;

  std::mutex programs_mutex_;
  std::unordered_map<std::string, std::shared_ptr<const Program>> programs_;

  Traffic uploads_;
  Traffic downloads_;
  std::atomic<int64_t> dispatches_ = 0;
  std::atomic<int64_t> programs_compiled_ = 0;
};

// Kernels address a buffer in units of up to this many bytes, so each is padded to a multiple.
inline constexpr int64_t kBufferPadding = 16;

constexpr int64_t PaddedSize(int64_t bytes) {
  return (std::max<int64_t>(bytes, 1) + kBufferPadding - 1) / kBufferPadding * kBufferPadding;
}

// A tensor in a device's dense buffer: `tensor.Read<BufferView>(device)`.
class BufferView {
 public:
  using Reader = BufferView;
  using Writer = BufferView;
  static Placement Locate(const std::shared_ptr<Device>& device) { return device->buffers(); }

  explicit BufferView(Lease lease) : lease_(std::move(lease)) {}

  Launch::Binding binding() const {
    return {&static_cast<const Buffer&>(lease_.allocation()), PaddedSize(lease_.bytes())};
  }

 private:
  Lease lease_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DEVICE_H_
