// The libraries join the global scope, and the functions come from that scope. So each is the one
// that linking would give: a tracer that the program defines or preloads still sees every call.

#include <dlfcn.h>

#include "weft/framework/status.h"
#include "weft/gpu/driver/gl/gl_api.h"

namespace weft {

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator.
#define WEFT_GL_DEFINE(name) decltype(&::name) name = nullptr;
WEFT_GL_FUNCTIONS(WEFT_GL_DEFINE)
#undef WEFT_GL_DEFINE

namespace {

decltype(&::eglGetCurrentContext) get_current_context = nullptr;

// The libraries stay loaded for good: drivers start threads that outlive their last context.
absl::Status FindGlFunctions() {
  for (const char* library : {"libEGL.so.1", "libGLESv2.so.2"}) {
    if (dlopen(library, RTLD_NOW | RTLD_GLOBAL) == nullptr) return Unavailable() << dlerror();
  }
  const char* missing = nullptr;
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, name));
    if (function == nullptr && missing == nullptr) missing = name;
  };
  find(get_current_context, "eglGetCurrentContext");
#define WEFT_GL_FIND(name) find(name, #name);
  WEFT_GL_FUNCTIONS(WEFT_GL_FIND)
#undef WEFT_GL_FIND
  if (missing != nullptr) return Unavailable() << "the system's libraries lack " << missing;
  return absl::OkStatus();
}

}  // namespace

const absl::Status& internal::LoadGl() {
  static const auto* const status = new absl::Status(FindGlFunctions());
  return *status;
}

EGLContext eglGetCurrentContext() {
  return internal::LoadGl().ok() ? get_current_context() : EGL_NO_CONTEXT;
}

}  // namespace weft
