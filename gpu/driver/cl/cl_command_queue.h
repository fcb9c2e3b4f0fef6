// An OpenCL command queue.

#ifndef WEFT_GPU_DRIVER_CL_CL_COMMAND_QUEUE_H_
#define WEFT_GPU_DRIVER_CL_CL_COMMAND_QUEUE_H_

#include <memory>

#include "weft/framework/mutex.h"
#include "weft/gpu/driver/cl/cl_objects.h"

namespace weft::internal {

class ClCommandQueue final : public Queue {
 public:
  // Takes over one reference to `handle`.
  ClCommandQueue(std::shared_ptr<const ClContext> cl, cl_command_queue handle)
      : cl_(std::move(cl)), handle_(handle) {}
  ~ClCommandQueue() override { cl_->ReleaseQueue(handle_); }

  const std::shared_ptr<const ClContext>& cl() const { return cl_; }
  cl_command_queue handle() const { return handle_; }

  absl::Status Run(absl::FunctionRef<absl::Status()> task) override;

  absl::Status Upload(const PinnedMemory& from, const Buffer& to, int64_t offset,
                      int64_t bytes) override;
  absl::Status Download(const Buffer& from, int64_t offset, const PinnedMemory& to,
                        int64_t bytes) override;
  absl::Status Copy(const Buffer& from, const Buffer& to, int64_t bytes) override;
  absl::Status CopyToTexture(const Buffer& from, int64_t offset, const Texture& to) override;
  absl::Status CopyFromTexture(const Texture& from, const Buffer& to, int64_t offset) override;
  absl::Status Dispatch(std::span<const Launch> launches) override;

  absl::Status AwaitEvent(cl_event event);

 private:
  absl::Status Await(const Fence& fence) override;
  absl::StatusOr<FencePtr> InsertFence() override;
  absl::Status Issue(const Launch& launch);

  const std::shared_ptr<const ClContext> cl_;
  const cl_command_queue handle_;
  Mutex running_;  // Serialises the tasks of Run.
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_CL_CL_COMMAND_QUEUE_H_
