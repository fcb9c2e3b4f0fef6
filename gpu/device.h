// An open GPU: its memory, its queues and its programs. It knows nothing of tensors.

#ifndef WEFT_GPU_DEVICE_H_
#define WEFT_GPU_DEVICE_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "absl/status/statusor.h"
#include "weft/formats/pool.h"
#include "weft/gpu/driver.h"
#include "weft/gpu/staging.h"
#include "weft/gpu/task_thread.h"

namespace weft::internal {

// Kernels address a buffer in units of up to this many bytes, so each is padded to a multiple.
inline constexpr int64_t kBufferPadding = 16;

constexpr int64_t PaddedSize(int64_t bytes) {
  return (std::max<int64_t>(bytes, 1) + kBufferPadding - 1) / kBufferPadding * kBufferPadding;
}

// Thread-safe. Its commands go to one queue, fenced against every other, and none is waited for.
class Device {
 public:
  using Textures = std::span<const std::shared_ptr<Texture>>;

  static absl::StatusOr<std::shared_ptr<Device>> Open(std::unique_ptr<Driver> driver,
                                                      const GpuBudget& budget = {});

  Driver& driver() const { return *driver_; }
  Queue& queue() const { return *queue_; }
  const DeviceInfo& info() const { return driver_->info(); }
  const DeviceLimits& limits() const { return limits_; }
  Staging& staging() const { return *staging_; }

  // From pools, with undefined contents. `writer` is the queue that will write first, if not ours.
  absl::StatusOr<std::shared_ptr<Buffer>> TakeBuffer(int64_t bytes,
                                                     std::optional<QueueId> writer = {});
  absl::StatusOr<std::shared_ptr<Texture>> TakeTexture(const TextureFormat& format);

  // Data that belongs to a program, such as a table. It is no tensor, so no transfer is counted.
  absl::StatusOr<std::unique_ptr<Buffer>> NewConstant(std::span<const std::byte> data);
  // Compiles each source once. The cache is bounded.
  absl::StatusOr<std::shared_ptr<const Program>> GetProgram(const std::string& source,
                                                            int group_size);

  // As Queue's. The textures lie one after the other in the buffer.
  absl::Status Dispatch(std::span<const Launch> launches);
  absl::Status Copy(const Buffer& from, const Buffer& to, int64_t bytes);
  absl::Status CopyToTextures(const Buffer& from, Textures to);
  absl::Status CopyFromTextures(Textures from, const Buffer& to);

  // Calls `then`, on a thread of the device's, once no queue uses `memory`.
  void WhenUnused(std::shared_ptr<const Fenced> memory, std::function<void()> then);

  // Waits for the commands above. For timing: reading a tensor never needs it.
  absl::Status WaitUntilIdle();

  void AddStatsTo(GpuStats& stats) const;

 private:
  Device(std::unique_ptr<Driver> driver, const GpuBudget& budget);

  // `commands` makes that many dispatches.
  absl::Status Submit(std::span<const Use> uses, int64_t dispatches,
                      absl::FunctionRef<absl::Status()> commands);
  // After a failure for want of memory, tries again without the idle memory of both pools.
  template <typename Make>
  auto Allocate(Make make);

  const std::shared_ptr<Driver> driver_;
  DeviceLimits limits_;
  std::shared_ptr<Queue> queue_;
  std::shared_ptr<Staging> staging_;
  Pool<Buffer> buffers_;
  Pool<Texture, TextureFormat> textures_;

  std::mutex programs_mutex_;
  std::unordered_map<std::string, std::shared_ptr<const Program>> programs_;

  std::atomic<int64_t> dispatches_ = 0;
  std::atomic<int64_t> programs_compiled_ = 0;
  std::atomic<int64_t> allocations_ = 0;
  TaskThread releaser_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DEVICE_H_
