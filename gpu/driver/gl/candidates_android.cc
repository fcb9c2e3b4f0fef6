// Android has one display, and none of EGL's platform extensions.

#include <EGL/egl.h>

#include "weft/gpu/driver/gl/gl_driver.h"

namespace weft::internal {

std::vector<DriverCandidate> GlCandidates() {
  return {{"the default EGL display",
           [] { return OpenGlDriver(0, eglGetDisplay(EGL_DEFAULT_DISPLAY)); }}};
}

}  // namespace weft::internal
