#include "weft/gpu/gl/gl_driver.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
// After gl31.h, whose types it uses.
#include <GLES2/gl2ext.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "weft/framework/status.h"
#include "weft/gpu/gl/gl_context.h"

namespace weft::internal {
namespace {

// Owns one GL name, and has it deleted on the context's thread.
class GlName {
 public:
  GlName(std::shared_ptr<GlContext> context, void (*destroy)(GLuint))
      : context_(std::move(context)), destroy_(destroy) {}
  GlName(const GlName&) = delete;
  GlName& operator=(const GlName&) = delete;
  ~GlName() {
    context_->Post([destroy = destroy_, doomed = name] { destroy(doomed); });
  }

  GLuint name = 0;

 private:
  const std::shared_ptr<GlContext> context_;
  void (*const destroy_)(GLuint);
};

void DeleteBuffer(GLuint name) { glDeleteBuffers(1, &name); }

struct GlBuffer final : Buffer, GlName {
  using GlName::GlName;
};

struct GlPinned final : PinnedMemory, GlName {
  using GlName::GlName;

  std::byte* data() const override { return mapping + offset(); }
  GLintptr offset() const { return Misalignment(mapping); }

  std::byte* mapping = nullptr;
};

struct GlProgram final : Program, GlName {
  using GlName::GlName;
};

GLuint NameOf(const Buffer& buffer) { return static_cast<const GlBuffer&>(buffer).name; }

std::string GetString(GLenum name) {
  const auto* text = reinterpret_cast<const char*>(glGetString(name));
  return text != nullptr ? text : "";
}

// Renderers have no flag for this, and the surfaceless platform has no EGL device to ask.
bool IsSoftware(const std::string& renderer) {
  return std::ranges::any_of(std::array{"llvmpipe", "softpipe", "SwiftShader"},
                             [&](const char* name) { return absl::StrContains(renderer, name); });
}

std::string InfoLog(GLuint name, PFNGLGETSHADERINFOLOGPROC get) {
  std::string log(4096, '\0');
  GLsizei length = 0;
  get(name, log.size(), &length, log.data());
  log.resize(length);
  return log;
}

absl::Status Link(GLuint program, const char* source) {
  const GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
  glAttachShader(program, shader);
  glDeleteShader(shader);  // It now lives as long as the program.
  glShaderSource(shader, 1, &source, nullptr);
  glCompileShader(shader);
  GLint ok = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &ok);
  if (!ok) return InvalidArgument() << "cannot compile: " << InfoLog(shader, glGetShaderInfoLog);
  glLinkProgram(program);
  glGetProgramiv(program, GL_LINK_STATUS, &ok);
  if (!ok) return InvalidArgument() << "cannot link: " << InfoLog(program, glGetProgramInfoLog);
  return absl::OkStatus();
}

void CopyBuffer(GLuint from, GLintptr from_offset, GLuint to, GLintptr to_offset, int64_t bytes) {
  glBindBuffer(GL_COPY_READ_BUFFER, from);
  glBindBuffer(GL_COPY_WRITE_BUFFER, to);
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, from_offset, to_offset, bytes);
}

void Issue(const Launch& launch) {
  glUseProgram(static_cast<const GlProgram*>(launch.program)->name);
  GLuint point = 0;
  for (const Launch::Binding& binding : launch.bindings) {
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, point++, NameOf(*binding.buffer), binding.offset,
                      binding.bytes);
  }
  // The generated shader takes the number of groups and then the parameters, as one array.
  absl::InlinedVector<GLuint, 8> uniforms = {launch.groups};
  uniforms.insert(uniforms.end(), launch.parameters.begin(), launch.parameters.end());
  glUniform1uiv(0, uniforms.size(), uniforms.data());

  constexpr GLuint kMaxGroupsPerAxis = 65535;  // All that ES 3.1 promises.
  const GLuint rows = (launch.groups - 1) / kMaxGroupsPerAxis + 1;
  glDispatchCompute((launch.groups - 1) / rows + 1, rows, 1);
}

class GlDriver final : public Driver {
 public:
  static absl::StatusOr<std::unique_ptr<Driver>> Open(int index, EGLenum platform, void* native) {
    auto driver = std::make_unique<GlDriver>();
    WEFT_ASSIGN_OR_RETURN(driver->context_, GlContext::Create(platform, native));
    WEFT_RETURN_IF_ERROR(driver->context_->Run([&] { return driver->Describe(index); }));
    return driver;
  }

  absl::StatusOr<std::unique_ptr<Buffer>> NewBuffer(int64_t bytes, const void* initial) override {
    auto buffer = std::make_unique<GlBuffer>(context_, DeleteBuffer);
    WEFT_RETURN_IF_ERROR(context_->Run([&] {
      buffer->name = BindNewBuffer(bytes, initial, 0);
      return absl::OkStatus();
    })) << "allocating "
        << bytes << " bytes on " << info_;
    return buffer;
  }

  absl::StatusOr<std::unique_ptr<PinnedMemory>> NewPinned(int64_t bytes) override {
    constexpr GLbitfield kMapped =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT_EXT | GL_MAP_COHERENT_BIT_EXT;
    const int64_t size = bytes + HostAllocation::kAlignment;
    auto pinned = std::make_unique<GlPinned>(context_, DeleteBuffer);
    WEFT_RETURN_IF_ERROR(context_->Run([&] {
      pinned->name = BindNewBuffer(size, nullptr, kMapped | GL_CLIENT_STORAGE_BIT_EXT);
      pinned->mapping =
          static_cast<std::byte*>(glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, kMapped));
      return pinned->mapping ? absl::OkStatus() : absl::ResourceExhaustedError("cannot map");
    })) << "pinning "
        << bytes << " bytes for " << info_;
    return pinned;
  }

  absl::StatusOr<std::unique_ptr<Fence>> Upload(const PinnedMemory& from, const Buffer& to,
                                                int64_t bytes) override {
    const auto& pinned = static_cast<const GlPinned&>(from);
    return Fenced([&] { CopyBuffer(pinned.name, pinned.offset(), NameOf(to), 0, bytes); });
  }

  absl::StatusOr<std::unique_ptr<Fence>> Download(const Buffer& from, const PinnedMemory& to,
                                                  int64_t bytes) override {
    const auto& pinned = static_cast<const GlPinned&>(to);
    return Fenced([&] { CopyBuffer(NameOf(from), 0, pinned.name, pinned.offset(), bytes); });
  }

  absl::Status Copy(const Buffer& from, const Buffer& to, int64_t bytes) override {
    return context_->Run([&] {
      CopyBuffer(NameOf(from), 0, NameOf(to), 0, bytes);
      return absl::OkStatus();
    });
  }

  absl::StatusOr<std::unique_ptr<Program>> Compile(const std::string& source, int) override {
    auto program = std::make_unique<GlProgram>(context_, glDeleteProgram);
    WEFT_RETURN_IF_ERROR(context_->Run([&] {
      program->name = glCreateProgram();
      return Link(program->name, source.c_str());
    }));
    return program;
  }

  absl::Status Dispatch(std::span<const Launch> launches) override {
    return context_->Run([launches] {
      for (const Launch& launch : launches) Issue(launch);
      // Unlike other commands, a shader's accesses are ordered only on request.
      glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
      glFlush();
      return absl::OkStatus();
    });
  }

  absl::StatusOr<std::unique_ptr<Fence>> InsertFence() override {
    return Fenced([] {});
  }

  bool OwnsCurrentThread() const override { return context_->IsCurrent(); }

 private:
  absl::Status Describe(int index) {
    const std::string renderer = GetString(GL_RENDERER);
    info_ = {GpuApi::kGl, index, renderer, GetString(GL_VERSION), IsSoftware(renderer)};
    if (!absl::StrContains(GetString(GL_EXTENSIONS), "GL_EXT_buffer_storage")) {
      return Unavailable() << renderer << " lacks GL_EXT_buffer_storage";
    }
    buffer_storage_ =
        reinterpret_cast<PFNGLBUFFERSTORAGEEXTPROC>(eglGetProcAddress("glBufferStorageEXT"));
    limits_.buffer_bytes = std::numeric_limits<GLsizeiptr>::max();  // GL states no limit.
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &limits_.binding_bytes);
    glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, 0, &limits_.group_size);
    return absl::OkStatus();
  }

  GLuint BindNewBuffer(int64_t bytes, const void* initial, GLbitfield flags) {
    GLuint name = 0;
    glGenBuffers(1, &name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    buffer_storage_(GL_COPY_WRITE_BUFFER, bytes, initial, flags);
    return name;
  }

  absl::StatusOr<std::unique_ptr<Fence>> Fenced(absl::FunctionRef<void()> commands) {
    absl::StatusOr<std::unique_ptr<Fence>> fence;
    WEFT_RETURN_IF_ERROR(context_->Run([&] {
      commands();
      fence = context_->InsertFence();
      return fence.status();
    }));
    return fence;
  }

  std::shared_ptr<GlContext> context_;
  PFNGLBUFFERSTORAGEEXTPROC buffer_storage_ = nullptr;
};

// None where the extension is missing, as it is with no driver.
std::vector<EGLDeviceEXT> QueryDevices() {
  const auto query =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  EGLint count = 0;
  if (query == nullptr || !query(0, nullptr, &count) || count == 0) return {};
  std::vector<EGLDeviceEXT> devices(count);
  devices.resize(query(count, devices.data(), &count) ? count : 0);
  return devices;
}

}  // namespace

std::vector<DriverCandidate> GlCandidates() {
  std::vector<DriverCandidate> candidates;
  int index = 0;
  for (EGLDeviceEXT device : QueryDevices()) {
    candidates.push_back({absl::StrCat("EGL device ", index), [index, device] {
                            return GlDriver::Open(index, EGL_PLATFORM_DEVICE_EXT, device);
                          }});
    ++index;
  }
  if (candidates.empty()) {
    candidates.push_back({"EGL device platform",
                          [] { return absl::UnavailableError("no driver offers a device"); }});
  }
  candidates.push_back(
      {"EGL surfaceless platform",
       [index] { return GlDriver::Open(index, EGL_PLATFORM_SURFACELESS_MESA, nullptr); },
       /*last_resort=*/true});
  return candidates;
}

}  // namespace weft::internal
