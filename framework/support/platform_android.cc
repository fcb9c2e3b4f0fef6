#include "weft/framework/support/platform.h"

namespace weft::internal {

// Android's library names have no version.
std::string SystemLibrary(const std::string& name) {
  const size_t version = name.rfind(".so.");
  return version == std::string::npos ? name : name.substr(0, version) + ".so";
}

// The linker searches the app's own libraries.
std::string EngineLibraryPath(const std::string& file) { return file; }

}  // namespace weft::internal
