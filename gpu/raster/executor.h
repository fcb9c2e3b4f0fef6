// Runs Raster plans on tensors, on OpenGL ES and OpenCL.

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

// One plan, made ready for one placement. Cheap to copy; thread-safe.
class GpuExecutor {
 public:
  // `where` is on a GPU. The rest is as for BufferPlan::Create.
  static absl::StatusOr<GpuExecutor> Create(const Plan& plan, const Placement& where,
                                            int64_t binding_limit = INT64_MAX);

  // Queues the work, after bringing each input to a dense buffer of the device, and does not wait
  // for it. `inputs` have the types and shapes that the plan was made for. The result's home is
  // `where`.
  absl::StatusOr<Tensor> Run(std::span<const Tensor> inputs) const;

 private:
  struct State;

  explicit GpuExecutor(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_EXECUTOR_H_
