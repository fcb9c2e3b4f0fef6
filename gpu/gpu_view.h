// What the application's views of tensors have in common on GL and OpenCL. Include gl/gl_views.h or
// cl/cl_views.h instead.

#ifndef WEFT_GPU_GPU_VIEW_H_
#define WEFT_GPU_GPU_VIEW_H_

#include <memory>
#include <optional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "weft/formats/tensor.h"
#include "weft/formats/wrap.h"
#include "weft/gpu/device_info.h"

namespace weft::internal {

struct DeviceAllocation;
class Queue;
class Storages;

// A queue of a Gpu's device that the application puts its own commands in.
struct OuterQueue {
  // Fails if this thread cannot reach the queue.
  absl::StatusOr<Placement> Locate(GpuMemory memory, const std::optional<Layout>& layout) const;

  // A tensor over an object that the commands queued so far have written. `fill` runs on the queue;
  // it checks the object against the allocation's arrangement, and adds it.
  absl::StatusOr<Tensor> Wrap(GpuMemory memory, ElementType type, const Shape& shape,
                              const WrapOptions& options,
                              absl::FunctionRef<absl::Status(DeviceAllocation&)> fill) const;

  std::shared_ptr<Storages> storages;
  std::shared_ptr<Queue> queue;
};

// Opening it makes the queue wait, on the device, for earlier work on the memory. Destroying it
// leaves a fence after the commands queued meanwhile. Move-only.
class GpuView {
 public:
  static absl::StatusOr<GpuView> Open(Lease lease, const OuterQueue& queue, Access access);

  GpuView(GpuView&&) noexcept = default;
  GpuView& operator=(GpuView&& other) noexcept;
  ~GpuView() { Close(); }

  // The size in bytes, and the number and size of the textures.
  const Footprint& footprint() const;

 protected:
  const DeviceAllocation& allocation() const;

 private:
  GpuView(Lease lease, std::shared_ptr<Queue> queue, Access access)
      : lease_(std::move(lease)), queue_(std::move(queue)), access_(access) {}
  void Close();

  Lease lease_;
  std::shared_ptr<Queue> queue_;
  Access access_;
};

// A view's Reader or Writer.
template <typename View, Access kAccess>
struct Opened : View {
  template <typename Owner>
  static absl::StatusOr<Opened> Open(Lease lease, const Owner& owner, const Layout& = {}) {
    WEFT_ASSIGN_OR_RETURN(GpuView view, GpuView::Open(std::move(lease), owner.outer(), kAccess));
    return Opened{View{std::move(view)}};
  }
};

}  // namespace weft::internal

#endif  // WEFT_GPU_GPU_VIEW_H_
