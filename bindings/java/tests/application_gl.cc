// The native half of ApplicationGl.java: what an Android app gets from EGL14 and GLES31.

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
// After gl31.h, whose types it uses.
#include <GLES2/gl2ext.h>
#include <jni.h>
#include <malloc.h>

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#define METHOD(Result, name) extern "C" JNIEXPORT Result Java_weft_tests_ApplicationGl_##name

namespace {

template <typename Function>
Function Find(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

GLuint NewTexture(GLenum target) {
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(target, name);
  return name;
}

}  // namespace

METHOD(jboolean, open)(JNIEnv*, jclass) {
  EGLDeviceEXT device = nullptr;
  EGLint count = 0;
  Find<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(1, &device, &count);
  const EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  constexpr EGLint kVersion[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
  if (!eglInitialize(display, nullptr, nullptr)) return false;
  const EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, kVersion);
  return context != EGL_NO_CONTEXT &&
         eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

METHOD(void, leave)(JNIEnv*, jclass) { eglReleaseThread(); }

METHOD(jint, newTexture)(JNIEnv*, jclass, jint width, jint height) {
  const GLuint name = NewTexture(GL_TEXTURE_2D);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, width, height);
  return name;
}

METHOD(void, write)(JNIEnv* env, jclass, jint name, jint width, jint height, jobject rgba) {
  glBindTexture(GL_TEXTURE_2D, name);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE,
                  env->GetDirectBufferAddress(rgba));
}

METHOD(void, read)(JNIEnv* env, jclass, jint name, jint width, jint height, jobject rgba) {
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, 0);
  glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, env->GetDirectBufferAddress(rgba));
  glDeleteFramebuffers(1, &framebuffer);
}

METHOD(jint, newExternalTexture)(JNIEnv*, jclass, jint source) {
  const EGLImage image =
      eglCreateImage(eglGetCurrentDisplay(), eglGetCurrentContext(), EGL_GL_TEXTURE_2D,
                     std::bit_cast<EGLClientBuffer>(intptr_t{source}), nullptr);
  const GLuint name = NewTexture(GL_TEXTURE_EXTERNAL_OES);
  Find<PFNGLEGLIMAGETARGETTEXTURE2DOESPROC>("glEGLImageTargetTexture2DOES")(GL_TEXTURE_EXTERNAL_OES,
                                                                            image);
  eglDestroyImage(eglGetCurrentDisplay(), image);
  return name;
}

METHOD(void, clutterState)(JNIEnv*, jclass) {
  for (const GLenum capability :
       {GL_BLEND, GL_CULL_FACE, GL_DEPTH_TEST, GL_RASTERIZER_DISCARD, GL_SCISSOR_TEST}) {
    glEnable(capability);
  }
  glBlendFunc(GL_ZERO, GL_ONE);
  glCullFace(GL_FRONT_AND_BACK);
  glDepthFunc(GL_NEVER);
  glScissor(0, 0, 1, 1);
  glViewport(1, 2, 3, 4);
  glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
  GLuint name = 0;
  glGenSamplers(1, &name);
  glSamplerParameteri(name, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glBindSampler(0, name);
  glGenFramebuffers(1, &name);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, name);
  glGenVertexArrays(1, &name);
  glBindVertexArray(name);
  NewTexture(GL_TEXTURE_EXTERNAL_OES);
  glActiveTexture(GL_TEXTURE3);
}

METHOD(jintArray, state)(JNIEnv* env, jclass) {
  std::array<GLint, 64> state = {static_cast<GLint>(glGetError())};
  GLint* next = &state[1];
  const auto get = [&](GLenum name) { glGetIntegerv(name, std::exchange(next, next + 4)); };
  for (const GLenum name :
       {GL_ACTIVE_TEXTURE, GL_BLEND, GL_COLOR_WRITEMASK, GL_CULL_FACE, GL_CURRENT_PROGRAM,
        GL_DITHER, GL_DRAW_FRAMEBUFFER_BINDING, GL_RASTERIZER_DISCARD, GL_SCISSOR_TEST,
        GL_VERTEX_ARRAY_BINDING, GL_VIEWPORT}) {
    get(name);
  }
  glActiveTexture(GL_TEXTURE0);
  get(GL_SAMPLER_BINDING);
  get(GL_TEXTURE_BINDING_EXTERNAL_OES);
  glActiveTexture(state[1]);
  const jintArray array = env->NewIntArray(state.size());
  env->SetIntArrayRegion(array, 0, state.size(), state.data());
  return array;
}

METHOD(jlong, allocatedBytes)(JNIEnv*, jclass) {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}
