#include "weft/gpu/driver/cl/cl_api.h"

#include <dlfcn.h>

#include "weft/framework/status.h"
#include "weft/framework/support/platform.h"

namespace weft::internal {

absl::StatusOr<ClApi> ClApi::Load(const std::string& library) {
  void* const handle = dlopen(SystemLibrary(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return Unavailable() << dlerror();
  ClApi api;
  const char* missing = nullptr;
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(handle, name));
    if (function == nullptr && missing == nullptr) missing = name;
  };
#define WEFT_CL_FIND(name) find(api.name, #name);
  WEFT_CL_FUNCTIONS(WEFT_CL_FIND)
#undef WEFT_CL_FIND
  if (missing != nullptr) return Unavailable() << library << " lacks " << missing;
  return api;
}

absl::Status ClStatus(cl_int code, const char* call) {
  switch (code) {
    case CL_SUCCESS:
      return absl::OkStatus();
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      return ResourceExhausted() << call << " ran out of memory (OpenCL error " << code << ")";
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
      return Unimplemented() << call << ": the device lacks this image format";
    default:
      return Internal() << call << " failed with OpenCL error " << code;
  }
}

}  // namespace weft::internal
