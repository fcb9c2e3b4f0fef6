#include "weft/gpu/driver/gl/egl_context.h"

#include <EGL/eglext.h>
#include <GLES3/gl31.h>

#include <ios>
#include <vector>

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

absl::Status TakeGlError() {
  const GLenum error = glGetError();
  if (error == GL_NO_ERROR) return absl::OkStatus();
  if (error == GL_OUT_OF_MEMORY) return ResourceExhausted() << "OpenGL ES is out of memory";
  return Internal() << "OpenGL ES error 0x" << std::hex << error;
}

// Contexts that share must agree in these choices, and EGL cannot be asked about them. So this
// lists every combination, the plainest first. A driver refuses those that it does not know.
std::vector<std::vector<EGLint>> AttributeLists() {
  constexpr EGLint kChoices[][2] = {
      {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT, EGL_LOSE_CONTEXT_ON_RESET_EXT},
      {EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT, EGL_TRUE},
      {EGL_CONTEXT_OPENGL_NO_ERROR_KHR, EGL_TRUE}};
  // Mesa refuses a no-error context unless the version comes first.
  std::vector<std::vector<EGLint>> lists = {
      {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1}};
  for (const auto& [name, value] : kChoices) {
    for (std::vector<EGLint> list : std::vector(lists)) {
      list.insert(list.end(), {name, value});
      lists.push_back(std::move(list));
    }
  }
  return lists;
}

absl::StatusOr<EGLContext> NewContext(EGLDisplay display, EGLConfig config, EGLContext share) {
  absl::Status first_error;
  for (std::vector<EGLint>& attributes : AttributeLists()) {
    attributes.push_back(EGL_NONE);
    const EGLContext context = eglCreateContext(display, config, share, attributes.data());
    if (context != EGL_NO_CONTEXT) return context;
    first_error.Update(EglError("eglCreateContext for OpenGL ES 3.1"));
    if (share == EGL_NO_CONTEXT) break;
  }
  return first_error;
}

}  // namespace

absl::Status EglError(const char* call) {
  const EGLint error = eglGetError();
  return Unavailable() << call << " failed with EGL error 0x" << std::hex << error;
}

absl::StatusOr<std::shared_ptr<EglContext>> EglContext::Create(EGLDisplay display, EGLContext share,
                                                               std::chrono::microseconds patience) {
  auto context = std::make_shared<EglContext>();
  context->display_ = display;
  context->patience_ = patience;
  WEFT_RETURN_IF_ERROR(context->thread_.Run([&] { return context->MakeCurrent(share); }));
  return context;
}

// The display stays initialised: it is shared by the whole process, the application included.
EglContext::~EglContext() {
  thread_.Post([display = display_, context = context_] {
    if (context != EGL_NO_CONTEXT) {
      eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
      eglDestroyContext(display, context);
    }
    eglReleaseThread();
  });
}

absl::Status EglContext::MakeCurrent(EGLContext share) {
  if (!eglInitialize(display_, nullptr, nullptr)) return EglError("eglInitialize");
  if (!eglBindAPI(EGL_OPENGL_ES_API)) return EglError("eglBindAPI");

  constexpr EGLint kConfig[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_SURFACE_TYPE,
                                EGL_PBUFFER_BIT, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (!eglChooseConfig(display_, kConfig, &config, 1, &count)) return EglError("eglChooseConfig");
  if (count == 0) return Unavailable() << "no EGL configuration offers OpenGL ES 3";

  WEFT_ASSIGN_OR_RETURN(context_, NewContext(display_, config, share));
  if (!eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_)) {
    return EglError("eglMakeCurrent");
  }
  return absl::OkStatus();
}

absl::Status EglContext::Run(absl::FunctionRef<absl::Status()> task) {
  const bool is_outermost = !thread_.IsCurrent();
  const auto checked = [&] {
    if (is_outermost) error_ = absl::OkStatus();
    const absl::Status status = task();
    error_.Update(TakeGlError());
    return error_.ok() ? status : error_;  // GL's error is the likely cause of the other.
  };
  return thread_.Run(checked, patience_);
}

}  // namespace weft::internal
