// Shares a stage's work out among groups and items, by an estimate of its time.

#ifndef WEFT_MODELS_GPU_TILING_H_
#define WEFT_MODELS_GPU_TILING_H_

#include "absl/functional/function_ref.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/models/gpu/kernel_plan.h"

namespace weft::internal::network {

struct Choice {
  Tiling tiling;
  double microseconds;  // Beyond those of a dispatch that does nothing.
  double item_reads;    // Of its busiest item.
};

// Each tiling that fits the target, for the stage that would store `value`.
void ForEachTiling(const KernelPlan& plan, ValueId value,
                   absl::FunctionRef<void(const Choice&)> visit);
Choice BestTiling(const KernelPlan& plan, ValueId value);

// The shape of a full convolution, as a product of matrices.
struct ConvSizes {
  ConvSizes(const KernelPlan& plan, const Value& conv);

  int64_t Steps(const Tiling& tiling) const { return DivideUp(depth, tiling.parts); }
  // Odd, so that the pixels of a shared input start in different banks.
  int64_t shared_stride() const { return depth | 1; }
  // How many steps one turn of the loop holds.
  int64_t Unrolled(const Tiling& tiling) const;
  int64_t SharedInputVectors(const Tiling& tiling) const;
  int64_t GroupVectors(const Tiling& tiling) const;

  int64_t pixels;
  int64_t slices;
  int64_t depth;  // The input's slices.
  int64_t taps;
  int lanes;  // How many lanes of an input's slice are in use.
  bool is_pointwise;
  double input_reads;
  int unrolled_reads;
};

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_TILING_H_
