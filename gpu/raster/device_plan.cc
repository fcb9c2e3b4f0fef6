#include "weft/gpu/raster/device_plan.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "weft/framework/status.h"
#include "weft/gpu/kernel/kernel.h"
#include "weft/gpu/raster/batches.h"
#include "weft/gpu/raster/kernels.h"
#include "weft/gpu/raster/widen.h"

namespace weft::internal::raster {
namespace {

struct ReadyBatch {
  std::vector<int> inputs;
  Windows windows;
  Launch launch;  // All but its bindings.
  std::shared_ptr<const Program> program;
  Surface records;
};

Target TargetOf(const Device& device, int group_limit, int64_t window_bytes) {
  // On GL the output, the records and the scales take up to four blocks, and a source up to three.
  const int sources = device.limits().kernel_buffers >= 16 ? 4 : 1;
  return {device.info().api, static_cast<int>(std::bit_floor<unsigned>(group_limit)), sources,
          window_bytes};
}

absl::StatusOr<Surface> MakeScales(const Conversion& conversion, Device& device) {
  std::vector<float> pairs;
  for (size_t i = 0; i < conversion.scale.size(); ++i) {
    pairs.insert(pairs.end(), {conversion.scale[i], conversion.bias[i]});
  }
  return device.NewConstant(std::as_bytes(std::span(pairs)));
}

}  // namespace

struct DevicePlan::ReadyPass {
  absl::Status Prepare(const Pass& pass, const Textures& textures, Device& device) {
    bytes = pass.shape.num_elements() * ElementSize(pass.type);
    if (IsScaled(pass)) {
      WEFT_ASSIGN_OR_RETURN(scales, MakeScales(*pass.conversion, device));
    }
    return PrepareBatches(pass, textures, device.limits().group_size, device);
  }

  absl::Status PrepareBatches(const Pass& pass, Textures textures, int group_limit,
                              Device& device) {
    batches.clear();
    const Target target = TargetOf(device, group_limit, window_bytes);
    for (const Batch& batch : MakeBatches(pass, target, textures)) {
      const auto source = batch.inputs.empty() ? std::nullopt : textures.inputs[batch.inputs[0]];
      ReadyBatch& next =
          batches.emplace_back(ReadyBatch{batch.inputs, batch.windows, batch.launch});
      WEFT_ASSIGN_OR_RETURN(
          next.program, Compile(MakeKernel(pass, batch.variant, source, textures.output), device));
      // The records depend on the size of a group, so smaller groups mean starting again.
      if (batch.variant.group_size > next.program->group_limit) {
        return PrepareBatches(pass, textures, next.program->group_limit, device);
      }
      WEFT_ASSIGN_OR_RETURN(next.records, device.NewConstant(batch.records));
      next.launch.program = next.program.get();
    }
    texture = textures.output;
    return absl::OkStatus();
  }

  absl::StatusOr<Surface> Run(std::span<const Surface> inputs, Device& device) const {
    WEFT_ASSIGN_OR_RETURN(Surface output, device.TakeSurface(bytes, texture));
    absl::InlinedVector<Launch, 4> launches;
    for (const ReadyBatch& batch : batches) {
      auto& bindings = launches.emplace_back(batch.launch).bindings;
      bindings = {output.window(Access::kWrite, batch.windows.dst, window_bytes),
                  batch.records.binding(Access::kRead)};
      for (const int input : batch.inputs) {
        WEFT_RET_CHECK(input < std::ssize(inputs));
        WEFT_RET_CHECK(inputs[input].texture == nullptr || batch.windows.src == 0);
        bindings.push_back(inputs[input].window(Access::kRead, batch.windows.src, window_bytes));
      }
      if (scales.buffer != nullptr && !batch.inputs.empty())
        bindings.push_back(scales.binding(Access::kRead));
    }
    if (!launches.empty()) WEFT_RETURN_IF_ERROR(device.Dispatch(launches));
    return output;
  }

  int64_t window_bytes = 0;
  int64_t bytes = 0;  // Of the output.
  std::optional<TextureFormat> texture;
  Surface scales;
  std::vector<ReadyBatch> batches;
};

DevicePlan::DevicePlan(std::shared_ptr<Device> device) : device_(std::move(device)) {}

DevicePlan::~DevicePlan() = default;

absl::StatusOr<std::shared_ptr<const DevicePlan>> DevicePlan::Create(const Plan& plan,
                                                                     const Textures& textures,
                                                                     std::shared_ptr<Device> device,
                                                                     int64_t binding_limit) {
  const int64_t window_bytes = std::min(binding_limit, device->window_bytes());
  std::shared_ptr<DevicePlan> ready(new DevicePlan(std::move(device)));
  for (const Pass& pass : plan.passes) {
    Textures own = textures;  // Buffers lie between the passes.
    if (&pass != &plan.passes.front()) own.inputs = {std::nullopt};
    if (&pass != &plan.passes.back()) own.output.reset();
    ready->passes_.push_back({window_bytes});
    WEFT_RETURN_IF_ERROR(
        ready->passes_.back().Prepare(own.has_any() ? pass : Widened(pass), own, *ready->device_));
  }
  return ready;
}

bool DevicePlan::empty() const { return passes_.empty(); }

absl::StatusOr<Surface> DevicePlan::Run(std::span<const Surface> inputs) const {
  Surface result;
  for (const ReadyPass& pass : passes_) {
    WEFT_ASSIGN_OR_RETURN(result, pass.Run(inputs, *device_));
    inputs = {&result, 1};
  }
  return result;
}

}  // namespace weft::internal::raster
