#include "weft/gpu/device_info.h"

#include <ostream>

namespace weft {

std::ostream& operator<<(std::ostream& out, GpuApi api) {
  switch (api) {
    case GpuApi::kAuto:
      return out << "auto";
    case GpuApi::kGl:
      return out << "OpenGL ES";
    case GpuApi::kCl:
      return out << "OpenCL";
    case GpuApi::kNone:
      break;
  }
  return out << "none";
}

std::ostream& operator<<(std::ostream& out, const DeviceInfo& device) {
  return out << device.api << " device " << device.index << ": " << device.name
             << (device.software ? " (software)" : "");
}

}  // namespace weft
