// Runs a Raster plan over a device's memory, with the same results as the CPU, bit for bit.

#ifndef WEFT_GPU_RASTER_DEVICE_PLAN_H_
#define WEFT_GPU_RASTER_DEVICE_PLAN_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/raster/plan.h"
#include "weft/gpu/device/device.h"
#include "weft/gpu/raster/batches.h"

namespace weft::internal::raster {

// A plan's passes, made ready for one device. Thread-safe.
class DevicePlan {
 public:
  // Compiles the kernels that the device has not cached, and gives it the plan's tables. `plan` is
  // not referred to again. Buffers larger than the device can bind, or than `binding_limit` (a
  // power of two, at least 512), go in parts.
  static absl::StatusOr<std::shared_ptr<const DevicePlan>> Create(
      const Plan& plan, const Textures& textures, std::shared_ptr<Device> device,
      int64_t binding_limit = INT64_MAX);

  ~DevicePlan();

  bool empty() const;

  // Queues the passes, of which there must be some, and does not wait for them.
  absl::StatusOr<Surface> Run(std::span<const Surface> inputs) const;

 private:
  struct ReadyPass;

  explicit DevicePlan(std::shared_ptr<Device> device);

  const std::shared_ptr<Device> device_;
  std::vector<ReadyPass> passes_;
};

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_DEVICE_PLAN_H_
