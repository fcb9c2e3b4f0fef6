// Reading GPU objects with the drivers' own calls, as an application would, and with nothing of
// Weft's but the view. Both throw StatusError.

#ifndef WEFT_GPU_TESTING_RAW_ACCESS_H_
#define WEFT_GPU_TESTING_RAW_ACCESS_H_

#include <vector>

#include "weft/gpu/cl/cl_views.h"
#include "weft/gpu/gl/gl_views.h"

namespace weft {

// What a buffer holds, or what a shader reads from each texture in turn. The tensor's elements are
// floats, or are normalized.
std::vector<float> RawLanes(const GlContext& gl, const Tensor& tensor, GpuMemory memory,
                            const Layout& layout, Footprint& footprint);
std::vector<float> RawLanes(const ClQueue& cl, const Tensor& tensor, GpuMemory memory,
                            const Layout& layout, Footprint& footprint);

// A linked compute shader, in the current context. `body` follows the version line.
GLuint NewGlProgram(const std::string& body);

}  // namespace weft

#endif  // WEFT_GPU_TESTING_RAW_ACCESS_H_
