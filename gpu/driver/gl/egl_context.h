// A headless OpenGL ES 3.1 context that is current on a thread of its own.

#ifndef WEFT_GPU_DRIVER_GL_EGL_CONTEXT_H_
#define WEFT_GPU_DRIVER_GL_EGL_CONTEXT_H_

#include <chrono>
#include <functional>
#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "weft/gpu/driver/gl/gl_api.h"
#include "weft/gpu/driver/task_thread.h"

namespace weft::internal {

// Thread-safe. It leaves alone whatever context the application has current.
class EglContext {
 public:
  // `share` is a context whose objects this one sees too, or EGL_NO_CONTEXT. Where sharing
  // demands it, this one is robust, or reports no errors, as that one does.
  // Those who wait for it may spin for `patience`.
  static absl::StatusOr<std::shared_ptr<EglContext>> Create(
      EGLDisplay display, EGLContext share, std::chrono::microseconds patience = {});

  ~EglContext();

  EGLDisplay display() const { return display_; }
  EGLContext handle() const { return context_; }
  std::chrono::microseconds patience() const { return patience_; }
  TaskThread& thread() { return thread_; }

  // Runs `task` with the context current and waits for it, but not for the commands it queues. A GL
  // error that it leaves becomes its status, and that of any calls that it is within.
  absl::Status Run(absl::FunctionRef<absl::Status()> task);

  // For deleting objects. Everything posted runs before the context is destroyed.
  void Post(std::function<void()> task) { thread_.Post(std::move(task)); }

 private:
  absl::Status MakeCurrent(EGLContext share);

  EGLDisplay display_ = EGL_NO_DISPLAY;
  EGLContext context_ = EGL_NO_CONTEXT;
  std::chrono::microseconds patience_{};
  absl::Status error_;  // GL's first, since the outermost Run began.
  TaskThread thread_;
};

// The calling thread's last EGL error, which `call` caused.
absl::Status EglError(const char* call);

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_GL_EGL_CONTEXT_H_
