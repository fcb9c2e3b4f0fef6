#include "weft/gpu/driver/cl/cl_command_queue.h"

#include <array>

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

constexpr size_t kOrigin[3] = {};

struct ClFence final : Fence, ClObject<cl_event, &ClApi::clReleaseEvent> {
  ClFence(QueueId queue, std::shared_ptr<const ClContext> context)
      : Fence(queue), ClObject(std::move(context)) {}

  bool Passed() const override {  // Failures are negative.
    return ClInfo<cl_int>(cl->clGetEventInfo, handle, CL_EVENT_COMMAND_EXECUTION_STATUS) <=
           CL_COMPLETE;
  }

  absl::Status Wait() const override {
    return ClStatus(cl->clWaitForEvents(1, &handle), "clWaitForEvents");
  }
};

std::array<size_t, 3> RegionOf(const Texture& image) {
  return {static_cast<size_t>(image.format.width), static_cast<size_t>(image.format.height), 1};
}

}  // namespace

absl::Status ClCommandQueue::Run(absl::FunctionRef<absl::Status()> task) {
  const MutexLock lock(running_);
  return task();
}

absl::Status ClCommandQueue::Upload(const PinnedMemory& from, const Buffer& to, int64_t offset,
                                    int64_t bytes) {
  return ClStatus(cl_->clEnqueueWriteBuffer(handle_, HandleOf(to), CL_FALSE, offset, bytes,
                                            from.data(), 0, nullptr, nullptr),
                  "clEnqueueWriteBuffer");
}

absl::Status ClCommandQueue::Download(const Buffer& from, int64_t offset, const PinnedMemory& to,
                                      int64_t bytes) {
  return ClStatus(cl_->clEnqueueReadBuffer(handle_, HandleOf(from), CL_FALSE, offset, bytes,
                                           to.data(), 0, nullptr, nullptr),
                  "clEnqueueReadBuffer");
}

absl::Status ClCommandQueue::Copy(const Buffer& from, const Buffer& to, int64_t bytes) {
  return ClStatus(cl_->clEnqueueCopyBuffer(handle_, HandleOf(from), HandleOf(to), 0, 0, bytes, 0,
                                           nullptr, nullptr),
                  "clEnqueueCopyBuffer");
}

absl::Status ClCommandQueue::CopyToTexture(const Buffer& from, int64_t offset, const Texture& to) {
  return ClStatus(
      cl_->clEnqueueCopyBufferToImage(handle_, HandleOf(from), HandleOf(to), offset, kOrigin,
                                      RegionOf(to).data(), 0, nullptr, nullptr),
      "clEnqueueCopyBufferToImage");
}

absl::Status ClCommandQueue::CopyFromTexture(const Texture& from, const Buffer& to,
                                             int64_t offset) {
  return ClStatus(
      cl_->clEnqueueCopyImageToBuffer(handle_, HandleOf(from), HandleOf(to), kOrigin,
                                      RegionOf(from).data(), offset, 0, nullptr, nullptr),
      "clEnqueueCopyImageToBuffer");
}

absl::Status ClCommandQueue::Dispatch(std::span<const Launch> launches) {
  for (const Launch& launch : launches) WEFT_RETURN_IF_ERROR(Issue(launch));
  return absl::OkStatus();
}

absl::Status ClCommandQueue::AwaitEvent(cl_event event) {
  return ClStatus(cl_->clEnqueueBarrierWithWaitList(handle_, 1, &event, nullptr),
                  "clEnqueueBarrierWithWaitList");
}

absl::Status ClCommandQueue::Await(const Fence& fence) {
  return AwaitEvent(static_cast<const ClFence&>(fence).handle);
}

absl::StatusOr<FencePtr> ClCommandQueue::InsertFence() {
  auto fence = std::make_shared<ClFence>(id(), cl_);
  WEFT_RETURN_IF_ERROR(
      ClStatus(cl_->clEnqueueMarkerWithWaitList(handle_, 0, nullptr, &fence->handle),
               "clEnqueueMarkerWithWaitList"));
  WEFT_RETURN_IF_ERROR(ClStatus(cl_->clFlush(handle_), "clFlush"));
  return fence;
}

absl::Status ClCommandQueue::Issue(const Launch& launch) {
  const auto& program = static_cast<const ClProgram&>(*launch.program);
  const cl_kernel kernel = program.kernels[launch.entry].handle;
  const MutexLock lock(program.arguments);
  cl_uint next = 0;
  const auto pass = [&](size_t size, const void* value) {
    return ClStatus(cl_->clSetKernelArg(kernel, next++, size, value), "clSetKernelArg");
  };
  for (const Launch::Binding& binding : launch.bindings) {
    const cl_mem memory = binding.texture ? HandleOf(*binding.texture) : HandleOf(*binding.buffer);
    WEFT_RETURN_IF_ERROR(pass(sizeof(cl_mem), static_cast<const void*>(&memory)));
  }
  for (const cl_uint value : launch.parameters) WEFT_RETURN_IF_ERROR(pass(sizeof value, &value));
  for (const Launch::Binding& binding : launch.bindings) {
    if (binding.texture != nullptr || next == program.kernels[launch.entry].arguments) continue;
    const cl_ulong offset = binding.offset / sizeof(cl_uint4);
    WEFT_RETURN_IF_ERROR(pass(sizeof offset, &offset));
  }
  const size_t items = launch.groups * program.group_size;
  return ClStatus(cl_->clEnqueueNDRangeKernel(handle_, kernel, 1, nullptr, &items,
                                              &program.group_size, 0, nullptr, nullptr),
                  "clEnqueueNDRangeKernel");
}

}  // namespace weft::internal
