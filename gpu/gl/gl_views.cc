#include "weft/gpu/gl/gl_views.h"

#include <ios>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "weft/gpu/driver/gl/gl_queue.h"
#include "weft/gpu/storage/storages.h"

namespace weft {
namespace {

using internal::DeviceAllocation;
using internal::GetInteger;
using internal::GlQueue;
using internal::Storages;

absl::StatusOr<std::shared_ptr<Storages>> GlStorages(Gpu& gpu) {
  WEFT_ASSIGN_OR_RETURN(const Placement placement, gpu.GetPlacement(GpuApi::kGl));
  return Storages::Of(placement);
}

// These two leave the context's bindings as they were.

// -1 if there is no such buffer.
int64_t BufferSize(GLuint name) {
  if (!glIsBuffer(name)) return -1;
  const GLint bound = GetInteger(GL_COPY_READ_BUFFER_BINDING);
  GLint64 size = 0;
  glBindBuffer(GL_COPY_READ_BUFFER, name);
  glGetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
  glBindBuffer(GL_COPY_READ_BUFFER, bound);
  return size;
}

struct TextureFacts {
  GLint width = 0;
  GLint height = 0;
  GLint format = 0;
  bool immutable = false;
};

GLint BoundTexture() { return GetInteger(GL_TEXTURE_BINDING_2D); }

absl::StatusOr<TextureFacts> FactsOf(GLuint name) {
  if (!glIsTexture(name)) return InvalidArgument() << name << " is no texture of this GL context";
  const absl::Cleanup rebind = [bound = BoundTexture()] { glBindTexture(GL_TEXTURE_2D, bound); };
  glBindTexture(GL_TEXTURE_2D, name);
  if (std::cmp_not_equal(BoundTexture(), name)) {
    glGetError();  // Ours, not the application's.
    return InvalidArgument() << "texture " << name << " is not a GL_TEXTURE_2D";
  }
  const auto parameter = [](GLenum which) {
    GLint value = 0;
    glGetTexParameteriv(GL_TEXTURE_2D, which, &value);
    return value;
  };
  // Sampling would heed these, but reading it as an image would not.
  if (parameter(GL_TEXTURE_BASE_LEVEL) != 0 || parameter(GL_TEXTURE_SWIZZLE_R) != GL_RED ||
      parameter(GL_TEXTURE_SWIZZLE_G) != GL_GREEN || parameter(GL_TEXTURE_SWIZZLE_B) != GL_BLUE ||
      parameter(GL_TEXTURE_SWIZZLE_A) != GL_ALPHA) {
    return InvalidArgument() << "texture " << name << " has a swizzle or a base level";
  }
  TextureFacts facts = {.immutable = parameter(GL_TEXTURE_IMMUTABLE_FORMAT) == GL_TRUE};
  glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &facts.width);
  glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &facts.height);
  glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &facts.format);
  return facts;
}

// How many normalized bytes a texel has, or 0.
int ByteLanes(GLint format) {
  if (format == GL_RGBA8 || format == GL_RGBA) return 4;
  if (format == GL_RGB8 || format == GL_RGB) return 3;
  if (format == GL_RG8) return 2;
  return format == GL_R8 ? 1 : 0;
}

void AwaitIfAny(GLsync ready) {
  if (ready != nullptr) glWaitSync(ready, 0, GL_TIMEOUT_IGNORED);
}

}  // namespace

absl::StatusOr<GlContext> GlContext::Create(Gpu& gpu) {
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Storages> storages, GlStorages(gpu));
  WEFT_ASSIGN_OR_RETURN(auto queue, storages->device()->driver().NewQueue());
  return GlContext({std::move(storages), std::move(queue)});
}

absl::StatusOr<GlContext> GlContext::FromCurrent(Gpu& gpu) {
  if (eglGetCurrentContext() == EGL_NO_CONTEXT) {
    return FailedPrecondition() << "no GL context is current on this thread";
  }
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Storages> storages, GlStorages(gpu));
  // EGL cannot tell whether two contexts share, but a buffer of an odd size can.
  constexpr int64_t kProbeBytes = 1237;
  WEFT_ASSIGN_OR_RETURN(const auto probe,
                        storages->device()->driver().NewBuffer(kProbeBytes, nullptr));
  if (BufferSize(NameOf(*probe)) != kProbeBytes) {
    return FailedPrecondition() << "the current GL context shares no objects with the Gpu; give it "
                                   "to Gpu::Create as GpuOptions::egl_context";
  }
  auto queue =
      std::make_shared<GlQueue>(static_cast<GlQueue&>(storages->device()->queue()).syncs());
  return GlContext({std::move(storages), std::move(queue)});
}

absl::Status GlContext::Run(absl::FunctionRef<absl::Status()> task) const {
  return outer_.queue->Run(task);
}

EGLDisplay GlContext::egl_display() const { return static_cast<GlQueue&>(*outer_.queue).display(); }

EGLContext GlContext::egl_context() const { return static_cast<GlQueue&>(*outer_.queue).handle(); }

GLuint GlBufferView::name() const { return NameOf(*allocation().buffer); }

GLuint GlTextureView::name(int64_t index) const {
  if (index < 0 || index >= std::ssize(allocation().textures)) return 0;
  return static_cast<const internal::GlTexture&>(*allocation().textures[index]).name;
}

absl::StatusOr<Tensor> WrapGlBuffer(const GlContext& gl, GLuint name, ElementType type,
                                    const Shape& shape, const WrapOptions& options, GLsync ready) {
  const auto fill = [&](DeviceAllocation& allocation) -> absl::Status {
    AwaitIfAny(ready);
    const int64_t size = BufferSize(name);
    if (size < 0) return InvalidArgument() << name << " is no buffer of this GL context";
    WEFT_RETURN_IF_ERROR(allocation.CheckBufferSize(size));
    allocation.buffer = std::make_shared<internal::GlBuffer>(name);
    return absl::OkStatus();
  };
  return gl.outer().Wrap(GpuMemory::kBuffer, type, shape, options, fill);
}

absl::StatusOr<Tensor> WrapGlTexture(const GlContext& gl, GLuint name, ElementType type,
                                     const Shape& shape, const WrapOptions& options, GLsync ready) {
  const auto fill = [&](DeviceAllocation& allocation) -> absl::Status {
    AwaitIfAny(ready);
    const internal::TextureFormat format = internal::TextureFormatOf(allocation.arrangement);
    const GLint wanted = GlFormatOf(format);
    const Layout& layout = allocation.arrangement.layout;
    const int64_t lanes = layout.kind == Layout::Kind::kDense
                              ? 4
                              : std::min<int64_t>(internal::ExtentsOf(shape, layout.axes).c, 4);
    WEFT_ASSIGN_OR_RETURN(const TextureFacts facts, FactsOf(name));
    if (wanted == GL_RGBA8UI && ByteLanes(facts.format) > 0) {
      return InvalidArgument() << "texture " << name << " is normalized, so the layout must be too";
    }
    const bool fits =
        facts.format == wanted || (wanted == GL_RGBA8 && ByteLanes(facts.format) >= lanes);
    if (!fits || facts.width != format.width || facts.height != format.height) {
      return InvalidArgument() << "texture " << name << " is " << facts.width << "x" << facts.height
                               << " in format 0x" << std::hex << facts.format << ", but the tensor"
                               << " needs format 0x" << wanted << std::dec << " at " << format.width
                               << "x" << format.height;
    }
    const auto texture = std::make_shared<internal::GlTexture>(format, name);
    texture->suits_kernels = facts.immutable && facts.format == wanted;
    allocation.textures = {texture};
    return absl::OkStatus();
  };
  return gl.outer().Wrap(GpuMemory::kTexture, type, shape, options, fill);
}

absl::StatusOr<Tensor> WrapOpaqueFd(const GlContext& gl, int descriptor, int64_t bytes,
                                    ElementType type, const Shape& shape,
                                    const WrapOptions& options, int ready) {
  internal::Descriptor memory(descriptor), fence(ready);
  const auto fill = [&](DeviceAllocation& allocation) -> absl::Status {
    WEFT_RETURN_IF_ERROR(allocation.CheckBufferSize(bytes));
    WEFT_ASSIGN_OR_RETURN(allocation.buffer, gl.outer().storages->device()->driver().ImportBuffer(
                                                 {.opaque_file = &memory, .bytes = bytes}));
    allocation.buffer->RecordSyncFile(Access::kWrite, std::move(fence));
    return absl::OkStatus();
  };
  WrapOptions releasing = options;
  if (!releasing.release) releasing.release = [] {};  // The buffer then outlasts its commands.
  return gl.outer().Wrap(GpuMemory::kBuffer, type, shape, releasing, fill);
}

}  // namespace weft
