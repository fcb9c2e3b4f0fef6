#include "weft/tools/terminal/devices.h"

#include <ostream>

namespace weft::internal {

void PrintDevices(const Gpu::Listing& listing, std::ostream& out) {
  for (const DeviceInfo& device : listing.devices) {
    out << device << "\n  " << device.version << "\n  --gpu "
        << (device.api == GpuApi::kGl ? "gl" : "cl") << " --device " << device.index << '\n';
  }
  if (listing.devices.empty()) out << "No GPU device was found. Graphs run on the CPU.\n";
  for (const std::string& problem : listing.problems) out << "Not usable: " << problem << '\n';
}

void PrintDevicesInUse(const Gpu& gpu, std::ostream& out) {
  const std::vector<DeviceInfo> devices = gpu.DevicesInUse();
  if (devices.empty()) out << "Device: CPU\n";
  for (const DeviceInfo& device : devices) out << "Device: " << device << '\n';
  if (const std::string reason = gpu.FallbackReason(); !reason.empty()) {
    out << "        " << reason << '\n';
  }
}

}  // namespace weft::internal
