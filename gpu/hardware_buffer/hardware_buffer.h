// Tensors in Android's AHardwareBuffer, which the CPU, OpenGL ES and the application share.
//
//   WEFT_ASSIGN_OR_RETURN(const Placement device, gpu.GetPlacement());
//   WEFT_ASSIGN_OR_RETURN(const auto buffers, HardwareBuffers::Create(device));
//   WEFT_ASSIGN_OR_RETURN(const Image frame, buffers.WrapPicture(camera_buffer, {}, camera_fence));
//   ...
//   WEFT_ASSIGN_OR_RETURN(auto view, result.Read<HardwareBufferView>(buffers));
//   view.SetDoneFence(Show(view.buffer(), view.TakeReadyFence()));
//
// A fence is the descriptor of a sync file, or -1 if the work is over. Weft closes those that you
// pass, even if the call fails. You close those that you take.

#ifndef WEFT_GPU_HARDWARE_BUFFER_HARDWARE_BUFFER_H_
#define WEFT_GPU_HARDWARE_BUFFER_HARDWARE_BUFFER_H_

#include <memory>

#include "weft/formats/wrap.h"
#include "weft/formats/yuv.h"

struct AHardwareBuffer;

namespace weft {
namespace internal {
class HardwareStorage;
}

// The hardware buffers that serve one GPU, and a pool of them. A cheap, thread-safe handle.
class HardwareBuffers {
 public:
  // An R8G8B8A8_UNORM buffer that holds uint8 [height, width, channels]. Weft's copy of a picture
  // has 255 in the lanes past its channels. The only other layout is the dense one, which is a
  // BLOB.
  static constexpr Layout kPicture = {.kind = Layout::Kind::kAligned, .normalized = true};

  // `device` is from Gpu::GetPlacement, and may be the host. If it is OpenCL, or if its driver
  // lacks an extension, tensors are copied to and from it. Gives UNIMPLEMENTED unless the system
  // is Android 8 or later.
  static absl::StatusOr<HardwareBuffers> Create(const Placement& device);

  // For Tensor::WithHome.
  Placement placement(const Layout& layout = {}) const;

  // These two take a reference of their own on the buffer, and ignore the layout of the options.
  // Readers come after the fence `ready`. The result's home is the GPU, if that can share it.

  // For a BLOB. A GPU shares it only if its size is at least the tensor's, rounded up to 16 bytes.
  absl::StatusOr<Tensor> WrapBlob(AHardwareBuffer* buffer, ElementType type, const Shape& shape,
                                  const WrapOptions& options = {}, int ready = -1) const;
  // For R8G8B8A8_UNORM, R8G8B8X8_UNORM or Y8Cb8Cr8_420. A YUV buffer needs Android 10 and a usage
  // of CPU_READ, and stays locked until it is released. This call itself waits for `ready` if the
  // buffer is YUV, or if it is R8G8B8X8_UNORM and the GPU cannot share it.
  absl::StatusOr<Image> WrapPicture(AHardwareBuffer* buffer, const WrapOptions& options = {},
                                    int ready = -1, YuvColors colors = YuvColors::kBt601Full) const;

 private:
  explicit HardwareBuffers(std::shared_ptr<internal::HardwareStorage> storage)
      : storage_(std::move(storage)) {}

  std::shared_ptr<internal::HardwareStorage> storage_;
};

// A tensor in a hardware buffer, after a copy if it was in none. Move-only.
class HardwareBufferView {
 public:
  template <Access kAccess>
  class Opened;
  using Reader = Opened<Access::kRead>;
  using Writer = Opened<Access::kWrite>;
  static Placement Locate(const HardwareBuffers& buffers, const Layout& layout = {}) {
    return buffers.placement(layout);
  }

  HardwareBufferView(HardwareBufferView&&) noexcept;
  HardwareBufferView& operator=(HardwareBufferView&&) noexcept;
  ~HardwareBufferView();

  // Weft may reuse it once the view is destroyed and the done fence is signalled.
  AHardwareBuffer* buffer() const;
  // The fence that your access must wait for. Only the first call gives it, and later ones give -1.
  int TakeReadyFence();
  // Gives Weft the fence that ends an access which outlasts the view. That access must have waited
  // for the ready fence.
  void SetDoneFence(int done);

 private:
  struct State;

  explicit HardwareBufferView(std::unique_ptr<State> state);
  static absl::StatusOr<HardwareBufferView> Begin(Lease lease, Access access);

  std::unique_ptr<State> state_;
};

template <Access kAccess>
class HardwareBufferView::Opened : public HardwareBufferView {
 public:
  static absl::StatusOr<Opened> Open(Lease lease, const HardwareBuffers&, const Layout& = {}) {
    WEFT_ASSIGN_OR_RETURN(HardwareBufferView view, Begin(std::move(lease), kAccess));
    return Opened(std::move(view));
  }

 private:
  explicit Opened(HardwareBufferView view) : HardwareBufferView(std::move(view)) {}
};

}  // namespace weft

#endif  // WEFT_GPU_HARDWARE_BUFFER_HARDWARE_BUFFER_H_
