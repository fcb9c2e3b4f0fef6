#include "weft/gpu/storage/raster_executor.h"

#include <algorithm>
#include <utility>

#include "weft/framework/status.h"
#include "weft/gpu/raster/device_plan.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal::raster {

struct GpuExecutor::Form {
  friend bool operator==(const Form&, const Form&) = default;

  Arrangement arrangement;
  std::optional<TextureFormat> texture;
};

// The plan, made ready for inputs of certain forms.
struct GpuExecutor::Prepared {
  std::vector<Form> forms;
  std::vector<bool> in_place;  // The other inputs are read from dense buffers.
  Arrangement result;
  std::shared_ptr<const DevicePlan> plan;
};

GpuExecutor::GpuExecutor(std::shared_ptr<const Plan> plan, Placement where, int64_t binding_limit)
    : plan_(std::move(plan)),
      where_(std::move(where)),
      storages_(Storages::Of(where_)),
      binding_limit_(binding_limit) {}

GpuExecutor::~GpuExecutor() = default;

absl::StatusOr<Tensor> GpuExecutor::Run(std::span<const Tensor> inputs) {
  if (storages_ == nullptr)
    return InvalidArgument() << "Raster cannot run in storage " << where_.storage->name();
  if (plan_->passes.empty()) {
    WEFT_ASSIGN_OR_RETURN(const Tensor reshaped, inputs[plan_->shared_input].Reshape(plan_->shape));
    return reshaped.WithHome(where_);
  }

  WEFT_ASSIGN_OR_RETURN(Tensor result, Tensor::Create(plan_->type, plan_->shape));
  absl::InlinedVector<Lease, 4> leases;
  absl::InlinedVector<Form, 4> forms;
  for (const Tensor& input : inputs) {
    WEFT_ASSIGN_OR_RETURN(Lease lease, storages_->ReadInPlace(input));
    forms.push_back({MemoryOf(lease).arrangement, storages_->BindableTexture(MemoryOf(lease))});
    leases.push_back(std::move(lease));
  }
  WEFT_ASSIGN_OR_RETURN(const auto prepared, PreparedFor(forms, inputs, result.spec()));
  absl::InlinedVector<Surface, 4> surfaces(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!prepared->in_place[i]) {
      WEFT_ASSIGN_OR_RETURN(leases[i],
                            inputs[i].Read<PlacementView>(storages_->At(GpuMemory::kBuffer)));
    }
    WEFT_ASSIGN_OR_RETURN(surfaces[i], storages_->SurfaceOf(MemoryOf(leases[i])));
  }
  WEFT_ASSIGN_OR_RETURN(Surface written, prepared->plan->Run(surfaces));
  WEFT_ASSIGN_OR_RETURN(
      auto kept, storages_->Keep(std::move(written), storages_->KindOf(where_), prepared->result));
  result.Adopt(where_, std::move(kept));
  return result;
}

absl::StatusOr<std::shared_ptr<const GpuExecutor::Prepared>> GpuExecutor::PreparedFor(
    std::span<const Form> forms, std::span<const Tensor> inputs, const TensorSpec& result) {
  constexpr size_t kMaxPrepared = 4;
  const MutexLock lock(mutex_);
  for (const auto& known : prepared_) {
    if (std::ranges::equal(known->forms, forms)) return known;
  }
  WEFT_ASSIGN_OR_RETURN(Prepared made, Prepare(forms, inputs, result));
  if (prepared_.size() == kMaxPrepared) prepared_.erase(prepared_.begin());
  return prepared_.emplace_back(std::make_shared<Prepared>(std::move(made)));
}

absl::StatusOr<GpuExecutor::Prepared> GpuExecutor::Prepare(std::span<const Form> forms,
                                                           std::span<const Tensor> inputs,
                                                           const TensorSpec& result) const {
  Prepared made = {.forms = {forms.begin(), forms.end()}};
  const GpuMemory memory = storages_->KindOf(where_);
  WEFT_ASSIGN_OR_RETURN(made.result, storages_->Arrange(memory, result, where_.layout));
  std::vector<PackedInput> packed;
  packed.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    packed.push_back({inputs[i].shape(), forms[i].arrangement});
  Plan plan = *plan_;
  WEFT_ASSIGN_OR_RETURN(made.in_place, ReadPacked(packed, plan));
  WEFT_RETURN_IF_ERROR(WritePacked(made.result, plan));

  Textures textures = {.output = storages_->BindableTexture(memory, made.result)};
  for (size_t i = 0; i < forms.size(); ++i) {
    textures.inputs.push_back(made.in_place[i] ? forms[i].texture : std::nullopt);
  }
  WEFT_ASSIGN_OR_RETURN(made.plan,
                        DevicePlan::Create(plan, textures, storages_->device(), binding_limit_));
  return made;
}

}  // namespace weft::internal::raster
