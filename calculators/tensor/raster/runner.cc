#include "weft/calculators/tensor/raster/runner.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "weft/formats/memory/cpu_executor.h"
#include "weft/framework/status.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal::raster {
namespace {

PixelFormat FormatOfResult(const Plan& plan, std::span<const Tensor> inputs) {
  const PixelFormat format = inputs[0].pixel_format();
  const auto agrees = [&](const Tensor& input) { return input.pixel_format() == format; };
  return plan.keeps_channels && std::ranges::all_of(inputs, agrees) ? format : PixelFormat::kNone;
}

}  // namespace

absl::StatusOr<Tensor> Runner::Run(std::span<const Tensor> inputs, const Placement& where) {
  return Run(inputs, where, /*is_exact=*/true);
}

absl::StatusOr<Tensor> Runner::RunLike(std::span<const Tensor> inputs, const Placement& home) {
  return Run(inputs, home, /*is_exact=*/false);
}

absl::StatusOr<Tensor> Runner::Run(std::span<const Tensor> inputs, const Placement& place,
                                   bool is_exact) {
  absl::InlinedVector<Operand, 4> operands;
  for (const Tensor& input : inputs) operands.push_back({input.element_type(), input.shape()});
  WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<const Plan> plan, plans_.Get(operands));
  const TensorSpec spec = {plan->type, plan->shape,
                           plan->shape.num_elements() * ElementSize(plan->type)};
  WEFT_ASSIGN_OR_RETURN(
      Tensor result,
      Execute(plan, inputs, is_exact ? place : PlacedLike(place, operands[0].type, spec)));
  WEFT_RETURN_IF_ERROR(result.SetPixelFormat(FormatOfResult(*plan, inputs)));
  if (plan->keeps_values) result.SetQuantizationParameters(inputs[0].quantization_parameters());
  return result;
}

absl::StatusOr<Tensor> Runner::Execute(const std::shared_ptr<const Plan>& plan,
                                       std::span<const Tensor> inputs, const Placement& where) {
  if (!where.on_host()) return ExecutorFor(plan, where)->Run(inputs);
  WEFT_ASSIGN_OR_RETURN(Tensor result, RunOnCpu(*plan, inputs));
  if (result.home() != where) return result.WithHome(where);
  return result;
}

std::shared_ptr<GpuExecutor> Runner::ExecutorFor(const std::shared_ptr<const Plan>& plan,
                                                 const Placement& where) {
  const MutexLock lock(mutex_);
  for (const auto& executor : executors_) {
    if (executor->plan() == plan && executor->where() == where) return executor;
  }
  if (executors_.size() == PlanCache::kCapacity) executors_.erase(executors_.begin());
  return executors_.emplace_back(std::make_shared<GpuExecutor>(plan, where));
}

}  // namespace weft::internal::raster
