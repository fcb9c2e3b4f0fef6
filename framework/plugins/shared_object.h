// Looks into a shared library without loading it.

#ifndef WEFT_FRAMEWORK_PLUGINS_SHARED_OBJECT_H_
#define WEFT_FRAMEWORK_PLUGINS_SHARED_OBJECT_H_

#include <filesystem>
#include <string>
#include <vector>

#include "weft/framework/status.h"

namespace weft::internal {

struct SharedObject {
  // Fails unless the file is a whole ELF shared library. The loader would crash on a cut one.
  static absl::StatusOr<SharedObject> Read(const std::filesystem::path& path);

  std::filesystem::path path;
  std::string image;                           // Everything that the loader maps from the file.
  std::vector<std::string> needed;             // The names of the libraries that it links.
  std::vector<std::filesystem::path> runpath;  // Where to look for those.
  std::vector<std::filesystem::path> rpath;    // The older kind, which they inherit.
};

// The library at `path`, then those that loading it would bring in from a run path or from
// LD_LIBRARY_PATH. The system's own libraries are left out.
absl::StatusOr<std::vector<SharedObject>> ReadWithDependencies(const std::filesystem::path& path);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_PLUGINS_SHARED_OBJECT_H_
