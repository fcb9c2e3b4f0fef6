// All that the compiler knows of a GPU.

#ifndef WEFT_MODELS_GPU_TARGET_H_
#define WEFT_MODELS_GPU_TARGET_H_

#include <cstdint>

namespace weft::internal::network {

// The defaults are what OpenGL ES 3.1 promises.
struct Target {
  int group_size = 128;      // Of every kernel, so that any two stages can share a dispatch.
  int group_vectors = 1024;  // The float4s that a group can share. At least group_size.
  int buffers = 4;           // That one kernel can bind.
  int compute_units = 8;
  int64_t buffer_bytes = int64_t{1} << 27;
  int64_t loop_turns = INT64_MAX;    // That one item can make.
  double dispatch_microseconds = 4;  // What one more dispatch adds to a run.
  int unrolled_reads = 12;  // Loops are unrolled until they have about so many. More is no quicker.
};

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_TARGET_H_
