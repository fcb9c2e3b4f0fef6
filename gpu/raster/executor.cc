#include "weft/gpu/raster/executor.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "weft/framework/status.h"
#include "weft/gpu/device.h"
#include "weft/gpu/kernel/kernel.h"
#include "weft/gpu/raster/batches.h"
#include "weft/gpu/raster/kernels.h"

namespace weft::internal::raster {
namespace {

struct Constant {
  Launch::Binding binding() const { return {buffer.get(), PaddedSize(bytes)}; }

  std::unique_ptr<Buffer> buffer;
  int64_t bytes = 0;
};

struct ReadyBatch {
  int input = Region::kNoInput;
  Windows windows;
  std::shared_ptr<const Program> program;
  Constant records;
  Launch launch;  // All but its bindings.
};

struct ReadyPass {
  ElementType source_type{};
  ElementType type{};
  Shape shape;
  int64_t window_bytes = 0;
  Constant scales;
  std::vector<ReadyBatch> batches;
};

Launch::Binding WindowOn(const BufferView& view, int64_t start, int64_t window_bytes) {
  const Launch::Binding whole = view.binding();
  return {whole.buffer, std::min(whole.bytes - start, window_bytes), start};
}

absl::StatusOr<Constant> MakeConstant(std::span<const std::byte> data, Device& device) {
  Constant constant = {.bytes = std::ssize(data)};
  WEFT_ASSIGN_OR_RETURN(constant.buffer, device.NewConstant(data));
  return constant;
}

absl::StatusOr<Constant> MakeScales(const Conversion& conversion, Device& device) {
  std::vector<float> pairs;
  for (size_t i = 0; i < conversion.scale.size(); ++i) {
    pairs.insert(pairs.end(), {conversion.scale[i], conversion.bias[i]});
  }
  return MakeConstant(std::as_bytes(std::span(pairs)), device);
}

absl::StatusOr<ReadyPass> Prepare(const Pass& pass, int64_t window_bytes, Device& device) {
  ReadyPass ready = {pass.source_type, pass.type, pass.shape, window_bytes};
  if (IsScaled(pass)) {
    WEFT_ASSIGN_OR_RETURN(ready.scales, MakeScales(*pass.conversion, device));
  }
  const int group_size = device.limits().group_size >= 256 ? 256 : 128;
  for (const Batch& batch : MakeBatches(pass, group_size, window_bytes)) {
    ReadyBatch& next = ready.batches.emplace_back();
    next.input = batch.input;
    next.windows = batch.windows;
    WEFT_ASSIGN_OR_RETURN(next.program,
                          Compile(MakeKernel(pass, batch.variant, group_size), device));
    WEFT_ASSIGN_OR_RETURN(next.records, MakeConstant(batch.records, device));
    next.launch.program = next.program.get();
    next.launch.parameters = {batch.record_count, batch.record_rows, 0};
    next.launch.groups = batch.groups;
  }
  return ready;
}

absl::StatusOr<Tensor> RunPass(const ReadyPass& pass, std::span<const Tensor> inputs,
                               const std::shared_ptr<Device>& device) {
  WEFT_ASSIGN_OR_RETURN(Tensor output, Tensor::Create(pass.type, pass.shape));
  WEFT_ASSIGN_OR_RETURN(const BufferView written, output.Write<BufferView>(device));
  absl::InlinedVector<BufferView, 4> read;
  absl::InlinedVector<Launch, 4> launches;
  for (const ReadyBatch& batch : pass.batches) {
    auto& bindings = launches.emplace_back(batch.launch).bindings;
    bindings = {WindowOn(written, batch.windows.dst, pass.window_bytes), batch.records.binding()};
    if (batch.input == Region::kNoInput) continue;
    WEFT_RET_CHECK(batch.input < std::ssize(inputs));
    WEFT_RET_CHECK(inputs[batch.input].element_type() == pass.source_type);
    WEFT_ASSIGN_OR_RETURN(BufferView view, inputs[batch.input].Read<BufferView>(device));
    bindings.push_back(WindowOn(view, batch.windows.src, pass.window_bytes));
    read.push_back(std::move(view));
    if (pass.scales.buffer != nullptr) bindings.push_back(pass.scales.binding());
  }
  WEFT_RETURN_IF_ERROR(device->Dispatch(launches));
  return output;
}

}  // namespace

struct GpuExecutor::State {
  std::shared_ptr<Device> device;
  Shape shape;
  int shared_input = 0;
  std::vector<ReadyPass> passes;
};

absl::StatusOr<GpuExecutor> GpuExecutor::Create(const Plan& plan, const Placement& where,
                                                int64_t binding_limit) {
  auto state = std::make_shared<State>(State{Device::Of(where), plan.shape, plan.shared_input});
  if (state->device == nullptr) return InvalidArgument() << "the placement is not on a GPU";
  const int64_t window_bytes = std::bit_floor<uint64_t>(
      std::min({binding_limit, kMaxBinding, state->device->limits().binding_bytes}));
  for (const Pass& pass : plan.passes) {
    WEFT_ASSIGN_OR_RETURN(ReadyPass ready, Prepare(pass, window_bytes, *state->device));
    state->passes.push_back(std::move(ready));
  }
  return GpuExecutor(std::move(state));
}

absl::StatusOr<Tensor> GpuExecutor::Run(std::span<const Tensor> inputs) const {
  const State& state = *state_;
  Tensor result;
  if (state.passes.empty()) {
    WEFT_RET_CHECK(state.shared_input < std::ssize(inputs));
    WEFT_ASSIGN_OR_RETURN(result, inputs[state.shared_input].WithHome(state.device->buffers()));
  }
  for (const ReadyPass& pass : state.passes) {
    WEFT_ASSIGN_OR_RETURN(result, RunPass(pass, inputs, state.device));
    inputs = {&result, 1};
  }
  return result.Reshape(state.shape);
}

}  // namespace weft::internal::raster
