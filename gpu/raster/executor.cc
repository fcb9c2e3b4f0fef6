#include "weft/gpu/raster/executor.h"

#include <utility>

#include "weft/framework/status.h"
#include "weft/gpu/raster/buffer_plan.h"
#include "weft/gpu/storages.h"

namespace weft::internal::raster {

struct GpuExecutor::State {
  Placement where;
  std::shared_ptr<Storages> storages;
  ElementType type;
  Shape shape;
  int shared_input = 0;
  std::shared_ptr<const BufferPlan> plan;
};

absl::StatusOr<GpuExecutor> GpuExecutor::Create(const Plan& plan, const Placement& where,
                                                int64_t binding_limit) {
  State state = {where, Storages::Of(where), plan.type, plan.shape, plan.shared_input};
  if (state.storages == nullptr) return InvalidArgument() << "the placement is not on a GPU";
  WEFT_ASSIGN_OR_RETURN(state.plan,
                        BufferPlan::Create(plan, state.storages->device(), binding_limit));
  return GpuExecutor(std::make_shared<State>(std::move(state)));
}

absl::StatusOr<Tensor> GpuExecutor::Run(std::span<const Tensor> inputs) const {
  const State& state = *state_;
  if (state.plan->empty()) {
    WEFT_RET_CHECK(state.shared_input < std::ssize(inputs));
    WEFT_ASSIGN_OR_RETURN(const Tensor reshaped, inputs[state.shared_input].Reshape(state.shape));
    return reshaped.WithHome(state.where);
  }

  WEFT_ASSIGN_OR_RETURN(Tensor result, Tensor::Create(state.type, state.shape));
  absl::InlinedVector<BufferView::Reader, 4> views;
  absl::InlinedVector<BufferPlan::Input, 4> buffers;
  for (const Tensor& input : inputs) {
    WEFT_ASSIGN_OR_RETURN(BufferView::Reader view, input.Read<BufferView>(*state.storages));
    buffers.push_back({&view.buffer(), input.bytes()});
    views.push_back(std::move(view));
  }
  const auto dense = std::make_shared<DeviceAllocation>();
  WEFT_ASSIGN_OR_RETURN(dense->arrangement, Arrangement::Of(result.spec(), Layout()));
  WEFT_ASSIGN_OR_RETURN(dense->buffer, state.plan->Run(buffers));
  result.Adopt(state.storages->At(GpuMemory::kBuffer), dense);
  if (result.home() != state.where) {
    // As an update, so that the dense buffer goes back to the pool.
    WEFT_RETURN_IF_ERROR(result.Update<PlacementView>(state.where).status());
  }
  return result;
}

}  // namespace weft::internal::raster
