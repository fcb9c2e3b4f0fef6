#include "weft/calculators/tensor/raster/runner.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "weft/formats/raster/cpu_executor.h"
#include "weft/framework/status.h"

namespace weft::internal::raster {
namespace {

PixelFormat FormatOfResult(const Plan& plan, std::span<const Tensor> inputs) {
  const PixelFormat format = inputs[0].pixel_format();
  const auto agrees = [&](const Tensor& input) { return input.pixel_format() == format; };
  return plan.keeps_channels && std::ranges::all_of(inputs, agrees) ? format : PixelFormat::kNone;
}

// Less what would narrow the result, or suits only the input's own type or shape.
Placement PlacedLike(const Tensor& input, const Plan& plan) {
  if (input.home().on_host()) return Placement::Host();
  Placement where = input.home();
  where.layout.half_precision = false;
  where.layout.row_stride = 0;
  where.layout.normalized &= plan.type == input.element_type();
  return where;
}

}  // namespace

absl::StatusOr<Tensor> Runner::Run(std::span<const Tensor> inputs,
                                   const std::optional<Placement>& where) {
  absl::InlinedVector<Operand, 4> operands;
  for (const Tensor& input : inputs) operands.push_back({input.element_type(), input.shape()});
  WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<const Plan> plan, plans_.Get(operands));
  WEFT_ASSIGN_OR_RETURN(Tensor result,
                        Execute(plan, inputs, where ? *where : PlacedLike(inputs[0], *plan)));
  WEFT_RETURN_IF_ERROR(result.SetPixelFormat(FormatOfResult(*plan, inputs)));
  const bool converts = std::ranges::any_of(
      plan->passes, [](const Pass& pass) { return pass.conversion.has_value(); });
  if (!converts) result.SetQuantizationParameters(inputs[0].quantization_parameters());
  return result;
}

absl::StatusOr<Tensor> Runner::Execute(const std::shared_ptr<const Plan>& plan,
                                       std::span<const Tensor> inputs, const Placement& where) {
  if (where.on_host()) {
    WEFT_ASSIGN_OR_RETURN(Tensor result, RunOnCpu(*plan, inputs));
    if (result.home() != where) return result.WithHome(where);
    return result;
  }
  WEFT_ASSIGN_OR_RETURN(const GpuExecutor executor, ExecutorFor(plan, where));
  return executor.Run(inputs);
}

absl::StatusOr<GpuExecutor> Runner::ExecutorFor(const std::shared_ptr<const Plan>& plan,
                                                const Placement& where) {
  const std::lock_guard lock(mutex_);
  for (const Prepared& prepared : prepared_) {
    if (prepared.plan.lock() == plan && prepared.where == where) return prepared.executor;
  }
  std::erase_if(prepared_, [](const Prepared& prepared) { return prepared.plan.expired(); });
  WEFT_ASSIGN_OR_RETURN(GpuExecutor executor, GpuExecutor::Create(*plan, where));
  prepared_.push_back({plan, where, executor});
  return executor;
}

}  // namespace weft::internal::raster
