// A network that is ready to run on one GPU.

#ifndef WEFT_MODELS_GPU_COMPILED_NETWORK_H_
#define WEFT_MODELS_GPU_COMPILED_NETWORK_H_

#include <memory>
#include <span>
#include <vector>

#include "weft/gpu/device/command_list.h"
#include "weft/gpu/storage/bundle.h"
#include "weft/models/gpu/kernel_plan.h"
#include "weft/models/gpu/kernel_time.h"

namespace weft::internal::network {

Target TargetOf(const Device& device);

// Thread-safe. Runs take turns on the device, since they share the arena.
class CompiledNetwork {
 public:
  using Made = absl::StatusOr<std::unique_ptr<CompiledNetwork>>;

  // Plans for the device, and again with smaller groups if a kernel turns out to need them.
  static Made Create(const Network& network, const std::shared_ptr<Storages>& storages);
  // Null if the plan's groups are too large for one of its kernels.
  static Made CreateIfGroupsFit(const KernelPlan& plan, const std::shared_ptr<Storages>& storages);

  // The inputs are float32, with as many elements as the network's. It does not wait for the
  // device.
  absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs);

  int dispatches() const { return static_cast<int>(commands_.commands().size()); }
  absl::StatusOr<std::vector<KernelTime>> TimeKernels();

 private:
  using Slots = absl::InlinedVector<Surface, 4>;

  explicit CompiledNetwork(std::shared_ptr<Storages> storages)
      : storages_(std::move(storages)), commands_(storages_->device()) {}

  // All but those of the inputs.
  absl::StatusOr<Slots> SlotsForRun() const;

  const std::shared_ptr<Storages> storages_;
  CommandList commands_;
  Surface weights_;
  Surface arena_;
  std::vector<int64_t> input_bytes_;
  int64_t result_bytes_ = 0;
  std::vector<BundledTensor> outputs_;
};

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_COMPILED_NETWORK_H_
