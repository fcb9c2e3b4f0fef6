#include "weft/gpu/driver/gl/gl_import.h"

#include <EGL/eglext.h>
#include <GLES2/gl2ext.h>

#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

absl::Status Need(std::initializer_list<const char*> extensions) {
  const char* const of_egl = eglQueryString(eglGetCurrentDisplay(), EGL_EXTENSIONS);
  const auto* const of_gl = reinterpret_cast<const char*>(glGetString(GL_EXTENSIONS));
  const std::string offered =
      absl::StrCat(absl::NullSafeStringView(of_egl), " ", absl::NullSafeStringView(of_gl), " ");
  for (const char* extension : extensions) {
    if (!absl::StrContains(offered, absl::StrCat(extension, " "))) {
      return Unimplemented() << "the driver lacks " << extension;
    }
  }
  return absl::OkStatus();
}

// For a function of an extension that the driver has.
template <typename Function>
Function Proc(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

absl::StatusOr<EGLClientBuffer> ClientBufferOf(const ExternalMemory& memory) {
  WEFT_RETURN_IF_ERROR(Need({"EGL_ANDROID_get_native_client_buffer"}));
  const EGLClientBuffer client =
      Proc<PFNEGLGETNATIVECLIENTBUFFERANDROIDPROC>("eglGetNativeClientBufferANDROID")(
          static_cast<const AHardwareBuffer*>(memory.hardware_buffer));
  if (client == nullptr) return EglError("eglGetNativeClientBufferANDROID");
  return client;
}

// These two are for the buffer that is bound to GL_COPY_WRITE_BUFFER.
absl::Status AttachHardwareBuffer(const ExternalMemory& memory) {
  WEFT_RETURN_IF_ERROR(Need({"GL_EXT_external_buffer"}));
  WEFT_ASSIGN_OR_RETURN(const EGLClientBuffer client, ClientBufferOf(memory));
  Proc<PFNGLBUFFERSTORAGEEXTERNALEXTPROC>("glBufferStorageExternalEXT")(GL_COPY_WRITE_BUFFER, 0,
                                                                        memory.bytes, client, 0);
  return absl::OkStatus();
}

absl::Status AttachOpaqueFile(const ExternalMemory& memory, GlBuffer& buffer) {
  WEFT_RETURN_IF_ERROR(Need({"GL_EXT_memory_object_fd"}));
  WEFT_ASSIGN_OR_RETURN(Descriptor file, memory.opaque_file->Duplicate());
  GLuint object = 0;
  Proc<PFNGLCREATEMEMORYOBJECTSEXTPROC>("glCreateMemoryObjectsEXT")(1, &object);
  buffer.backing = {nullptr, [object, owner = memory.owner](const void* /*nothing*/) {
                      Proc<PFNGLDELETEMEMORYOBJECTSEXTPROC>("glDeleteMemoryObjectsEXT")(1, &object);
                    }};
  Proc<PFNGLIMPORTMEMORYFDEXTPROC>("glImportMemoryFdEXT")(object, memory.bytes,
                                                          GL_HANDLE_TYPE_OPAQUE_FD_EXT, file.get());
  if (glGetError() != GL_NO_ERROR) return InvalidArgument() << "the driver refuses the descriptor";
  file.Release();  // It is GL's now.
  Proc<PFNGLBUFFERSTORAGEMEMEXTPROC>("glBufferStorageMemEXT")(GL_COPY_WRITE_BUFFER, memory.bytes,
                                                              object, 0);
  return absl::OkStatus();
}

// EGL takes over a descriptor if this succeeds. With none, it inserts a fence.
EGLSyncKHR NewNativeFence(int descriptor) {
  if (!Need({"EGL_ANDROID_native_fence_sync", "EGL_KHR_wait_sync"}).ok()) return EGL_NO_SYNC_KHR;
  const EGLint attributes[] = {EGL_SYNC_NATIVE_FENCE_FD_ANDROID, descriptor, EGL_NONE};
  return Proc<PFNEGLCREATESYNCKHRPROC>("eglCreateSyncKHR")(
      eglGetCurrentDisplay(), EGL_SYNC_NATIVE_FENCE_ANDROID, attributes);
}

void DeleteNativeFence(EGLSyncKHR sync) {
  Proc<PFNEGLDESTROYSYNCKHRPROC>("eglDestroySyncKHR")(eglGetCurrentDisplay(), sync);
}

}  // namespace

absl::Status ImportInto(GlBuffer& buffer, const ExternalMemory& memory) {
  buffer.backing = memory.owner;
  glGenBuffers(1, &buffer.name);
  glBindBuffer(GL_COPY_WRITE_BUFFER, buffer.name);
  const absl::Cleanup unbind = [] { glBindBuffer(GL_COPY_WRITE_BUFFER, 0); };
  return memory.hardware_buffer != nullptr ? AttachHardwareBuffer(memory)
                                           : AttachOpaqueFile(memory, buffer);
}

absl::Status ImportInto(GlTexture& texture, const ExternalMemory& memory) {
  if (memory.hardware_buffer == nullptr) return Unimplemented() << "only buffers can be imported";
  WEFT_RETURN_IF_ERROR(Need({"EGL_ANDROID_image_native_buffer", "GL_OES_EGL_image"}));
  WEFT_ASSIGN_OR_RETURN(const EGLClientBuffer client, ClientBufferOf(memory));
  constexpr EGLint kKeepingPixels[] = {EGL_IMAGE_PRESERVED_KHR, EGL_TRUE, EGL_NONE};
  const EGLImageKHR image = Proc<PFNEGLCREATEIMAGEKHRPROC>("eglCreateImageKHR")(
      eglGetCurrentDisplay(), EGL_NO_CONTEXT, EGL_NATIVE_BUFFER_ANDROID, client, kKeepingPixels);
  if (image == EGL_NO_IMAGE_KHR) return EglError("eglCreateImageKHR");

  texture.backing = memory.owner;
  glGenTextures(1, &texture.name);
  glBindTexture(GL_TEXTURE_2D, texture.name);
  // A kernel can bind only an immutable texture.
  texture.suits_kernels = Need({"GL_EXT_EGL_image_storage"}).ok();
  if (texture.suits_kernels) {
    Proc<PFNGLEGLIMAGETARGETTEXSTORAGEEXTPROC>("glEGLImageTargetTexStorageEXT")(GL_TEXTURE_2D,
                                                                                image, nullptr);
  } else {
    Proc<PFNGLEGLIMAGETARGETTEXTURE2DOESPROC>("glEGLImageTargetTexture2DOES")(GL_TEXTURE_2D, image);
  }
  SampleNearest();
  glBindTexture(GL_TEXTURE_2D, 0);
  // The texture goes on sharing the memory.
  Proc<PFNEGLDESTROYIMAGEKHRPROC>("eglDestroyImageKHR")(eglGetCurrentDisplay(), image);
  return absl::OkStatus();
}

bool AwaitNativeFence(const Descriptor& file) {
  absl::StatusOr<Descriptor> copy = file.Duplicate();
  const EGLSyncKHR sync = copy.ok() ? NewNativeFence(copy->get()) : EGL_NO_SYNC_KHR;
  if (sync == EGL_NO_SYNC_KHR) return false;
  copy->Release();
  const bool waits =
      Proc<PFNEGLWAITSYNCKHRPROC>("eglWaitSyncKHR")(eglGetCurrentDisplay(), sync, 0) == EGL_TRUE;
  DeleteNativeFence(sync);
  return waits;
}

Descriptor InsertNativeFence() {
  const EGLSyncKHR sync = NewNativeFence(EGL_NO_NATIVE_FENCE_FD_ANDROID);
  if (sync == EGL_NO_SYNC_KHR) return Descriptor();
  glFlush();  // Only then does the fence have a descriptor.
  Descriptor file(Proc<PFNEGLDUPNATIVEFENCEFDANDROIDPROC>("eglDupNativeFenceFDANDROID")(
      eglGetCurrentDisplay(), sync));
  DeleteNativeFence(sync);
  return file;
}

}  // namespace weft::internal
