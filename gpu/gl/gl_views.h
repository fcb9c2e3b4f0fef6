// Tensors in the application's own OpenGL ES code.
//
//   WEFT_ASSIGN_OR_RETURN(const GlContext gl, GlContext::Create(gpu));
//   return gl.Run([&]() -> absl::Status {
//     WEFT_ASSIGN_OR_RETURN(const auto in, input.Read<GlTextureView>(gl));
//     WEFT_ASSIGN_OR_RETURN(const auto out, output.Write<GlBufferView>(gl));
//     ...  // Queue commands on in.name() and out.name(). The views supply barriers and fences.
//   });

#ifndef WEFT_GPU_GL_GL_VIEWS_H_
#define WEFT_GPU_GL_GL_VIEWS_H_

#include <EGL/egl.h>
#include <GLES3/gl31.h>

#include "weft/gpu/gpu.h"
#include "weft/gpu/gpu_view.h"

namespace weft {

// A context that shares its objects with a Gpu's GL device. A cheap, thread-safe handle.
class GlContext {
 public:
  // A new context, current on a thread of its own.
  static absl::StatusOr<GlContext> Create(Gpu& gpu);
  // The context that is current on this thread, which must be in the device's share group: see
  // GpuOptions::egl_context. Its views are opened and destroyed while it is current. Weft only adds
  // waits, barriers and fences to it, and changes none of its state.
  static absl::StatusOr<GlContext> FromCurrent(Gpu& gpu);

  // Runs `task` with the context current and waits for it, but not for the commands it queues. In a
  // context from Create, a GL error or an exception becomes the status.
  absl::Status Run(absl::FunctionRef<absl::Status()> task) const;

  EGLDisplay egl_display() const;
  EGLContext egl_context() const;

  const internal::OuterQueue& outer() const { return outer_; }

 private:
  explicit GlContext(internal::OuterQueue outer) : outer_(std::move(outer)) {}

  internal::OuterQueue outer_;
};

// Both kinds of view have footprint(). Bind their names anew each time.

// Dense by default.
struct GlBufferView : internal::GpuView {
  using Reader = internal::Opened<GlBufferView, Access::kRead>;
  using Writer = internal::Opened<GlBufferView, Access::kWrite>;
  static absl::StatusOr<Placement> Locate(const GlContext& gl, std::optional<Layout> layout = {}) {
    return gl.outer().Locate(GpuMemory::kBuffer, layout);
  }

  GLuint name() const;
};

// kAligned by default. A GL_TEXTURE_2D of four lanes of the element type, with nearest filtering.
struct GlTextureView : internal::GpuView {
  using Reader = internal::Opened<GlTextureView, Access::kRead>;
  using Writer = internal::Opened<GlTextureView, Access::kWrite>;
  static absl::StatusOr<Placement> Locate(const GlContext& gl, std::optional<Layout> layout = {}) {
    return gl.outer().Locate(GpuMemory::kTexture, layout);
  }

  // 0 past footprint().textures, which is 1 unless the tensor is tiled or empty.
  GLuint name(int64_t index = 0) const;
};

// These wrap an object without a copy. Readers come after the commands queued in `gl` so far, and
// after `ready` if it is given; that stays the caller's to delete.

// The buffer's size is at least the tensor's, rounded up to 16 bytes.
absl::StatusOr<Tensor> WrapGlBuffer(const GlContext& gl, GLuint name, ElementType type,
                                    const Shape& shape, const WrapOptions& options = {},
                                    GLsync ready = nullptr);
// The texture has the size and format that a view would give. So an RGBA8 picture is uint8
// [H, W, 3 or 4] in the layout {.kind = kAligned, .normalized = true}; R8, RG8 and RGB8 serve too.
absl::StatusOr<Tensor> WrapGlTexture(const GlContext& gl, GLuint name, ElementType type,
                                     const Shape& shape, const WrapOptions& options = {},
                                     GLsync ready = nullptr);

// Wraps memory that Vulkan has exported from the same device as an opaque file descriptor. `bytes`
// is the size of that whole allocation, which is not a dedicated one. Readers come after the sync
// file `ready`, if it is not negative. Both descriptors are Weft's from now on, even if this fails.
absl::StatusOr<Tensor> WrapOpaqueFd(const GlContext& gl, int descriptor, int64_t bytes,
                                    ElementType type, const Shape& shape,
                                    const WrapOptions& options = {}, int ready = -1);

}  // namespace weft

#endif  // WEFT_GPU_GL_GL_VIEWS_H_
