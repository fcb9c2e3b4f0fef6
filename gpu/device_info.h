// How GPUs are named and what they have been asked to do.

#ifndef WEFT_GPU_DEVICE_INFO_H_
#define WEFT_GPU_DEVICE_INFO_H_

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace weft {

enum class GpuApi { kAuto, kGl, kCl, kNone };

// To OpenCL, a texture is an image.
enum class GpuMemory { kBuffer, kTexture };

// Limits on memory, which apply to each device separately.
struct GpuBudget {
  // Pinned memory that tensors may hold. Beyond it, a transfer costs a copy on the host.
  int64_t pinned_bytes = int64_t{256} << 20;
  // Idle memory that is kept for reuse. Buffers, textures and pinned memory each may have this
  // much. Idle pinned memory is also limited to `pinned_bytes`, or to 24 MiB if that is more.
  int64_t idle_bytes = int64_t{1} << 30;
  // These two lower the device's own limits, as a smaller device would.
  int64_t buffer_bytes = INT64_MAX;
  int64_t texture_side = INT64_MAX;
};

struct DeviceInfo {
  GpuApi api = GpuApi::kNone;  // kGl or kCl.
  int index = 0;               // Within its API: what GpuOptions::device takes.
  std::string name;
  std::string version;
  bool software = false;  // It runs on the CPU.
};

// "OpenGL ES", "OpenCL".
std::ostream& operator<<(std::ostream& out, GpuApi api);

// "OpenCL device 0: NAME", with " (software)" if it is.
std::ostream& operator<<(std::ostream& out, const DeviceInfo& device);

struct GpuStats {
  struct Transfer {
    // "HOST", "GL_BUFFER", "GL_TEXTURE", "CL_BUFFER", "CL_IMAGE", "HARDWARE_BUFFER" or "YUV".
    std::string from;
    std::string to;
    int64_t count = 0;
    int64_t bytes = 0;
  };

  // Each has one entry for each route that was taken. A transfer is between the host and a device,
  // and a conversion is within a device.
  std::vector<Transfer> transfers;
  std::vector<Transfer> conversions;
  // Kernels and copies within the device.
  int64_t gl_dispatches = 0;
  int64_t cl_dispatches = 0;
  // Programs that were in neither the cache in memory nor the one on disk.
  int64_t programs_compiled = 0;
  // Buffers, textures and pinned blocks that no pool could supply.
  int64_t allocations = 0;
  // Tensors that were too large for an aligned texture.
  int64_t linearized_textures = 0;
};

}  // namespace weft

#endif  // WEFT_GPU_DEVICE_INFO_H_
