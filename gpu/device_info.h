// How GPUs are named and what they have been asked to do.

#ifndef WEFT_GPU_DEVICE_INFO_H_
#define WEFT_GPU_DEVICE_INFO_H_

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace weft {

enum class GpuApi { kAuto, kGl, kCl, kNone };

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
    std::string from;  // "HOST", "GL_BUFFER" or "CL_BUFFER".
    std::string to;
    int64_t count = 0;
    int64_t bytes = 0;
  };

  std::vector<Transfer> transfers;  // One for each route that was taken.
  // Kernels and copies within the device.
  int64_t gl_dispatches = 0;
  int64_t cl_dispatches = 0;
  int64_t programs_compiled = 0;
};

}  // namespace weft

#endif  // WEFT_GPU_DEVICE_INFO_H_
