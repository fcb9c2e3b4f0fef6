// Writes the kernels of a plan, and arranges the weights for them.

#ifndef WEFT_MODELS_GPU_GENERATE_H_
#define WEFT_MODELS_GPU_GENERATE_H_

#include <string>
#include <vector>

#include "weft/models/gpu/plan.h"

namespace weft::internal::network {

// One dispatch. It holds as many stages of one level as it can.
struct Dispatch {
  std::string name;          // Such as "depthwise+conv+add+relu [1, 32, 32, 48]".
  std::vector<int> objects;  // Each an Object of kernel_writer.h.
  std::string functions;
  std::string body;
  int64_t groups = 0;
  int64_t group_vectors = 0;
  bool waits = true;  // For those before it.
};

struct Code {
  std::vector<Dispatch> dispatches;
  std::vector<float> weights;
};

absl::StatusOr<Code> Generate(const Plan& plan);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_GENERATE_H_
