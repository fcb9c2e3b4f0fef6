// Decides which values are stored, and which are computed by the kernels that read them.

#ifndef WEFT_MODELS_GPU_FUSE_H_
#define WEFT_MODELS_GPU_FUSE_H_

#include "weft/models/gpu/kernel_plan.h"

namespace weft::internal::network {

// Gives a plan with its uses and the places of its results, but no stages yet.
KernelPlan Fuse(Network network, const Target& target);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_FUSE_H_
