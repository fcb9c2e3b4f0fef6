#include "weft/formats/memory/cpu_executor.h"

#include <utility>

#include "absl/container/inlined_vector.h"
#include "weft/formats/raster/cpu_pass.h"
#include "weft/framework/status.h"
#include "weft/framework/tracing/tracer.h"

namespace weft::internal::raster {
namespace {

absl::StatusOr<Tensor> RunPass(const Pass& pass, std::span<const Tensor> inputs, int64_t shares) {
  absl::InlinedVector<HostView::Reader, 4> views;
  absl::InlinedVector<const std::byte*, 4> sources;
  for (const Tensor& input : inputs) {
    WEFT_ASSIGN_OR_RETURN(HostView::Reader view, input.Read<HostView>());
    sources.push_back(view.bytes().data());
    views.push_back(std::move(view));
  }
  WEFT_ASSIGN_OR_RETURN(Tensor output, Tensor::Create(pass.type, pass.shape));
  WEFT_ASSIGN_OR_RETURN(const HostView::Writer view, output.Write<HostView>());
  const Tracer& tracer = Tracer::Current();
  const auto start = tracer ? Tracer::Clock::now() : Tracer::Clock::time_point();
  RunOnCpu(pass, sources, view.bytes().data(), shares);
  if (tracer) {
    tracer.Record(TraceSpan::Kind::kKernel,
                  "output of " + std::to_string(output.bytes()) + " bytes", start);
  }
  return output;
}

}  // namespace

absl::StatusOr<Tensor> RunOnCpu(const Plan& plan, std::span<const Tensor> inputs, int64_t shares) {
  if (plan.passes.empty()) return inputs[plan.shared_input].Reshape(plan.shape);
  Tensor result;
  for (const Pass& pass : plan.passes) {
    WEFT_ASSIGN_OR_RETURN(result, RunPass(pass, inputs, shares));
    inputs = {&result, 1};
  }
  return result;
}

}  // namespace weft::internal::raster
