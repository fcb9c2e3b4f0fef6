#include "weft/gpu/hardware_buffer/ndk.h"

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>

#include "weft/framework/status.h"

namespace weft::internal::ndk {
namespace {

Api FindFunctions() {
  Api api = {};
  void* const library = dlopen("libandroid.so", RTLD_NOW);
  const auto find = [library]<typename Function>(Function& function, const char* name) {
    function = library != nullptr ? reinterpret_cast<Function>(dlsym(library, name)) : nullptr;
    return function != nullptr;
  };
  if (!find(api.allocate, "AHardwareBuffer_allocate") ||
      !find(api.acquire, "AHardwareBuffer_acquire") ||
      !find(api.release, "AHardwareBuffer_release") ||
      !find(api.describe, "AHardwareBuffer_describe") || !find(api.lock, "AHardwareBuffer_lock") ||
      !find(api.unlock, "AHardwareBuffer_unlock") ||
      !find(api.from_java, "AHardwareBuffer_fromHardwareBuffer") ||
      !find(api.to_java, "AHardwareBuffer_toHardwareBuffer")) {
    return {.status = absl::UnimplementedError("hardware buffers need Android 8 or later")};
  }
  find(api.lock_planes, "AHardwareBuffer_lockPlanes");
  return api;
}

}  // namespace

const Api& Functions() {
  static const auto* const api = new Api(FindFunctions());
  return *api;
}

Reference Acquire(AHardwareBuffer* buffer) {
  Functions().acquire(buffer);
  return TakeOver(buffer);
}

Reference TakeOver(AHardwareBuffer* buffer) { return {buffer, Functions().release}; }

Description Describe(const AHardwareBuffer* buffer) {
  Description description;
  Functions().describe(buffer, &description);
  return description;
}

absl::Status StatusOf(int result, const char* call) {
  if (result == 0) return absl::OkStatus();
  return (std::abs(result) == ENOMEM ? ResourceExhausted() : Unavailable())
         << call << " failed with error " << result;
}

}  // namespace weft::internal::ndk
