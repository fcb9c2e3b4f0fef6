// Runs a Raster plan over a device's buffers, with the same results as the CPU, bit for bit.

#ifndef WEFT_GPU_RASTER_BUFFER_PLAN_H_
#define WEFT_GPU_RASTER_BUFFER_PLAN_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/raster/plan.h"
#include "weft/gpu/device.h"

namespace weft::internal::raster {

// A plan's passes, made ready for one device. Thread-safe.
class BufferPlan {
 public:
  static constexpr int64_t kMaxBinding = int64_t{1} << 31;  // What the kernels can index.

  struct Input {
    const Buffer* buffer;
    int64_t bytes;
  };

  // Compiles the kernels that the device has not cached, and gives it the plan's tables. `plan` is
  // not referred to again. Buffers larger than the device can bind, or than `binding_limit` (at
  // least 512), go in parts.
  static absl::StatusOr<std::shared_ptr<const BufferPlan>> Create(
      const Plan& plan, std::shared_ptr<Device> device, int64_t binding_limit = kMaxBinding);

  ~BufferPlan();

  bool empty() const;

  // Queues the passes, of which there must be some, and does not wait for them.
  absl::StatusOr<std::shared_ptr<Buffer>> Run(std::span<const Input> inputs) const;

 private:
  struct ReadyPass;

  explicit BufferPlan(std::shared_ptr<Device> device);

  const std::shared_ptr<Device> device_;
  std::vector<ReadyPass> passes_;
};

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_BUFFER_PLAN_H_
