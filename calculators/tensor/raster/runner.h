// Runs one list of Raster ops on tensors of any shape, on any back end.

#ifndef WEFT_CALCULATORS_TENSOR_RASTER_RUNNER_H_
#define WEFT_CALCULATORS_TENSOR_RASTER_RUNNER_H_

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/raster/planner.h"
#include "weft/formats/tensor.h"
#include "weft/framework/mutex.h"
#include "weft/gpu/storage/raster_executor.h"

namespace weft::internal::raster {

// Plans and compiles once for each set of input shapes. Thread-safe.
class Runner {
 public:
  // `labels` are those of MakePlan.
  explicit Runner(std::vector<Op> ops, std::vector<std::string> labels = {})
      : plans_(std::move(ops), std::move(labels)) {}

  // Both run at the result's home, and do not wait for a GPU. The second chooses it by PlacedLike.
  absl::StatusOr<Tensor> Run(std::span<const Tensor> inputs, const Placement& where);
  absl::StatusOr<Tensor> RunLike(std::span<const Tensor> inputs, const Placement& home);

 private:
  absl::StatusOr<Tensor> Run(std::span<const Tensor> inputs, const Placement& place, bool is_exact);
  absl::StatusOr<Tensor> Execute(const std::shared_ptr<const Plan>& plan,
                                 std::span<const Tensor> inputs, const Placement& where);
  std::shared_ptr<GpuExecutor> ExecutorFor(const std::shared_ptr<const Plan>& plan,
                                           const Placement& where) ABSL_LOCKS_EXCLUDED(mutex_);

  PlanCache plans_;
  Mutex mutex_;
  std::vector<std::shared_ptr<GpuExecutor>> executors_ ABSL_GUARDED_BY(mutex_);  // Oldest first.
};

}  // namespace weft::internal::raster

#endif  // WEFT_CALCULATORS_TENSOR_RASTER_RUNNER_H_
