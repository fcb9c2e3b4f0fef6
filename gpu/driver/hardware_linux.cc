// A driver reaches its GPU through a device file.

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>

#include "weft/gpu/driver/hardware.h"

namespace weft::internal {
namespace {

// The kernel's own drivers, WSL, and then those of AMD, NVIDIA (with Tegra), Arm, Qualcomm,
// Imagination and Vivante.
constexpr std::array kDevicePrefixes = {"dri",   "dxg",  "kfd",  "nvidia", "nvhost",
                                        "nvgpu", "mali", "kgsl", "pvr",    "galcore"};

bool IsGpuDevice(const std::string& name) {
  return std::ranges::any_of(kDevicePrefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

bool MayHaveHardwareGpu() {
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/dev", error); !error && entry != end(entry);
       entry.increment(error)) {
    if (IsGpuDevice(entry->path().filename())) return true;
  }
  return static_cast<bool>(error);  // A sandbox may open devices that it cannot list.
}

}  // namespace weft::internal
