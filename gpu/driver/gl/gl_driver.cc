#include "weft/gpu/driver/gl/gl_driver.h"

#include <EGL/egl.h>
#include <GLES3/gl31.h>
// After gl31.h, whose types it uses.
#include <GLES2/gl2ext.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "weft/framework/mutex.h"
#include "weft/framework/status.h"
#include "weft/framework/threads/spin.h"
#include "weft/framework/threads/workers.h"
#include "weft/gpu/driver/gl/gl_import.h"
#include "weft/gpu/driver/gl/gl_queue.h"

namespace weft::internal {
namespace {

constexpr char kParallelCompile[] = "GL_KHR_parallel_shader_compile";

// NVIDIA's driver uses none unless it is asked. Its contexts share those threads, and it crashes if
// two ask at once.
absl::Status AllowCompilerThreads() {
  static auto& mutex = *new Mutex;
  const MutexLock lock(mutex);
  reinterpret_cast<PFNGLMAXSHADERCOMPILERTHREADSKHRPROC>(
      eglGetProcAddress("glMaxShaderCompilerThreadsKHR"))(AvailableCores());
  return absl::OkStatus();
}

void DeleteBuffer(GLuint name) { glDeleteBuffers(1, &name); }
void DeleteTexture(GLuint name) { glDeleteTextures(1, &name); }

std::string GetString(GLenum name) {
  const auto* text = reinterpret_cast<const char*>(glGetString(name));
  return text != nullptr ? text : "";
}

// Renderers have no flag for this, and the surfaceless platform has no EGL device to ask.
bool IsSoftware(const std::string& renderer) {
  return std::ranges::any_of(std::array{"llvmpipe", "softpipe", "SwiftShader"},
                             [&](const char* name) { return absl::StrContains(renderer, name); });
}

// Memory is made and deleted in a context that does nothing else, so that neither waits for work.
class GlDriver final : public Driver {
 public:
  static absl::StatusOr<std::unique_ptr<Driver>> Open(int index, EGLDisplay display,
                                                      EGLContext share = EGL_NO_CONTEXT) {
    WEFT_RETURN_IF_ERROR(LoadGl());
    if (display == EGL_NO_DISPLAY) return EglError("eglGetPlatformDisplay");
    auto driver = std::make_unique<GlDriver>();
    WEFT_ASSIGN_OR_RETURN(driver->context_, EglContext::Create(display, share));
    driver->syncs_ = std::make_shared<GlSyncs>(driver->context_);
    WEFT_RETURN_IF_ERROR(driver->context_->Run([&] { return driver->Describe(index); }));
    return driver;
  }

  absl::StatusOr<std::shared_ptr<Queue>> NewQueue() override {
    WEFT_ASSIGN_OR_RETURN(auto context, EglContext::Create(context_->display(), context_->handle(),
                                                           PatienceFor(info_.software)));
    if (Has(kParallelCompile)) WEFT_RETURN_IF_ERROR(context->Run(AllowCompilerThreads));
    WEFT_RETURN_IF_ERROR(syncs_->PrepareToWait());
    return std::make_shared<GlQueue>(std::move(context), syncs_, limits_.binding_bytes);
  }

  absl::StatusOr<std::unique_ptr<Buffer>> NewBuffer(int64_t bytes, const void* initial) override {
    auto buffer = std::make_unique<GlBuffer>(context_, DeleteBuffer);
    const auto allocate = [&] {
      buffer->name = BindNewBuffer(bytes, initial, GL_DYNAMIC_STORAGE_BIT_EXT);
      return absl::OkStatus();
    };
    WEFT_RETURN_IF_ERROR(Make(allocate)) << "allocating " << bytes << " bytes on " << info_;
    return buffer;
  }

  absl::StatusOr<std::unique_ptr<Texture>> NewTexture(const TextureFormat& format) override {
    if (format.normalized && ElementSize(format.lane) == 2) {
      WEFT_RETURN_IF_ERROR(Require("GL_EXT_texture_norm16")) << "for normalized 16-bit textures";
      WEFT_RETURN_IF_ERROR(Require("GL_NV_image_formats")) << "for normalized 16-bit textures";
    }
    auto texture = std::make_unique<GlTexture>(format, context_, DeleteTexture);
    const auto allocate = [&] {
      glGenTextures(1, &texture->name);
      glBindTexture(GL_TEXTURE_2D, texture->name);
      glTexStorage2D(GL_TEXTURE_2D, 1, GlFormatOf(format), format.width, format.height);
      SampleNearest();
      return absl::OkStatus();
    };
    WEFT_RETURN_IF_ERROR(Make(allocate))
        << "allocating a texture of " << format.bytes() << " bytes on " << info_;
    return texture;
  }

  absl::StatusOr<std::unique_ptr<PinnedMemory>> NewPinned(int64_t bytes) override {
    constexpr GLbitfield kMapped =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT_EXT | GL_MAP_COHERENT_BIT_EXT;
    const int64_t size = bytes + HostAllocation::kAlignment;
    auto pinned = std::make_unique<GlPinned>(context_, DeleteBuffer);
    const auto pin = [&] {
      pinned->name = BindNewBuffer(size, nullptr, kMapped | GL_CLIENT_STORAGE_BIT_EXT);
      pinned->mapping =
          static_cast<std::byte*>(glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, kMapped));
      return pinned->mapping ? absl::OkStatus() : absl::ResourceExhaustedError("cannot map");
    };
    WEFT_RETURN_IF_ERROR(Make(pin)) << "pinning " << bytes << " bytes for " << info_;
    return pinned;
  }

  absl::StatusOr<std::unique_ptr<Buffer>> ImportBuffer(const ExternalMemory& memory) override {
    auto buffer = std::make_unique<GlBuffer>(context_, DeleteBuffer);
    WEFT_RETURN_IF_ERROR(Make([&] { return ImportInto(*buffer, memory); }))
        << "importing a buffer on " << info_;
    return buffer;
  }

  absl::StatusOr<std::unique_ptr<Texture>> ImportTexture(const ExternalMemory& memory,
                                                         const TextureFormat& format) override {
    auto texture = std::make_unique<GlTexture>(format, context_, DeleteTexture);
    WEFT_RETURN_IF_ERROR(Make([&] { return ImportInto(*texture, memory); }));
    return texture;
  }

  absl::StatusOr<std::unique_ptr<Program>> Compile(const std::string& source, int /*group_size*/,
                                                   Queue& queue) override {
    const auto start = [&](GLuint name) {
      StartLinking(name, source.c_str());
      return absl::OkStatus();
    };
    WEFT_ASSIGN_OR_RETURN(std::unique_ptr<Program> program, NewProgram(queue, start));
    const GLuint name = static_cast<const GlProgram&>(*program).name;
    // A driver with threads of its own leaves the queue free for other programs, and for frames.
    for (GLint is_done = !Has(kParallelCompile); !is_done;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      WEFT_RETURN_IF_ERROR(queue.Run([&] {
        glGetProgramiv(name, GL_COMPLETION_STATUS_KHR, &is_done);
        return absl::OkStatus();
      }));
    }
    WEFT_RETURN_IF_ERROR(queue.Run([name] { return LinkStatus(name); }));
    return program;
  }

  // The binary's format comes first.
  std::string Save(const Program& program, Queue& queue) override {
    const GLuint name = static_cast<const GlProgram&>(program).name;
    std::string saved;
    const auto save = [&] {
      GLint size = 0;
      glGetProgramiv(name, GL_PROGRAM_BINARY_LENGTH, &size);
      if (size == 0) return absl::OkStatus();
      GLenum format = 0;
      saved.resize(sizeof format + size);
      glGetProgramBinary(name, size, nullptr, &format, &saved[sizeof format]);
      std::memcpy(saved.data(), &format, sizeof format);
      return absl::OkStatus();
    };
    return queue.Run(save).ok() ? saved : "";
  }

  absl::StatusOr<std::unique_ptr<Program>> Load(const std::string& binary, int /*group_size*/,
                                                Queue& queue) override {
    return NewProgram(queue, [&](GLuint name) -> absl::Status {
      GLenum format = 0;
      WEFT_RET_CHECK(binary.size() > sizeof format);
      std::memcpy(&format, binary.data(), sizeof format);
      glProgramBinary(name, format, &binary[sizeof format], binary.size() - sizeof format);
      GLint linked = GL_FALSE;
      glGetProgramiv(name, GL_LINK_STATUS, &linked);
      return linked ? absl::OkStatus() : absl::DataLossError("the driver refuses the binary");
    });
  }

 private:
  // In the queue's own context, where some drivers would otherwise compile it again.
  static absl::StatusOr<std::unique_ptr<Program>> NewProgram(
      Queue& queue, absl::FunctionRef<absl::Status(GLuint)> link) {
    auto program = std::make_unique<GlProgram>(static_cast<GlQueue&>(queue).own(), glDeleteProgram);
    WEFT_RETURN_IF_ERROR(queue.Run([&] { return link(program->name = glCreateProgram()); }));
    return program;
  }

  absl::Status Describe(int index) {
    const std::string renderer = GetString(GL_RENDERER);
    info_ = {GpuApi::kGl, index, renderer, GetString(GL_VERSION), IsSoftware(renderer)};
    extensions_ = GetString(GL_EXTENSIONS) + " ";
    WEFT_RETURN_IF_ERROR(Require("GL_EXT_buffer_storage"));
    buffer_storage_ =
        reinterpret_cast<PFNGLBUFFERSTORAGEEXTPROC>(eglGetProcAddress("glBufferStorageEXT"));
    limits_.buffer_bytes = std::numeric_limits<GLsizeiptr>::max();  // GL states no limit.
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &limits_.binding_bytes);
    glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, 0, &limits_.group_size);
    limits_.group_size =
        std::min(limits_.group_size, GetInteger(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS));
    limits_.group_memory_bytes = GetInteger(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
    // GL cannot be asked. Phones and software drivers offer at most 32 KiB of group memory.
    limits_.compute_units = limits_.group_memory_bytes > 32 << 10 ? 128 : 8;
    limits_.kernel_buffers = std::min(GetInteger(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
                                      GetInteger(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS));
    limits_.kernel_textures =
        std::min(GetInteger(GL_MAX_COMPUTE_IMAGE_UNIFORMS), GetInteger(GL_MAX_IMAGE_UNITS));
    // Also where it lies beneath another driver, such as Zink or VirGL.
    limits_.cuts_loops = absl::StrContains(absl::AsciiStrToLower(renderer), "llvmpipe");
    // As in MediaPipe, so that the application can also draw to any texture.
    GLint sides[4] = {};
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &sides[0]);
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &sides[1]);
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, &sides[2]);
    limits_.texture_side = std::ranges::min(sides);
    // A GPU runs one context at a time, so more of them would only add switches.
    limits_.queues_overlap = false;
    return absl::OkStatus();
  }

  bool Has(const char* extension) const {
    return absl::StrContains(extensions_, absl::StrCat(extension, " "));
  }

  absl::Status Require(const char* extension) const {
    if (Has(extension)) return absl::OkStatus();
    return Unavailable() << info_.name << " lacks " << extension;
  }

  // Another context is sure to see an object only once the commands that made it are complete.
  absl::Status Make(absl::FunctionRef<absl::Status()> commands) {
    return context_->Run([&]() -> absl::Status {
      WEFT_RETURN_IF_ERROR(commands());
      return CompleteCommands();
    });
  }

  GLuint BindNewBuffer(int64_t bytes, const void* initial, GLbitfield flags) {
    GLuint name = 0;
    glGenBuffers(1, &name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    buffer_storage_(GL_COPY_WRITE_BUFFER, bytes, initial, flags);
    return name;
  }

  std::shared_ptr<EglContext> context_;
  std::shared_ptr<GlSyncs> syncs_;
  std::string extensions_;
  PFNGLBUFFERSTORAGEEXTPROC buffer_storage_ = nullptr;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Driver>> OpenGlDriver(int index, void* egl_display) {
  return GlDriver::Open(index, egl_display);
}

DriverCandidate GlCandidateSharing(void* egl_display, void* egl_context) {
  return {"the application's EGL context",
          [=] { return GlDriver::Open(0, egl_display, egl_context); }};
}

}  // namespace weft::internal
