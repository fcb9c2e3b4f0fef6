// The EGL and OpenGL ES functions that Weft calls. On Linux they are found at run time, so a
// machine needs no GL library to start a program.

#ifndef WEFT_GPU_DRIVER_GL_GL_API_H_
#define WEFT_GPU_DRIVER_GL_GL_API_H_

#include <EGL/egl.h>
#include <GLES3/gl31.h>

#include "absl/status/status.h"

#define WEFT_GL_FUNCTIONS(X)  \
  X(eglBindAPI)               \
  X(eglChooseConfig)          \
  X(eglCreateContext)         \
  X(eglDestroyContext)        \
  X(eglGetCurrentDisplay)     \
  X(eglGetError)              \
  X(eglGetProcAddress)        \
  X(eglInitialize)            \
  X(eglMakeCurrent)           \
  X(eglQueryString)           \
  X(eglReleaseThread)         \
  X(glActiveTexture)          \
  X(glAttachShader)           \
  X(glBindBuffer)             \
  X(glBindBufferBase)         \
  X(glBindBufferRange)        \
  X(glBindFramebuffer)        \
  X(glBindImageTexture)       \
  X(glBindSampler)            \
  X(glBindTexture)            \
  X(glBindVertexArray)        \
  X(glCheckFramebufferStatus) \
  X(glClientWaitSync)         \
  X(glColorMask)              \
  X(glCompileShader)          \
  X(glCopyBufferSubData)      \
  X(glCreateProgram)          \
  X(glCreateShader)           \
  X(glDeleteBuffers)          \
  X(glDeleteFramebuffers)     \
  X(glDeleteProgram)          \
  X(glDeleteSamplers)         \
  X(glDeleteShader)           \
  X(glDeleteSync)             \
  X(glDeleteTextures)         \
  X(glDeleteVertexArrays)     \
  X(glDisable)                \
  X(glDispatchCompute)        \
  X(glDrawArrays)             \
  X(glEnable)                 \
  X(glFenceSync)              \
  X(glFlush)                  \
  X(glFramebufferTexture2D)   \
  X(glGenBuffers)             \
  X(glGenFramebuffers)        \
  X(glGenSamplers)            \
  X(glGenTextures)            \
  X(glGenVertexArrays)        \
  X(glGetAttachedShaders)     \
  X(glGetBooleanv)            \
  X(glGetBufferParameteri64v) \
  X(glGetError)               \
  X(glGetInteger64v)          \
  X(glGetIntegeri_v)          \
  X(glGetIntegerv)            \
  X(glGetProgramBinary)       \
  X(glGetProgramInfoLog)      \
  X(glGetProgramiv)           \
  X(glGetShaderInfoLog)       \
  X(glGetShaderiv)            \
  X(glGetString)              \
  X(glGetSynciv)              \
  X(glGetTexLevelParameteriv) \
  X(glGetTexParameteriv)      \
  X(glGetUniformLocation)     \
  X(glIsBuffer)               \
  X(glIsEnabled)              \
  X(glIsTexture)              \
  X(glLinkProgram)            \
  X(glMapBufferRange)         \
  X(glMemoryBarrier)          \
  X(glProgramBinary)          \
  X(glProgramParameteri)      \
  X(glSamplerParameteri)      \
  X(glShaderSource)           \
  X(glTexParameteri)          \
  X(glTexStorage2D)           \
  X(glUniform1ui)             \
  X(glUniform1uiv)            \
  X(glUniform2ui)             \
  X(glUniform4ui)             \
  X(glUniformMatrix4fv)       \
  X(glUseProgram)             \
  X(glViewport)               \
  X(glWaitSync)

namespace weft {
namespace internal {

// Thread-safe. Only the first call does any work.
const absl::Status& LoadGl();

}  // namespace internal

// Within this namespace these pointers hide the global functions, so a call reads as usual. They
// require that LoadGl has succeeded, as it has wherever there is a GL device.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator.
#define WEFT_GL_DECLARE(name) extern decltype(&::name) name;
WEFT_GL_FUNCTIONS(WEFT_GL_DECLARE)
#undef WEFT_GL_DECLARE

// This one may be called at any time. Where EGL is missing, no context is current.
EGLContext eglGetCurrentContext();

}  // namespace weft

#endif  // WEFT_GPU_DRIVER_GL_GL_API_H_
