#include "weft/framework/support/cache_folder.h"
#include "weft/framework/support/platform.h"

namespace weft::internal {

std::string SystemLibrary(const std::string& name) { return name; }

std::string EngineLibraryPath(const std::string& file) {
  return CacheFolder("engines") + "/" + file;
}

}  // namespace weft::internal
