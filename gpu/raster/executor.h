// Runs Raster plans on OpenGL ES and OpenCL, with the same results as the CPU, bit for bit.

#ifndef WEFT_GPU_RASTER_EXECUTOR_H_
#define WEFT_GPU_RASTER_EXECUTOR_H_

#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "weft/formats/raster/plan.h"
#include "weft/formats/storage.h"
#include "weft/formats/tensor.h"

namespace weft::internal::raster {

// One plan, made ready for one device. Keep it for as long as the plan. Cheap to copy; thread-safe.
class GpuExecutor {
 public:
  static constexpr int64_t kMaxBinding = int64_t{1} << 31;  // What the kernels can index.

  // Compiles the kernels that the device has not cached, and gives it the plan's tables. `where`
  // is a GPU placement, from Gpu::GetPlacement or a tensor's home. `plan` is not referred to again.
  // Tensors larger than the device can bind, or than `binding_limit` (at least 512), go in parts.
  static absl::StatusOr<GpuExecutor> Create(const Plan& plan, const Placement& where,
                                            int64_t binding_limit = kMaxBinding);

  // Queues the work, after uploading any input that is not current on the device, and does not
  // wait for it. `inputs` have the types and shapes that the plan was made for. The result's home
  // is `where`.
  absl::StatusOr<Tensor> Run(std::span<const Tensor> inputs) const;

 private:
  struct State;

  explicit GpuExecutor(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_EXECUTOR_H_
