// OpenGL ES 3.1 through EGL, with no window system.

#ifndef WEFT_GPU_GL_GL_DRIVER_H_
#define WEFT_GPU_GL_GL_DRIVER_H_

#include <vector>

#include "weft/gpu/driver.h"

namespace weft::internal {

// Each EGL device, then the surfaceless platform. Loads the EGL drivers.
std::vector<DriverCandidate> GlCandidates();

// The device of an EGLContext, whose objects are then shared.
DriverCandidate GlCandidateSharing(void* egl_display, void* egl_context);

}  // namespace weft::internal

#endif  // WEFT_GPU_GL_GL_DRIVER_H_
