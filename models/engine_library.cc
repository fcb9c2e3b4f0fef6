#include "weft/models/engine_library.h"

#include <dlfcn.h>

#include <cstdlib>

#include "weft/framework/status.h"
#include "weft/framework/support/platform.h"

namespace weft::internal {

absl::StatusOr<EngineLibrary> EngineLibrary::Open(const char* file, const char* wheel) {
  const char* const chosen = std::getenv("WEFT_ENGINE_DIR");
  EngineLibrary library;
  library.path_ = chosen != nullptr && *chosen != '\0' ? std::string(chosen) + "/" + file
                                                       : EngineLibraryPath(file);
  library.wheel_ = wheel;
  library.handle_ = dlopen(library.path_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library.handle_ != nullptr) return library;
  return FailedPrecondition() << "its engine cannot be loaded (" << dlerror()
                              << "). Run weft-fetch, or `./dev fetch` in Weft's source; or set "
                              << "WEFT_ENGINE_DIR to a folder with " << file << ", from PyPI's "
                              << wheel;
}

absl::StatusOr<void*> EngineLibrary::Find(const std::string& symbol) const {
  if (void* const address = dlsym(handle_, symbol.c_str())) return address;
  return FailedPrecondition() << path_ << " has no " << symbol << "; use the one from PyPI's "
                              << wheel_;
}

}  // namespace weft::internal
