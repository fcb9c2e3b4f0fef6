// OpenGL ES 3.1 through EGL, with no window system.

#ifndef WEFT_GPU_DRIVER_GL_GL_DRIVER_H_
#define WEFT_GPU_DRIVER_GL_GL_DRIVER_H_

#include <vector>

#include "weft/gpu/driver/driver.h"

namespace weft::internal {

// Loads the EGL drivers. Each platform has a definition of its own.
std::vector<DriverCandidate> GlCandidates();

absl::StatusOr<std::unique_ptr<Driver>> OpenGlDriver(int index, void* egl_display);

// The device of an EGLContext, whose objects are then shared.
DriverCandidate GlCandidateSharing(void* egl_display, void* egl_context);

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_GL_GL_DRIVER_H_
