// An open GPU: its memory, its queues and its programs. It knows nothing of tensors.

#ifndef WEFT_GPU_DEVICE_DEVICE_H_
#define WEFT_GPU_DEVICE_DEVICE_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "weft/formats/memory/pool.h"
#include "weft/gpu/device/program_cache.h"
#include "weft/gpu/device/staging.h"
#include "weft/gpu/driver/driver.h"
#include "weft/gpu/driver/task_thread.h"

namespace weft::internal {

// Kernels address a buffer in units of up to this many bytes, so each is padded to a multiple.
inline constexpr int64_t kBufferPadding = 16;

constexpr int64_t PaddedSize(int64_t bytes) {
  return (std::max<int64_t>(bytes, 1) + kBufferPadding - 1) / kBufferPadding * kBufferPadding;
}

// What a kernel binds: a buffer, or else one texture.
struct Surface {
  Launch::Binding binding(Access access) const {
    return {.buffer = buffer.get(),
            .access = access,
            .bytes = PaddedSize(bytes),
            .texture = texture.get()};
  }

  // At most `most` bytes of it, from `start` on. A texture has no window but the first.
  Launch::Binding window(Access access, int64_t start, int64_t most) const {
    Launch::Binding part = binding(access);
    part.bytes = std::min(part.bytes - start, most);
    part.offset = start;
    return part;
  }

  std::shared_ptr<Buffer> buffer;
  std::shared_ptr<Texture> texture;
  int64_t bytes = 0;
};

// Thread-safe. Its commands go to one queue, fenced against every other, and none is waited for.
class Device {
 public:
  using Textures = std::span<const std::shared_ptr<Texture>>;

  static absl::StatusOr<std::shared_ptr<Device>> Open(std::unique_ptr<Driver> driver,
                                                      const GpuBudget& budget = {},
                                                      const std::string& program_directory = "");

  Driver& driver() const { return *driver_; }
  Queue& queue() const { return *queue_; }
  const DeviceInfo& info() const { return driver_->info(); }
  const DeviceLimits& limits() const { return limits_; }
  Staging& staging() const { return *staging_; }

  // From pools, with undefined contents. `writer` is the queue that will write first, if not ours.
  absl::StatusOr<std::shared_ptr<Buffer>> TakeBuffer(int64_t bytes,
                                                     std::optional<QueueId> writer = {});
  absl::StatusOr<std::shared_ptr<Texture>> TakeTexture(const TextureFormat& format);

  absl::StatusOr<Surface> TakeSurface(int64_t bytes, const std::optional<TextureFormat>& texture);

  // Data that belongs to a program, such as a table. It is no tensor, so no transfer is counted.
  absl::StatusOr<Surface> NewConstant(std::span<const std::byte> data);
  ProgramCache& programs() { return *programs_; }

  // As Queue's. The textures lie one after the other in the buffer.
  absl::Status Dispatch(std::span<const Launch> launches);
  absl::Status Copy(const Buffer& from, const Buffer& to, int64_t bytes);
  absl::Status CopyToTextures(const Buffer& from, Textures to);
  absl::Status CopyFromTextures(Textures from, const Buffer& to);

  // What those are built on. `commands` makes that many dispatches in queue(), before one fence.
  absl::Status Submit(std::span<const Use> uses, int64_t dispatches, const Activity& activity,
                      absl::FunctionRef<absl::Status()> commands);

  // Calls `then`, on a thread of the device's, once no queue uses `memory`.
  void WhenUnused(std::shared_ptr<const Fenced> memory, std::function<void()> then);

  // Waits for the commands above. For timing: reading a tensor never needs it.
  absl::Status WaitUntilIdle();

  // The most of any memory that a kernel can index: a power of two.
  int64_t window_bytes() const;

  void AddStatsTo(GpuStats& stats) const;

 private:
  Device(std::unique_ptr<Driver> driver, const GpuBudget& budget);

  // After a failure for want of memory, tries again without the idle memory of both pools.
  template <typename Make>
  auto Allocate(Make make);

  const std::shared_ptr<Driver> driver_;
  DeviceLimits limits_;
  std::shared_ptr<Queue> queue_;
  std::shared_ptr<Staging> staging_;
  Pool<Buffer> buffers_;
  Pool<Texture, TextureFormat> textures_;
  std::optional<ProgramCache> programs_;
  std::atomic<int64_t> dispatches_ = 0;
  std::atomic<int64_t> allocations_ = 0;
  TaskThread releaser_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DEVICE_DEVICE_H_
