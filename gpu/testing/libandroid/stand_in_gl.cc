// The driver's half of the stand-in. A GL object that imports a buffer has its contents for as long
// as it lives.

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
// After gl31.h, whose types it uses.
#include <GLES2/gl2ext.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>

#include "weft/gpu/testing/stand_in_state.h"

#define NEXT(name) (reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)))

namespace weft::stand_in {
namespace {

namespace ndk = internal::ndk;

// A context that shares the objects of the one that was current.
class SideContext {
 public:
  SideContext() {
    constexpr EGLint kVersion[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, eglGetCurrentContext(), kVersion);
  }
  SideContext(const SideContext&) = delete;
  ~SideContext() { NEXT(eglDestroyContext)(display_, context_); }

  void Run(const std::function<void()>& commands) const {
    std::thread([&] {
      eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_);
      commands();
      glFinish();
      Demand(eglGetCurrentContext() == context_ && glGetError() == GL_NO_ERROR, "GL works");
      eglReleaseThread();
    }).join();
  }

 private:
  const EGLDisplay display_ = eglGetCurrentDisplay();
  EGLContext context_;
};

struct Imported {
  AHardwareBuffer* buffer;
  std::list<AHardwareBuffer::Import>::iterator import;
};

struct NativeFence {
  int descriptor;
  GLsync unflushed = nullptr;
};

struct Objects {
  std::map<EGLContext, std::shared_ptr<SideContext>> sides;
  std::map<std::tuple<EGLContext, GLenum, GLuint>, Imported> imported;
};

Objects& TheObjects() {
  static auto& objects = *new Objects;
  return objects;
}

thread_local NativeFence* awaiting_flush = nullptr;

std::shared_ptr<SideContext> Side() {
  std::shared_ptr<SideContext>& side = TheObjects().sides[eglGetCurrentContext()];
  if (side == nullptr) side = std::make_shared<SideContext>();
  return side;
}

bool IsHidden(std::string_view extension) {
  return !TheState().hidden.empty() && extension.find(TheState().hidden) != extension.npos;
}

const char* Extensions(const char* real, const char* added) {
  const Locked locked;
  thread_local std::map<const char*, std::string> texts;
  std::istringstream all(std::string(real != nullptr ? real : "") + " " + added);
  std::string& text = texts[added] = "";
  for (std::string extension; all >> extension;) {
    if (!IsHidden(extension)) text += extension + " ";
  }
  return text.c_str();
}

// False if the call is to fail.
bool Begin(const char* extension) {
  Demand(!IsHidden(extension), "only the extensions that a driver has are used");
  return !ShouldFail();
}

void RaiseGlError() { glEnable(0); }

GLuint Bound(GLenum binding) {
  GLint name = 0;
  glGetIntegerv(binding, &name);
  return name;
}

void Remember(GLenum target, GLuint name, AHardwareBuffer* buffer, AHardwareBuffer::Import import) {
  glFinish();
  buffer->Load();
  import.store(buffer->memory.data());
  TheObjects().imported[{eglGetCurrentContext(), target, name}] = {
      buffer, buffer->imports.insert(buffer->imports.end(), std::move(import))};
}

void Forget(GLenum target, GLuint name) {
  const Locked locked;
  const auto node = TheObjects().imported.extract({eglGetCurrentContext(), target, name});
  if (!node) return;
  const auto [buffer, import] = node.mapped();
  buffer->Load();
  buffer->imports.erase(import);
  if (target == GL_TEXTURE_2D) Release(buffer);
}

EGLClientBuffer GetClientBuffer(AHardwareBuffer* buffer) {
  const Locked locked;
  return Begin("EGL_ANDROID_get_native_client_buffer") ? buffer : nullptr;
}

void BufferStorageExternal(GLenum target, GLintptr offset, GLsizeiptr size, AHardwareBuffer* buffer,
                           GLbitfield /*flags*/) {
  const Locked locked;
  Demand(target == GL_COPY_WRITE_BUFFER, "the stand-in knows only one target");
  Demand((buffer->description.usage & ndk::kGpuDataBuffer) != 0, "the usage allows a GL buffer");
  Demand(offset == 0 && size > 0 && size <= buffer->description.width, "the range is in the blob");
  if (!Begin("GL_EXT_external_buffer")) return RaiseGlError();
  reinterpret_cast<PFNGLBUFFERSTORAGEEXTPROC>(NEXT(eglGetProcAddress)("glBufferStorageEXT"))(
      target, size, nullptr, GL_DYNAMIC_STORAGE_BIT_EXT | GL_MAP_READ_BIT);
  const GLuint name = Bound(GL_COPY_WRITE_BUFFER_BINDING);
  const auto with_bound = [target, name, side = Side()](const std::function<void()>& commands) {
    side->Run([&] {
      glBindBuffer(target, name);
      commands();
      glBindBuffer(target, 0);
    });
  };
  const auto load = [=](std::byte* to) {
    with_bound([&] {
      const void* const mapped = glMapBufferRange(target, 0, size, GL_MAP_READ_BIT);
      std::copy_n(static_cast<const std::byte*>(mapped), size, to);
      glUnmapBuffer(target);
    });
  };
  const auto store = [=](const std::byte* from) {
    with_bound([&] { glBufferSubData(target, 0, size, from); });
  };
  Remember(GL_ARRAY_BUFFER, name, buffer, {load, store});
}

EGLImageKHR CreateImage(EGLDisplay /*display*/, EGLContext context, EGLenum target,
                        AHardwareBuffer* buffer, const EGLint* attributes) {
  const Locked locked;
  Demand(target == EGL_NATIVE_BUFFER_ANDROID && context == EGL_NO_CONTEXT, "it takes no context");
  Demand(attributes[0] == EGL_IMAGE_PRESERVED_KHR && attributes[1], "the pixels are preserved");
  Demand((buffer->description.usage & ndk::kGpuSamples) != 0, "the usage allows a texture");
  if (!Begin("EGL_ANDROID_image_native_buffer")) return EGL_NO_IMAGE_KHR;
  ++buffer->references;
  return buffer;
}

EGLBoolean DestroyImage(EGLDisplay /*display*/, AHardwareBuffer* buffer) {
  Release(buffer);
  return EGL_TRUE;
}

void AttachToTexture(AHardwareBuffer* buffer) {
  const ndk::Description& form = buffer->description;
  const GLuint name = Bound(GL_TEXTURE_BINDING_2D);
  const auto load = [form, name, side = Side()](std::byte* to) {
    side->Run([&] {
      GLuint frame = 0;
      glGenFramebuffers(1, &frame);
      glBindFramebuffer(GL_FRAMEBUFFER, frame);
      glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, 0);
      glPixelStorei(GL_PACK_ROW_LENGTH, form.stride);
      glReadPixels(0, 0, form.width, form.height, GL_RGBA, GL_UNSIGNED_BYTE, to);
      glDeleteFramebuffers(1, &frame);
    });
  };
  const auto store = [form, name, side = Side()](const std::byte* from) {
    side->Run([&] {
      glBindTexture(GL_TEXTURE_2D, name);
      glPixelStorei(GL_UNPACK_ROW_LENGTH, form.stride);
      glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, form.width, form.height, GL_RGBA, GL_UNSIGNED_BYTE,
                      from);
      glBindTexture(GL_TEXTURE_2D, 0);
    });
  };
  ++buffer->references;
  Remember(GL_TEXTURE_2D, name, buffer, {load, store});
}

void ImageToStorage(GLenum target, AHardwareBuffer* buffer, const GLint* /*attributes*/) {
  const Locked locked;
  if (!Begin("GL_EXT_EGL_image_storage")) return RaiseGlError();
  glTexStorage2D(target, 1, GL_RGBA8, buffer->description.width, buffer->description.height);
  AttachToTexture(buffer);
}

void ImageToTexture(GLenum target, AHardwareBuffer* buffer) {
  const Locked locked;
  if (!Begin("GL_OES_EGL_image")) return RaiseGlError();
  glTexImage2D(target, 0, GL_RGBA8, buffer->description.width, buffer->description.height, 0,
               GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  AttachToTexture(buffer);
}

NativeFence* CreateSync(EGLDisplay display, EGLenum type, const EGLint* attributes) {
  const Locked locked;
  Demand(display == eglGetCurrentDisplay(), "a context of the display is current");
  Demand(type == EGL_SYNC_NATIVE_FENCE_ANDROID && attributes[0] == EGL_SYNC_NATIVE_FENCE_FD_ANDROID,
         "the stand-in knows only native fences");
  if (!Begin("EGL_ANDROID_native_fence_sync")) return nullptr;
  if (attributes[1] >= 0) return new NativeFence{attributes[1]};
  return awaiting_flush = new NativeFence{-1, glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)};
}

void GiveDescriptor(NativeFence& fence) {
  const Locked locked;
  ++TheState().counts.exported_fences;
  fence.descriptor = Later(-1, [sync = fence.unflushed, side = Side()] {
    side->Run([sync] {
      glClientWaitSync(sync, 0, 60'000'000'000);
      glDeleteSync(sync);
    });
  });
}

EGLint DuplicateSync(EGLDisplay /*display*/, NativeFence* fence) {
  const Locked locked;
  Demand(fence->descriptor >= 0, "a fence is flushed before its descriptor is asked for");
  return Begin("EGL_ANDROID_native_fence_sync") ? dup(fence->descriptor) : -1;
}

// It holds up the context's thread, where a driver would hold up only its commands.
EGLint WaitSync(EGLDisplay /*display*/, NativeFence* fence, EGLint /*flags*/) {
  {
    const Locked locked;
    if (!Begin("EGL_KHR_wait_sync")) return EGL_FALSE;
    ++TheState().counts.device_waits;
  }
  AwaitFence(fence->descriptor);
  return EGL_TRUE;
}

EGLBoolean DestroySync(EGLDisplay /*display*/, NativeFence* fence) {
  Demand(close(fence->descriptor) == 0, "a descriptor that EGL took over is not closed by others");
  delete fence;
  return EGL_TRUE;
}

}  // namespace
}  // namespace weft::stand_in

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char* name) {
  namespace stand_in = weft::stand_in;
  const auto any = [](auto* function) { return reinterpret_cast<void (*)()>(function); };
  const std::map<std::string_view, void (*)()> own = {
      {"eglGetNativeClientBufferANDROID", any(stand_in::GetClientBuffer)},
      {"glBufferStorageExternalEXT", any(stand_in::BufferStorageExternal)},
      {"eglCreateImageKHR", any(stand_in::CreateImage)},
      {"eglDestroyImageKHR", any(stand_in::DestroyImage)},
      {"glEGLImageTargetTexStorageEXT", any(stand_in::ImageToStorage)},
      {"glEGLImageTargetTexture2DOES", any(stand_in::ImageToTexture)},
      {"eglCreateSyncKHR", any(stand_in::CreateSync)},
      {"eglDupNativeFenceFDANDROID", any(stand_in::DuplicateSync)},
      {"eglWaitSyncKHR", any(stand_in::WaitSync)},
      {"eglDestroySyncKHR", any(stand_in::DestroySync)}};
  return own.contains(name) ? own.at(name) : NEXT(eglGetProcAddress)(name);
}

const char* eglQueryString(EGLDisplay display, EGLint name) {
  const char* const real = NEXT(eglQueryString)(display, name);
  if (name != EGL_EXTENSIONS || display == EGL_NO_DISPLAY) return real;
  return weft::stand_in::Extensions(
      real,
      "EGL_ANDROID_get_native_client_buffer EGL_KHR_wait_sync "
      "EGL_ANDROID_image_native_buffer EGL_ANDROID_native_fence_sync");
}

const GLubyte* glGetString(GLenum name) {
  const GLubyte* const real = NEXT(glGetString)(name);
  if (name != GL_EXTENSIONS) return real;
  return reinterpret_cast<const GLubyte*>(weft::stand_in::Extensions(
      reinterpret_cast<const char*>(real),
      "GL_EXT_external_buffer GL_EXT_EGL_image_storage GL_OES_EGL_image"));
}

void glFlush() {
  NEXT(glFlush)();
  if (auto* fence = std::exchange(weft::stand_in::awaiting_flush, nullptr)) GiveDescriptor(*fence);
}

void glDeleteBuffers(GLsizei count, const GLuint* names) {
  for (int i = 0; i < count; ++i) weft::stand_in::Forget(GL_ARRAY_BUFFER, names[i]);
  NEXT(glDeleteBuffers)(count, names);
}

void glDeleteTextures(GLsizei count, const GLuint* names) {
  for (int i = 0; i < count; ++i) weft::stand_in::Forget(GL_TEXTURE_2D, names[i]);
  NEXT(glDeleteTextures)(count, names);
}

EGLBoolean eglDestroyContext(EGLDisplay display, EGLContext context) {
  const weft::stand_in::Locked locked;
  weft::stand_in::TheObjects().sides.erase(context);
  return NEXT(eglDestroyContext)(display, context);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
