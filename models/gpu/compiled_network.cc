#include "weft/models/gpu/compiled_network.h"

#include <algorithm>
#include <utility>

#include "weft/framework/status.h"
#include "weft/gpu/kernel/kernel.h"
#include "weft/models/gpu/generate.h"
#include "weft/models/gpu/kernel_writer.h"
#include "weft/models/gpu/schedule.h"

namespace weft::internal::network {
namespace {

enum Slot { kWeightsSlot, kArenaSlot, kResultsSlot, kFirstInputSlot };

CommandList::Operand OperandOf(int object) {
  if (object >= kFirstInput) return {object - kFirstInput + kFirstInputSlot, Access::kRead};
  if (object == kResults) return {kResultsSlot, Access::kWrite};
  return {object == kWeights ? kWeightsSlot : kArenaSlot,
          object == kArenaOut ? Access::kWrite : Access::kRead};
}

Kernel KernelOf(const KernelPlan& plan, const KernelText& text) {
  Kernel kernel = {.parameters = text.parameters,
                   .group_size = plan.target.group_size,
                   .group_vectors = static_cast<int>(text.group_vectors),
                   .functions = text.functions,
                   .body = text.body};
  for (const int object : text.objects) {
    kernel.objects.push_back({.name = NameOfObject(object),
                              .access = OperandOf(object).access,
                              .widths = {WidthOfObject(plan, object)},
                              .floats = true});
  }
  return kernel;
}

}  // namespace

Target TargetOf(const Device& device) {
  const DeviceLimits& limits = device.limits();
  // More of either would leave room for too few groups in a compute unit.
  constexpr int kGroupSize = 256, kGroupBytes = 48 << 10;
  const int group_vectors = std::min(limits.group_memory_bytes, kGroupBytes) / 16;
  return {
      .group_size = std::min({limits.group_size, group_vectors, kGroupSize}),
      .group_vectors = group_vectors,
      .buffers = limits.kernel_buffers,
      .compute_units = limits.compute_units,
      .buffer_bytes = std::min(limits.buffer_bytes, device.window_bytes()),
      .loop_turns = limits.cuts_loops ? 30'000 : INT64_MAX,
      // The host takes longer to launch an OpenCL kernel than the device takes to run a small one.
      .dispatch_microseconds = device.info().api == GpuApi::kCl ? 7.0 : 4.0};
}

CompiledNetwork::Made CompiledNetwork::Create(const Network& network,
                                              const std::shared_ptr<Storages>& storages) {
  for (Target target = TargetOf(*storages->device());; target.group_size /= 2) {
    WEFT_RET_CHECK(target.group_size > 0);
    WEFT_ASSIGN_OR_RETURN(const KernelPlan plan, MakePlan(network, target));
    Made made = CreateIfGroupsFit(plan, storages);
    if (!made.ok() || *made != nullptr) return made;
  }
}

CompiledNetwork::Made CompiledNetwork::CreateIfGroupsFit(
    const KernelPlan& plan, const std::shared_ptr<Storages>& storages) {
  Device& device = *storages->device();
  WEFT_ASSIGN_OR_RETURN(const Code code, Generate(plan));
  std::vector<Kernel> kernels;
  kernels.reserve(code.kernels.size());
  for (const KernelText& text : code.kernels) kernels.push_back(KernelOf(plan, text));
  WEFT_ASSIGN_OR_RETURN(const std::vector<Entry> entries, CompileAll(kernels, device));

  std::unique_ptr<CompiledNetwork> made(new CompiledNetwork(storages));
  for (const Dispatch& dispatch : code.dispatches) {
    const auto& [program, entry] = entries[dispatch.kernel];
    if (program->group_limit < plan.target.group_size) return nullptr;
    const std::vector<int>& objects = code.kernels[dispatch.kernel].objects;
    std::vector<CommandList::Operand> operands(objects.size());
    std::ranges::transform(objects, operands.begin(), OperandOf);
    made->commands_.Record({dispatch.name, program, entry, static_cast<uint32_t>(dispatch.groups),
                            operands, dispatch.arguments, dispatch.waits});
  }
  WEFT_ASSIGN_OR_RETURN(made->weights_, device.NewConstant(std::as_bytes(std::span(code.weights))));
  WEFT_ASSIGN_OR_RETURN(made->arena_, device.TakeSurface(16 * plan.arena_vectors, std::nullopt));
  for (const ValueId input : plan.network.inputs) {
    made->input_bytes_.push_back(4 * Product(plan[input].extents));
  }
  made->result_bytes_ = 4 * plan.result_floats;
  for (size_t i = 0; i < plan.output_offsets.size(); ++i) {
    WEFT_ASSIGN_OR_RETURN(const Shape shape, Shape::Create(plan.network.outputs[i].shape));
    made->outputs_.push_back({ElementType::kFloat32, shape, 4 * plan.output_offsets[i]});
  }
  return made;
}

absl::StatusOr<std::vector<Tensor>> CompiledNetwork::Run(std::span<const Tensor> inputs) {
  WEFT_RET_CHECK(std::ranges::equal(inputs, input_bytes_, {}, &Tensor::bytes));
  WEFT_ASSIGN_OR_RETURN(Slots slots, SlotsForRun());
  absl::InlinedVector<Lease, 1> leases;
  for (const Tensor& input : inputs) {
    WEFT_ASSIGN_OR_RETURN(Lease lease,
                          input.Read<PlacementView>(storages_->At(GpuMemory::kBuffer)));
    WEFT_ASSIGN_OR_RETURN(slots.emplace_back(), storages_->SurfaceOf(MemoryOf(lease)));
    leases.push_back(std::move(lease));
  }
  WEFT_RETURN_IF_ERROR(commands_.Run(slots));
  return AdoptBundle(*storages_, slots[kResultsSlot], outputs_);
}

absl::StatusOr<std::vector<KernelTime>> CompiledNetwork::TimeKernels() {
  WEFT_ASSIGN_OR_RETURN(Slots slots, SlotsForRun());
  for (const int64_t bytes : input_bytes_) {
    WEFT_ASSIGN_OR_RETURN(slots.emplace_back(),
                          storages_->device()->NewConstant(std::vector<std::byte>(bytes)));
  }
  WEFT_ASSIGN_OR_RETURN(const auto times, commands_.Time(slots));
  std::vector<KernelTime> kernels(times.size());
  for (size_t i = 0; i < times.size(); ++i) kernels[i] = {commands_.commands()[i].name, times[i]};
  return kernels;
}

absl::StatusOr<CompiledNetwork::Slots> CompiledNetwork::SlotsForRun() const {
  WEFT_ASSIGN_OR_RETURN(Surface results,
                        storages_->device()->TakeSurface(result_bytes_, std::nullopt));
  return Slots{weights_, arena_, std::move(results)};
}

}  // namespace weft::internal::network
