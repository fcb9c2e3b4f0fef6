// Runs an ElementKernel on tensors, as they lie on the device.

#ifndef WEFT_GPU_ELEMENT_ELEMENT_RUNNER_H_
#define WEFT_GPU_ELEMENT_ELEMENT_RUNNER_H_

#include <atomic>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "weft/framework/mutex.h"
#include "weft/gpu/element/element_text.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal {

// Compiles once for each set of types, ranks and layouts. Thread-safe.
class ElementRunner {
 public:
  // `kernel` has passed its Check.
  explicit ElementRunner(ElementKernel kernel) : kernel_(std::move(kernel)) {}

  const ElementKernel& kernel() const { return kernel_; }

  // Queues the work on the device of `where`, which becomes each output's home. It waits for the
  // work only to learn whether a driver cut its loops short. Work that is too much for the device
  // goes to its stand-in, if it has one, and otherwise fails with ResourceExhausted. The outputs
  // come from Tensor::Create, and have one shape.
  absl::Status Run(std::span<const Tensor> inputs, std::span<const float> parameters,
                   const Placement& where, std::span<Tensor> outputs);

 private:
  struct Call;
  struct Compiled;

  absl::Status CheckShapes(std::span<const Tensor> inputs, std::span<const Tensor> outputs) const;
  absl::Status RunAt(const Placement& where, std::span<const Tensor> inputs,
                     std::span<const float> parameters, std::span<Tensor> outputs);
  absl::StatusOr<std::shared_ptr<const Compiled>> CompiledFor(const std::shared_ptr<Device>& device,
                                                              std::span<const ObjectForm> forms);

  const ElementKernel kernel_;
  std::atomic<bool> needs_stand_in_ = false;  // Then later runs skip the attempt that failed.
  Mutex mutex_;
  std::vector<std::shared_ptr<const Compiled>> compiled_ ABSL_GUARDED_BY(mutex_);  // Oldest first.
};

}  // namespace weft::internal

#endif  // WEFT_GPU_ELEMENT_ELEMENT_RUNNER_H_
