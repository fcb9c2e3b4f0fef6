#include "weft/gpu/cl/cl_views.h"

#include <ios>

#include "weft/gpu/driver/cl/cl_command_queue.h"
#include "weft/gpu/storage/storages.h"

namespace weft {
namespace {

using internal::ClCommandQueue;
using internal::ClInfo;
using internal::DeviceAllocation;
using internal::Storages;

ClCommandQueue& Inner(const ClQueue& cl) { return static_cast<ClCommandQueue&>(*cl.outer().queue); }

// Makes `object` own a reference to `memory`, and the queue wait for `ready`.
absl::Status Retain(const ClQueue& queue, cl_mem memory, cl_mem_object_type kind, cl_event ready,
                    internal::ClMemory& object) {
  const internal::ClContext& cl = *object.cl;
  if (memory == nullptr ||
      ClInfo<cl_context>(cl.clGetMemObjectInfo, memory, CL_MEM_CONTEXT) != cl.context ||
      ClInfo<cl_mem_object_type>(cl.clGetMemObjectInfo, memory, CL_MEM_TYPE) != kind) {
    return InvalidArgument() << "the object is no "
                             << (kind == CL_MEM_OBJECT_BUFFER ? "buffer" : "2D image")
                             << " of the Gpu's OpenCL context";
  }
  cl.clRetainMemObject(memory);
  object.handle = memory;
  return ready != nullptr ? Inner(queue).AwaitEvent(ready) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<ClQueue> ClQueue::Create(Gpu& gpu) {
  WEFT_ASSIGN_OR_RETURN(const Placement placement, gpu.GetPlacement(GpuApi::kCl));
  std::shared_ptr<Storages> storages = Storages::Of(placement);
  WEFT_ASSIGN_OR_RETURN(auto queue, storages->device()->driver().NewQueue());
  return ClQueue({std::move(storages), std::move(queue)});
}

absl::StatusOr<ClQueue> ClQueue::From(Gpu& gpu, cl_command_queue queue) {
  WEFT_ASSIGN_OR_RETURN(const ClQueue own, Create(gpu));
  const std::shared_ptr<const internal::ClContext>& cl = Inner(own).cl();
  if (queue == nullptr ||
      ClInfo<cl_context>(cl->clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) != cl->context) {
    return FailedPrecondition() << "the queue is not of the Gpu's OpenCL context; give its own to "
                                   "Gpu::Create as GpuOptions::cl_context";
  }
  cl->clRetainCommandQueue(queue);
  return ClQueue({own.outer_.storages, std::make_shared<ClCommandQueue>(cl, queue)});
}

cl_context ClQueue::context() const { return Inner(*this).cl()->context; }

cl_device_id ClQueue::device() const { return Inner(*this).cl()->device; }

cl_command_queue ClQueue::queue() const { return Inner(*this).handle(); }

cl_mem ClBufferView::memory() const { return HandleOf(*allocation().buffer); }

cl_mem ClImageView::memory(int64_t index) const {
  if (index < 0 || index >= std::ssize(allocation().textures)) return nullptr;
  return HandleOf(*allocation().textures[index]);
}

absl::StatusOr<Tensor> WrapClBuffer(const ClQueue& cl, cl_mem buffer, ElementType type,
                                    const Shape& shape, const WrapOptions& options,
                                    cl_event ready) {
  const auto fill = [&](DeviceAllocation& allocation) -> absl::Status {
    const auto object = std::make_shared<internal::ClBuffer>(Inner(cl).cl());
    WEFT_RETURN_IF_ERROR(Retain(cl, buffer, CL_MEM_OBJECT_BUFFER, ready, *object));
    allocation.buffer = object;
    return allocation.CheckBufferSize(
        ClInfo<size_t>(object->cl->clGetMemObjectInfo, buffer, CL_MEM_SIZE));
  };
  return cl.outer().Wrap(GpuMemory::kBuffer, type, shape, options, fill);
}

absl::StatusOr<Tensor> WrapClImage(const ClQueue& cl, cl_mem image, ElementType type,
                                   const Shape& shape, const WrapOptions& options, cl_event ready) {
  const auto fill = [&](DeviceAllocation& allocation) -> absl::Status {
    const internal::TextureFormat format = internal::TextureFormatOf(allocation.arrangement);
    const auto object = std::make_shared<internal::ClImage>(format, Inner(cl).cl());
    WEFT_RETURN_IF_ERROR(Retain(cl, image, CL_MEM_OBJECT_IMAGE2D, ready, *object));
    allocation.textures = {object};
    const auto get = object->cl->clGetImageInfo;
    const int64_t width = ClInfo<size_t>(get, image, CL_IMAGE_WIDTH);
    const int64_t height = ClInfo<size_t>(get, image, CL_IMAGE_HEIGHT);
    const auto [order, lane] = ClInfo<cl_image_format>(get, image, CL_IMAGE_FORMAT);
    const cl_channel_type wanted = ClFormatOf(format).image_channel_data_type;
    if (width == format.width && height == format.height && order == CL_RGBA && lane == wanted) {
      return absl::OkStatus();
    }
    return InvalidArgument() << "the image is " << width << "x" << height << " in order 0x"
                             << std::hex << order << " and type 0x" << lane
                             << ", but the tensor needs CL_RGBA and type 0x" << wanted << std::dec
                             << " at " << format.width << "x" << format.height;
  };
  return cl.outer().Wrap(GpuMemory::kTexture, type, shape, options, fill);
}

}  // namespace weft
