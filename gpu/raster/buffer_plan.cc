#include "weft/gpu/raster/buffer_plan.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "weft/framework/status.h"
#include "weft/gpu/kernel/kernel.h"
#include "weft/gpu/raster/batches.h"
#include "weft/gpu/raster/kernels.h"

namespace weft::internal::raster {
namespace {

struct Constant {
  Launch::Binding binding() const { return {buffer.get(), Access::kRead, PaddedSize(bytes)}; }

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

}  // namespace

struct BufferPlan::ReadyPass {
  absl::Status Prepare(const Pass& pass, Device& device) {
    bytes = pass.shape.num_elements() * ElementSize(pass.type);
    if (IsScaled(pass)) {
      WEFT_ASSIGN_OR_RETURN(scales, MakeScales(*pass.conversion, device));
    }
    const int group_size = device.limits().group_size >= 256 ? 256 : 128;
    for (const Batch& batch : MakeBatches(pass, group_size, window_bytes)) {
      ReadyBatch& next = batches.emplace_back();
      next.input = batch.input;
      next.windows = batch.windows;
      WEFT_ASSIGN_OR_RETURN(next.program,
                            Compile(MakeKernel(pass, batch.variant, group_size), device));
      WEFT_ASSIGN_OR_RETURN(next.records, MakeConstant(batch.records, device));
      next.launch.program = next.program.get();
      next.launch.parameters = {batch.record_count, batch.record_rows, 0};
      next.launch.groups = batch.groups;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<Buffer>> Run(std::span<const Input> inputs, Device& device) const {
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> output, device.TakeBuffer(bytes));
    absl::InlinedVector<Launch, 4> launches;
    for (const ReadyBatch& batch : batches) {
      auto& bindings = launches.emplace_back(batch.launch).bindings;
      bindings = {Window({output.get(), bytes}, Access::kWrite, batch.windows.dst),
                  batch.records.binding()};
      if (batch.input == Region::kNoInput) continue;
      WEFT_RET_CHECK(batch.input < std::ssize(inputs));
      bindings.push_back(Window(inputs[batch.input], Access::kRead, batch.windows.src));
      if (scales.buffer != nullptr) bindings.push_back(scales.binding());
    }
    if (!launches.empty()) WEFT_RETURN_IF_ERROR(device.Dispatch(launches));
    return output;
  }

  Launch::Binding Window(Input whole, Access access, int64_t start) const {
    return {whole.buffer, access, std::min(PaddedSize(whole.bytes) - start, window_bytes), start};
  }

  int64_t window_bytes = 0;
  int64_t bytes = 0;  // Of the output.
  Constant scales;
  std::vector<ReadyBatch> batches;
};

BufferPlan::BufferPlan(std::shared_ptr<Device> device) : device_(std::move(device)) {}

BufferPlan::~BufferPlan() = default;

absl::StatusOr<std::shared_ptr<const BufferPlan>> BufferPlan::Create(const Plan& plan,
                                                                     std::shared_ptr<Device> device,
                                                                     int64_t binding_limit) {
  const int64_t window_bytes = std::bit_floor<uint64_t>(
      std::min({binding_limit, kMaxBinding, device->limits().binding_bytes}));
  const std::shared_ptr<BufferPlan> ready(new BufferPlan(std::move(device)));
  for (const Pass& pass : plan.passes) {
    ready->passes_.push_back({window_bytes});
    WEFT_RETURN_IF_ERROR(ready->passes_.back().Prepare(pass, *ready->device_));
  }
  return ready;
}

bool BufferPlan::empty() const { return passes_.empty(); }

absl::StatusOr<std::shared_ptr<Buffer>> BufferPlan::Run(std::span<const Input> inputs) const {
  std::shared_ptr<Buffer> result;
  Input previous{};
  for (const ReadyPass& pass : passes_) {
    WEFT_ASSIGN_OR_RETURN(result, pass.Run(inputs, *device_));
    previous = {result.get(), pass.bytes};
    inputs = {&previous, 1};
  }
  return result;
}

}  // namespace weft::internal::raster
