#include "weft/gpu/raster/device_plan.h"

#include <algorithm>

#include <utility>

#include "weft/framework/status.h"
#include "weft/gpu/kernel/kernel.h"
#include "weft/gpu/raster/batches.h"
#include "weft/gpu/raster/kernels.h"

namespace weft::internal::raster {
namespace {

struct ReadyBatch {
  int input = Region::kNoInput;
  Windows windows;
  std::shared_ptr<const Program> program;
  Surface records;
  Launch launch;  // All but its bindings.
};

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
    const int group_size = device.limits().group_size >= 256 ? 256 : 128;
    auto made = textures.output ? MakeTexelBatches(pass, group_size, window_bytes) : std::nullopt;
    if (made) texture = textures.output;
    for (const Batch& batch :
         made ? *std::move(made) : MakeBatches(pass, group_size, window_bytes)) {
      const auto source =
          batch.input == Region::kNoInput ? std::nullopt : textures.inputs[batch.input];
      ReadyBatch& next = batches.emplace_back(ReadyBatch{batch.input, batch.windows});
      WEFT_ASSIGN_OR_RETURN(
          next.program,
          Compile(MakeKernel(pass, batch.variant, group_size, source, texture), device));
      WEFT_ASSIGN_OR_RETURN(next.records, device.NewConstant(batch.records));
      next.launch.program = next.program.get();
      next.launch.parameters = {batch.record_count, batch.record_rows, 0};
      next.launch.groups = batch.groups;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Surface> Run(std::span<const Surface> inputs, Device& device) const {
    WEFT_ASSIGN_OR_RETURN(Surface output, device.TakeSurface(bytes, texture));
    absl::InlinedVector<Launch, 4> launches;
    for (const ReadyBatch& batch : batches) {
      auto& bindings = launches.emplace_back(batch.launch).bindings;
      bindings = {Window(output, Access::kWrite, batch.windows.dst),
                  batch.records.binding(Access::kRead)};
      if (batch.input == Region::kNoInput) continue;
      WEFT_RET_CHECK(batch.input < std::ssize(inputs));
      WEFT_RET_CHECK(inputs[batch.input].texture == nullptr || batch.windows.src == 0);
      bindings.push_back(Window(inputs[batch.input], Access::kRead, batch.windows.src));
      if (scales.buffer != nullptr) bindings.push_back(scales.binding(Access::kRead));
    }
    if (!launches.empty()) WEFT_RETURN_IF_ERROR(device.Dispatch(launches));
    return output;
  }

  Launch::Binding Window(const Surface& whole, Access access, int64_t start) const {
    Launch::Binding binding = whole.binding(access);
    binding.bytes = std::min(binding.bytes - start, window_bytes);
    binding.offset = start;
    return binding;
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
    WEFT_RETURN_IF_ERROR(ready->passes_.back().Prepare(pass, own, *ready->device_));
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
