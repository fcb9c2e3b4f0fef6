#include "weft/tools/report.h"

#include <ostream>

#include "nlohmann/json.hpp"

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

std::string StatsToJson(const GpuStats& stats) {
  using Json = nlohmann::ordered_json;
  Json transfers = Json::array();
  for (const GpuStats::Transfer& route : stats.transfers) {
    transfers.push_back(
        {{"from", route.from}, {"to", route.to}, {"count", route.count}, {"bytes", route.bytes}});
  }
  const Json dispatches = {{"gl", stats.gl_dispatches}, {"cl", stats.cl_dispatches}};
  return Json{{"transfers", transfers}, {"dispatches", dispatches}}.dump(2) + "\n";
}

}  // namespace weft::internal
