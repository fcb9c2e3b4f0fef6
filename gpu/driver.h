// The few things that GL and OpenCL must each do. Pools, staging, counters, kernel text and the
// choice of device are written once, above this interface.

#ifndef WEFT_GPU_DRIVER_H_
#define WEFT_GPU_DRIVER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "weft/formats/storage.h"
#include "weft/gpu/device_info.h"

namespace weft::internal {

// Everything that a driver makes keeps it usable, and may be destroyed on any thread, even while
// queued commands still refer to it.

// A point in a driver's queue. Thread-safe, and needs no context.
class Fence {
 public:
  virtual ~Fence() = default;

  virtual bool Passed() const = 0;
  virtual absl::Status Wait() const = 0;
};

// Device memory. Only its driver's queue touches it, so it needs no fences.
class Buffer : public Allocation {};

// Host memory that the device reaches by DMA, aligned as a HostAllocation is.
class PinnedMemory {
 public:
  virtual ~PinnedMemory() = default;

  virtual std::byte* data() const = 0;

 protected:
  // Bytes to skip from the start of a mapping, which has kAlignment to spare for this.
  static size_t Misalignment(const void* mapping) {
    return -reinterpret_cast<uintptr_t>(mapping) % HostAllocation::kAlignment;
  }
};

class Program {
 public:
  virtual ~Program() = default;
};

// One run of a program that gpu/kernel generated.
struct Launch {
  struct Binding {
    const Buffer* buffer;
    int64_t bytes;
    int64_t offset = 0;  // A multiple of 256, which suits every GL.
  };

  const Program* program = nullptr;
  absl::InlinedVector<Binding, 4> bindings;
  absl::InlinedVector<uint32_t, 4> parameters;
  uint32_t groups = 1;  // At least one.
};

struct DeviceLimits {
  int64_t buffer_bytes = 0;   // The most that one buffer may have.
  int64_t binding_bytes = 0;  // The most of a buffer that a kernel can address.
  int group_size = 0;
};

// One open device with one queue, whose commands take effect in order. Thread-safe. No call waits
// for the device.
class Driver {
 public:
  virtual ~Driver() = default;

  const DeviceInfo& info() const { return info_; }
  const DeviceLimits& limits() const { return limits_; }

  // `initial` is null or has `bytes` bytes.
  virtual absl::StatusOr<std::unique_ptr<Buffer>> NewBuffer(int64_t bytes, const void* initial) = 0;
  virtual absl::StatusOr<std::unique_ptr<PinnedMemory>> NewPinned(int64_t bytes) = 0;

  // `bytes` is positive. The host must leave the pinned memory alone until the fence has passed.
  virtual absl::StatusOr<std::unique_ptr<Fence>> Upload(const PinnedMemory& from, const Buffer& to,
                                                        int64_t bytes) = 0;
  virtual absl::StatusOr<std::unique_ptr<Fence>> Download(const Buffer& from,
                                                          const PinnedMemory& to,
                                                          int64_t bytes) = 0;
  virtual absl::Status Copy(const Buffer& from, const Buffer& to, int64_t bytes) = 0;

  virtual absl::StatusOr<std::unique_ptr<Program>> Compile(const std::string& source,
                                                           int group_size) = 0;
  // The launches may overlap one another, so none may read what another writes.
  virtual absl::Status Dispatch(std::span<const Launch> launches) = 0;

  virtual absl::StatusOr<std::unique_ptr<Fence>> InsertFence() = 0;

  // See Storage::OwnsCurrentThread.
  virtual bool OwnsCurrentThread() const { return false; }

 protected:
  DeviceInfo info_;
  DeviceLimits limits_;
};

// A way to reach a device that may or may not work. Its position in an API's list is the device's
// index.
struct DriverCandidate {
  std::string label;  // For errors: "EGL device 0".
  std::function<absl::StatusOr<std::unique_ptr<Driver>>()> open;
  bool last_resort = false;  // Tried only if none before it opened.
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_H_
