// Tensors in the application's own OpenCL code, which links the OpenCL library itself.
//
//   WEFT_ASSIGN_OR_RETURN(const ClQueue cl, ClQueue::Create(gpu));
//   WEFT_ASSIGN_OR_RETURN(const auto in, input.Read<ClImageView>(cl));
//   WEFT_ASSIGN_OR_RETURN(const auto out, output.Write<ClBufferView>(cl));
//   ...  // Queue commands on in.memory() and out.memory() in cl.queue(). The views fence them.

#ifndef WEFT_GPU_CL_CL_VIEWS_H_
#define WEFT_GPU_CL_CL_VIEWS_H_

#include <CL/cl.h>

#include "weft/gpu/gpu.h"
#include "weft/gpu/gpu_view.h"

namespace weft {

// A command queue in the context of a Gpu's OpenCL device. A cheap, thread-safe handle.
class ClQueue {
 public:
  // A new queue, whose commands run in order.
  static absl::StatusOr<ClQueue> Create(Gpu& gpu);
  // Retains the application's queue, which must be of that context: see GpuOptions::cl_context.
  static absl::StatusOr<ClQueue> From(Gpu& gpu, cl_command_queue queue);

  cl_context context() const;
  cl_device_id device() const;
  cl_command_queue queue() const;

  const internal::OuterQueue& outer() const { return outer_; }

 private:
  explicit ClQueue(internal::OuterQueue outer) : outer_(std::move(outer)) {}

  internal::OuterQueue outer_;
};

// Both kinds of view have footprint().

// Dense by default.
struct ClBufferView : internal::GpuView {
  using Reader = internal::Opened<ClBufferView, Access::kRead>;
  using Writer = internal::Opened<ClBufferView, Access::kWrite>;
  static absl::StatusOr<Placement> Locate(const ClQueue& cl, std::optional<Layout> layout = {}) {
    return cl.outer().Locate(GpuMemory::kBuffer, layout);
  }

  cl_mem memory() const;
};

// kAligned by default. A two-dimensional CL_RGBA image of the element type.
struct ClImageView : internal::GpuView {
  using Reader = internal::Opened<ClImageView, Access::kRead>;
  using Writer = internal::Opened<ClImageView, Access::kWrite>;
  static absl::StatusOr<Placement> Locate(const ClQueue& cl, std::optional<Layout> layout = {}) {
    return cl.outer().Locate(GpuMemory::kTexture, layout);
  }

  // Null past footprint().textures, which is 1 unless the tensor is tiled or empty.
  cl_mem memory(int64_t index = 0) const;
};

// These retain an object and wrap it without a copy. Readers come after the commands queued in `cl`
// so far, and after `ready` if it is given.

// The buffer's size is at least the tensor's, rounded up to 16 bytes.
absl::StatusOr<Tensor> WrapClBuffer(const ClQueue& cl, cl_mem buffer, ElementType type,
                                    const Shape& shape, const WrapOptions& options = {},
                                    cl_event ready = nullptr);
// The image has the size and format that a view would give.
absl::StatusOr<Tensor> WrapClImage(const ClQueue& cl, cl_mem image, ElementType type,
                                   const Shape& shape, const WrapOptions& options = {},
                                   cl_event ready = nullptr);

}  // namespace weft

#endif  // WEFT_GPU_CL_CL_VIEWS_H_
