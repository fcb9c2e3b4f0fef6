// Runs Raster plans on tensors, on OpenGL ES and OpenCL.

#ifndef WEFT_GPU_STORAGE_RASTER_EXECUTOR_H_
#define WEFT_GPU_STORAGE_RASTER_EXECUTOR_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/raster/plan.h"
#include "weft/formats/tensor.h"
#include "weft/framework/mutex.h"

namespace weft::internal {
class Storages;
}

namespace weft::internal::raster {

// One plan, for results at one placement. Thread-safe.
class GpuExecutor {
 public:
  // `binding_limit` is that of DevicePlan::Create.
  GpuExecutor(std::shared_ptr<const Plan> plan, Placement where, int64_t binding_limit = INT64_MAX);
  ~GpuExecutor();

  const std::shared_ptr<const Plan>& plan() const { return plan_; }
  const Placement& where() const { return where_; }

  // Queues the work, and does not wait for it. `inputs` have the types and shapes that the plan was
  // made for. Those at home on the device are read in their own layouts, and the others uploaded.
  absl::StatusOr<Tensor> Run(std::span<const Tensor> inputs);

 private:
  struct Form;
  struct Prepared;

  absl::StatusOr<std::shared_ptr<const Prepared>> PreparedFor(std::span<const Form> forms,
                                                              std::span<const Tensor> inputs,
                                                              const TensorSpec& result);
  absl::StatusOr<Prepared> Prepare(std::span<const Form> forms, std::span<const Tensor> inputs,
                                   const TensorSpec& result) const;

  const std::shared_ptr<const Plan> plan_;
  const Placement where_;
  const std::shared_ptr<Storages> storages_;
  const int64_t binding_limit_;
  Mutex mutex_;
  std::vector<std::shared_ptr<const Prepared>> prepared_ ABSL_GUARDED_BY(mutex_);  // Oldest first.
};

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_STORAGE_RASTER_EXECUTOR_H_
