// Each EGL device, then the surfaceless platform.

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "absl/strings/str_cat.h"
#include "weft/gpu/driver/gl/gl_api.h"
#include "weft/gpu/driver/gl/gl_driver.h"

namespace weft::internal {
namespace {

absl::StatusOr<std::unique_ptr<Driver>> OpenPlatform(int index, EGLenum platform, void* native) {
  const auto get_display =
      reinterpret_cast<PFNEGLGETPLATFORMDISPLAYPROC>(eglGetProcAddress("eglGetPlatformDisplay"));
  if (get_display == nullptr) return absl::UnavailableError("EGL is older than version 1.5");
  return OpenGlDriver(index, get_display(platform, native, nullptr));
}

// None where the extension is missing, as it is with no driver.
std::vector<EGLDeviceEXT> QueryDevices() {
  const auto query =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  EGLint count = 0;
  if (query == nullptr || !query(0, nullptr, &count) || count == 0) return {};
  std::vector<EGLDeviceEXT> devices(count);
  devices.resize(query(count, devices.data(), &count) ? count : 0);
  return devices;
}

}  // namespace

std::vector<DriverCandidate> GlCandidates() {
  if (!LoadGl().ok()) return {{"EGL and OpenGL ES", [] { return LoadGl(); }}};
  std::vector<DriverCandidate> candidates;
  int index = 0;
  for (EGLDeviceEXT device : QueryDevices()) {
    candidates.push_back({absl::StrCat("EGL device ", index), [index, device] {
                            return OpenPlatform(index, EGL_PLATFORM_DEVICE_EXT, device);
                          }});
    ++index;
  }
  if (candidates.empty()) {
    candidates.push_back({"EGL device platform",
                          [] { return absl::UnavailableError("no driver offers a device"); }});
  }
  candidates.push_back(
      {"EGL surfaceless platform",
       [index] { return OpenPlatform(index, EGL_PLATFORM_SURFACELESS_MESA, nullptr); },
       /*last_resort=*/true});
  return candidates;
}

}  // namespace weft::internal
