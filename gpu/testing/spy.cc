#include "weft/gpu/testing/spy.h"

#include <CL/cl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl32.h>
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "weft/framework/mutex.h"

namespace {

weft::internal::Mutex mutex;
weft::ObjectCounts live ABSL_GUARDED_BY(mutex);
std::atomic<int64_t> finishes = 0;
std::atomic<int64_t> device_waits = 0;
std::atomic<int> expected_messages = -1;  // Counts them, while it is not negative.
weft::SpiedLimits spied_limits;
thread_local bool needs_barrier = false;

void Count(const char* kind, int64_t change) {
  const weft::internal::MutexLock lock(mutex);
  live[kind] += change;
  if (live[kind] == 0) live.erase(kind);
}

template <typename Handle>
Handle Counted(const char* kind, Handle made) {
  Count(kind, made != Handle());
  return made;
}

// Lowers the first value that a query gave.
template <typename T>
void Lower(void* value, T limit) {
  if (value != nullptr && limit != 0)
    *static_cast<T*>(value) = std::min(*static_cast<T*>(value), limit);
}

void OnDebugMessage(GLenum /*source*/, GLenum /*type*/, GLuint /*id*/, GLenum severity,
                    GLsizei /*length*/, const GLchar* message, const void* /*user*/) {
  // NVIDIA says where it puts each buffer.
  if (severity == GL_DEBUG_SEVERITY_NOTIFICATION) return;
  if (expected_messages >= 0) {
    ++expected_messages;
  } else {
    ADD_FAILURE() << "GL debug message: " << message;
  }
}

}  // namespace

#define REAL(name) (reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

EGLContext eglCreateContext(EGLDisplay display, EGLConfig config, EGLContext share,
                            const EGLint* attributes) {
  std::vector<EGLint> all = {EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE};
  for (; *attributes != EGL_NONE; attributes += 2) {
    if (*attributes == EGL_CONTEXT_OPENGL_NO_ERROR_KHR) all[1] = EGL_FALSE;  // It cannot be both.
    all.insert(all.end(), attributes, attributes + 2);
  }
  all.push_back(EGL_NONE);
  return Counted("GL context", REAL(eglCreateContext)(display, config, share, all.data()));
}
EGLBoolean eglDestroyContext(EGLDisplay display, EGLContext context) {
  Count("GL context", -1);
  return REAL(eglDestroyContext)(display, context);
}
EGLBoolean eglMakeCurrent(EGLDisplay display, EGLSurface draw, EGLSurface read,
                          EGLContext context) {
  const EGLBoolean made = REAL(eglMakeCurrent)(display, draw, read, context);
  if (made && context != EGL_NO_CONTEXT) {
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(OnDebugMessage, nullptr);
  }
  return made;
}

GLsync glFenceSync(GLenum condition, GLbitfield flags) {
  EXPECT_FALSE(needs_barrier) << "a fence follows a dispatch without a barrier";
  return Counted("fence", REAL(glFenceSync)(condition, flags));
}
void glDeleteSync(GLsync sync) {
  Count("fence", -1);
  REAL(glDeleteSync)(sync);
}
void glWaitSync(GLsync sync, GLbitfield flags, GLuint64 timeout) {
  ++device_waits;
  REAL(glWaitSync)(sync, flags, timeout);
}
void glDispatchCompute(GLuint x, GLuint y, GLuint z) {
  needs_barrier = true;
  REAL(glDispatchCompute)(x, y, z);
}
void glMemoryBarrier(GLbitfield barriers) {
  needs_barrier &= barriers != GL_ALL_BARRIER_BITS;
  REAL(glMemoryBarrier)(barriers);
}
void glGetInteger64v(GLenum name, GLint64* value) {
  REAL(glGetInteger64v)(name, value);
  if (name == GL_MAX_SHADER_STORAGE_BLOCK_SIZE) Lower(value, spied_limits.gl_binding_bytes);
}
void glFinish() {
  ++finishes;
  REAL(glFinish)();
}

#define SPY_ON_NAMES(Kind)                                  \
  void glGen##Kind(GLsizei count, GLuint* names) {          \
    Count("GL " #Kind, count);                              \
    REAL(glGen##Kind)(count, names);                        \
  }                                                         \
  void glDelete##Kind(GLsizei count, const GLuint* names) { \
    Count("GL " #Kind, -count);                             \
    REAL(glDelete##Kind)(count, names);                     \
  }
SPY_ON_NAMES(Buffers)
SPY_ON_NAMES(Textures)
SPY_ON_NAMES(Samplers)

GLuint glCreateProgram() { return Counted("GL program", REAL(glCreateProgram)()); }
void glDeleteProgram(GLuint name) {
  Count("GL program", -1);
  REAL(glDeleteProgram)(name);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* user,
                           cl_int* code) {
  return Counted("CL context",
                 REAL(clCreateContext)(properties, count, devices, notify, user, code));
}
cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* code) {
  return Counted("CL queue", REAL(clCreateCommandQueue)(context, device, properties, code));
}
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* data,
                      cl_int* code) {
  return Counted("CL memory", REAL(clCreateBuffer)(context, flags, size, data, code));
}
cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* extents, void* data, cl_int* code) {
  return Counted("CL memory", REAL(clCreateImage)(context, flags, format, extents, data, code));
}
cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* code) {
  return Counted("CL kernel", REAL(clCreateKernel)(program, name, code));
}
cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* events,
                                   cl_event* marker) {
  Count("fence", marker != nullptr);
  return REAL(clEnqueueMarkerWithWaitList)(queue, count, events, marker);
}
cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* events,
                                    cl_event* barrier) {
  ++device_waits;
  return REAL(clEnqueueBarrierWithWaitList)(queue, count, events, barrier);
}
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* needed) {
  const cl_int code = REAL(clGetDeviceInfo)(device, name, size, value, needed);
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) Lower(value, spied_limits.cl_group_items);
  if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES) Lower(value, spied_limits.cl_group_width);
  return code;
}
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void* value,
                                size_t* needed) {
  const cl_int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, size, value, needed);
  if (name == CL_KERNEL_WORK_GROUP_SIZE) Lower(value, spied_limits.cl_kernel_group_items);
  return code;
}
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint count, const cl_event* events, cl_event* done) {
  for (const size_t limit : {spied_limits.cl_group_items, spied_limits.cl_group_width,
                             spied_limits.cl_kernel_group_items}) {
    if (limit != 0 && group != nullptr && group[0] > limit) return CL_INVALID_WORK_GROUP_SIZE;
  }
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, items, group, count,
                                      events, done);
}
cl_int clFinish(cl_command_queue queue) {
  ++finishes;
  return REAL(clFinish)(queue);
}

#define SPY_ON_REFERENCES(Kind, Handle, label) \
  cl_int clRetain##Kind(Handle handle) {       \
    Count(label, 1);                           \
    return REAL(clRetain##Kind)(handle);       \
  }                                            \
  cl_int clRelease##Kind(Handle handle) {      \
    Count(label, -1);                          \
    return REAL(clRelease##Kind)(handle);      \
  }
SPY_ON_REFERENCES(Context, cl_context, "CL context")
SPY_ON_REFERENCES(CommandQueue, cl_command_queue, "CL queue")
SPY_ON_REFERENCES(MemObject, cl_mem, "CL memory")
SPY_ON_REFERENCES(Kernel, cl_kernel, "CL kernel")
SPY_ON_REFERENCES(Event, cl_event, "fence")

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace weft {

// To dlopen, no name is the program itself.
GpuOptions SpiedOptions(GpuBudget budget) {
  return {.opencl_library = "", .budget = budget, .program_cache = ""};
}

ScopedLimits::ScopedLimits(const SpiedLimits& limits) { spied_limits = limits; }

ScopedLimits::~ScopedLimits() { spied_limits = {}; }

ObjectCounts LiveObjects(const ObjectCounts* expected) {
  for (int tries = 0;; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(expected != nullptr ? 10 : 200));
    const weft::internal::MutexLock lock(mutex);
    if (expected == nullptr || live == *expected || tries == 1000) return live;
  }
}

int DebugMessagesFrom(const std::function<void()>& misuse) {
  expected_messages = 0;
  misuse();
  return expected_messages.exchange(-1);
}

int64_t Finishes() { return finishes; }

int64_t DeviceWaits() { return device_waits; }

}  // namespace weft
