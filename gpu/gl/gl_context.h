// A headless OpenGL ES 3.1 context that is current on a thread of its own.

#ifndef WEFT_GPU_GL_GL_CONTEXT_H_
#define WEFT_GPU_GL_GL_CONTEXT_H_

#include <EGL/egl.h>

#include <functional>
#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "weft/gpu/driver.h"
#include "weft/gpu/task_thread.h"

namespace weft::internal {

// Thread-safe. It leaves alone whatever context the application has current.
class GlContext {
 public:
  // The arguments are eglGetPlatformDisplay's.
  static absl::StatusOr<std::shared_ptr<GlContext>> Create(EGLenum platform, void* native_display);

  ~GlContext();

  // Runs `task` with the context current and waits for it, but not for the commands it queues. A GL
  // error that it leaves becomes the status.
  absl::Status Run(absl::FunctionRef<absl::Status()> task);

  // For deleting objects. Everything posted runs before the context is destroyed.
  void Post(std::function<void()> task) { thread_.Post(std::move(task)); }

  bool IsCurrent() const { return thread_.IsCurrent(); }

  // Call within Run. Flushes. The fence is EGL's, so waiting for it never occupies this thread.
  absl::StatusOr<std::unique_ptr<Fence>> InsertFence();

 private:
  absl::Status MakeCurrent(EGLenum platform, void* native_display);

  EGLDisplay display_ = EGL_NO_DISPLAY;
  EGLContext context_ = EGL_NO_CONTEXT;
  TaskThread thread_;
};

// The calling thread's last EGL error, which `call` caused.
absl::Status EglError(const char* call);

}  // namespace weft::internal

#endif  // WEFT_GPU_GL_GL_CONTEXT_H_
