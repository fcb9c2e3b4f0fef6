// Every Android device has EGL and OpenGL ES, so they are linked.

#include "weft/gpu/driver/gl/gl_api.h"

namespace weft {

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator.
#define WEFT_GL_DEFINE(name) decltype(&::name) name = ::name;
WEFT_GL_FUNCTIONS(WEFT_GL_DEFINE)
#undef WEFT_GL_DEFINE

const absl::Status& internal::LoadGl() {
  static const auto* const status = new absl::Status();
  return *status;
}

EGLContext eglGetCurrentContext() { return ::eglGetCurrentContext(); }

}  // namespace weft
