// The OpenCL objects behind the driver's interface.

#ifndef WEFT_GPU_DRIVER_CL_CL_OBJECTS_H_
#define WEFT_GPU_DRIVER_CL_CL_OBJECTS_H_

#include <deque>
#include <memory>
#include <utility>

#include "weft/framework/mutex.h"
#include "weft/gpu/driver/cl/cl_api.h"
#include "weft/gpu/driver/driver.h"

namespace weft::internal {

// What every object of a driver needs, until it is itself released.
struct ClContext : ClApi {
  explicit ClContext(const ClApi& api) : ClApi(api) {}
  ClContext(const ClContext&) = delete;
  ClContext& operator=(const ClContext&) = delete;
  ~ClContext() {
    if (mapping_queue != nullptr) ReleaseQueue(mapping_queue);
    if (context != nullptr) clReleaseContext(context);
  }

  void ReleaseQueue(cl_command_queue queue) const {
    clFinish(queue);  // A driver's threads must not be at work when the process exits.
    clReleaseCommandQueue(queue);
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue mapping_queue = nullptr;  // So that pinning need not wait behind other work.
};

// Owns one reference to an OpenCL object.
template <typename Handle, auto kRelease>
struct ClObject {
  explicit ClObject(std::shared_ptr<const ClContext> context) : cl(std::move(context)) {}
  ClObject(const ClObject&) = delete;
  ClObject& operator=(const ClObject&) = delete;
  ~ClObject() {
    if (handle != nullptr) ((*cl).*kRelease)(handle);
  }

  const std::shared_ptr<const ClContext> cl;
  Handle handle = nullptr;
};

using ClMemory = ClObject<cl_mem, &ClApi::clReleaseMemObject>;

struct ClBuffer final : Buffer, ClMemory {
  using ClMemory::ClMemory;
};

struct ClImage final : Texture, ClMemory {
  ClImage(const TextureFormat& format, std::shared_ptr<const ClContext> context)
      : Texture(format), ClMemory(std::move(context)) {}
};

struct ClPinned final : PinnedMemory, ClMemory {
  using ClMemory::ClMemory;

  ~ClPinned() override {
    if (mapping == nullptr) return;
    WaitOnHost(Access::kWrite).IgnoreError();  // Transfers know the memory only by its address.
    cl->clEnqueueUnmapMemObject(cl->mapping_queue, handle, mapping, 0, nullptr, nullptr);
    cl->clFlush(cl->mapping_queue);
  }

  std::byte* data() const override { return mapping + Misalignment(mapping); }

  std::byte* mapping = nullptr;
};

// Its arguments are the objects, the parameters, and then perhaps the offset of each buffer.
struct ClKernel : ClObject<cl_kernel, &ClApi::clReleaseKernel> {
  using ClObject::ClObject;

  cl_uint arguments = 0;
};

struct ClProgram final : Program, ClObject<cl_program, &ClApi::clReleaseProgram> {
  using ClObject::ClObject;

  std::deque<ClKernel> kernels;  // By Launch::entry.
  size_t group_size = 0;
  // Serialises launches, since the driver keeps the arguments in the kernel until it is queued.
  mutable Mutex arguments;
};

inline cl_mem HandleOf(const Buffer& buffer) { return static_cast<const ClBuffer&>(buffer).handle; }
inline cl_mem HandleOf(const Texture& image) { return static_cast<const ClImage&>(image).handle; }

inline cl_image_format ClFormatOf(const TextureFormat& format) {
  const auto of = [&](cl_channel_type plain, cl_channel_type normalized = 0) {
    return cl_image_format{CL_RGBA, format.normalized ? normalized : plain};
  };
  switch (format.lane) {
    case ElementType::kFloat16:
      return of(CL_HALF_FLOAT);
    case ElementType::kFloat32:
      return of(CL_FLOAT);
    case ElementType::kUInt8:
      return of(CL_UNSIGNED_INT8, CL_UNORM_INT8);
    case ElementType::kInt8:
      return of(CL_SIGNED_INT8, CL_SNORM_INT8);
    case ElementType::kUInt16:
      return of(CL_UNSIGNED_INT16, CL_UNORM_INT16);
    case ElementType::kInt16:
      return of(CL_SIGNED_INT16, CL_SNORM_INT16);
    case ElementType::kInt32:
      return of(CL_SIGNED_INT32);
    default:
      return of(CL_UNSIGNED_INT32);
  }
}

// `get` is one of the clGet...Info calls. The value is zero where that fails.
template <typename T, typename Get, typename Object>
T ClInfo(Get get, Object object, cl_uint name) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
  get(object, name, sizeof value, static_cast<void*>(&value), nullptr);
  return value;
}

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_CL_CL_OBJECTS_H_
