// Orders a plan's stages, and gives the values between them their places in one buffer.

#ifndef WEFT_MODELS_GPU_SCHEDULE_H_
#define WEFT_MODELS_GPU_SCHEDULE_H_

#include "weft/models/gpu/kernel_plan.h"

namespace weft::internal::network {

// Gives a fused plan its stages, in order of level. Fails if it is too large for its target.
absl::Status Schedule(KernelPlan& plan);

// Fuses and schedules.
absl::StatusOr<KernelPlan> MakePlan(Network network, const Target& target);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_SCHEDULE_H_
