// The GL objects behind the driver's interface.

#ifndef WEFT_GPU_DRIVER_GL_GL_OBJECTS_H_
#define WEFT_GPU_DRIVER_GL_GL_OBJECTS_H_

#include <GLES3/gl31.h>

#include <memory>
#include <utility>

#include "weft/gpu/driver/driver.h"
#include "weft/gpu/driver/gl/egl_context.h"

namespace weft::internal {

// One GL name. It is deleted on the owner's thread; with no owner, it is the application's.
class GlName {
 public:
  explicit GlName(GLuint borrowed) : name(borrowed) {}
  GlName(std::shared_ptr<EglContext> owner, void (*destroy)(GLuint))
      : owner_(std::move(owner)), destroy_(destroy) {}
  GlName(const GlName&) = delete;
  GlName& operator=(const GlName&) = delete;
  ~GlName() {
    if (owner_ == nullptr) return;
    owner_->Post(
        [destroy = destroy_, doomed = name, kept = std::move(backing)] { destroy(doomed); });
  }

  GLuint name = 0;
  std::shared_ptr<const void> backing;  // Dropped on that thread, once the name is deleted.

 private:
  const std::shared_ptr<EglContext> owner_;
  void (*const destroy_)(GLuint) = nullptr;
};

struct GlBuffer final : Buffer, GlName {
  using GlName::GlName;
};

struct GlTexture final : Texture, GlName {
  template <typename... Name>
  explicit GlTexture(const TextureFormat& format, Name... name)
      : Texture(format), GlName(std::move(name)...) {}
};

struct GlPinned final : PinnedMemory, GlName {
  using GlName::GlName;

  std::byte* data() const override { return mapping + offset(); }
  GLintptr offset() const { return Misalignment(mapping); }

  std::byte* mapping = nullptr;
};

struct GlProgram final : Program, GlName {
  using GlName::GlName;
  using Uniforms = absl::InlinedVector<GLuint, 8>;

  mutable Uniforms uniforms;  // As last set. Only its queue's context touches them.
};

inline GLuint NameOf(const Buffer& buffer) { return static_cast<const GlBuffer&>(buffer).name; }

// One value of the current context's state.
GLint GetInteger(GLenum name);

// The sized internal format.
GLenum GlFormatOf(const TextureFormat& format);

// Binds a texture that suits kernels as unsigned integers of its size, which keeps every bit. Null
// unbinds.
void BindImage(GLuint unit, const Texture* texture, Access access);

// For the bound GL_TEXTURE_2D. It also clamps to the edges.
void SampleNearest();

// These work in the current context. Only LinkStatus is sure to wait for the compiler.
void AttachShader(GLuint program, GLenum stage, const char* source);
void StartLinking(GLuint program, const char* source);  // Of a compute shader.
absl::Status LinkStatus(GLuint program);

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_GL_GL_OBJECTS_H_
