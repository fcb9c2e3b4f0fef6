// Writes the kernels of a plan, and arranges the weights for them.

#ifndef WEFT_MODELS_GPU_GENERATE_H_
#define WEFT_MODELS_GPU_GENERATE_H_

#include <string>
#include <vector>

#include "weft/models/gpu/kernel_plan.h"

namespace weft::internal::network {

// Layers that differ only in their weights and in their places in memory share one, since a
// driver takes far longer to compile a kernel than to run it.
struct KernelText {
  friend auto operator<=>(const KernelText&, const KernelText&) = default;

  std::vector<int> objects;             // Each an Object of kernel_writer.h.
  std::vector<std::string> parameters;  // The offsets that differ among its dispatches.
  std::string functions;
  std::string body;
  int64_t group_vectors = 0;
};

// It holds as many stages of one level as it can.
struct Dispatch {
  std::string name;  // Such as "depthwise+conv+add+relu [1, 32, 32, 48]".
  int kernel = 0;
  std::vector<uint32_t> arguments;  // One for each of the kernel's parameters.
  int64_t groups = 0;
  bool waits = true;  // For those before it.
};

struct Code {
  std::vector<KernelText> kernels;
  std::vector<Dispatch> dispatches;
  std::vector<float> weights;
};

absl::StatusOr<Code> Generate(const KernelPlan& plan);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_GENERATE_H_
