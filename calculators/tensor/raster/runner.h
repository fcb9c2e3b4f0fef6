// Runs one list of Raster ops on tensors of any shape, on any back end.

#ifndef WEFT_CALCULATORS_TENSOR_RASTER_RUNNER_H_
#define WEFT_CALCULATORS_TENSOR_RASTER_RUNNER_H_

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/raster/planner.h"
#include "weft/formats/tensor.h"
#include "weft/gpu/raster/executor.h"

namespace weft::internal::raster {

// Plans and compiles once for each set of input shapes. Thread-safe.
class Runner {
 public:
  explicit Runner(std::vector<Op> ops) : plans_(std::move(ops)) {}

  // Runs at `where`, which becomes the result's home; by default, it is placed like input 0, but in
  // full precision. Does not wait for a GPU.
  absl::StatusOr<Tensor> Run(std::span<const Tensor> inputs,
                             const std::optional<Placement>& where = {});

 private:
  struct Prepared {
    std::weak_ptr<const Plan> plan;  // The executor is kept for as long as the cache keeps this.
    Placement where;
    GpuExecutor executor;
  };

  absl::StatusOr<GpuExecutor> ExecutorFor(const std::shared_ptr<const Plan>& plan,
                                          const Placement& where);
  absl::StatusOr<Tensor> Execute(const std::shared_ptr<const Plan>& plan,
                                 std::span<const Tensor> inputs, const Placement& where);

  PlanCache plans_;
  std::mutex mutex_;
  std::vector<Prepared> prepared_;
};

}  // namespace weft::internal::raster

#endif  // WEFT_CALCULATORS_TENSOR_RASTER_RUNNER_H_
