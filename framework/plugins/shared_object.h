// Looks into shared libraries without loading them.

#ifndef WEFT_FRAMEWORK_PLUGINS_SHARED_OBJECT_H_
#define WEFT_FRAMEWORK_PLUGINS_SHARED_OBJECT_H_

#include <string>
#include <vector>

#include "weft/framework/status.h"

namespace weft::internal {

struct SharedObject {
  // Fails unless the file is a whole shared library for this machine. The loader would crash on a
  // cut one.
  static absl::StatusOr<SharedObject> Read(const std::string& path);

  std::string path;
  std::string bytes;
};

struct Dependency {
  std::string name;
  std::string path;  // Empty if the loader does not find it.
};

// The libraries that one needs, directly or not, as `ldd` lists them. None on a system without it.
absl::StatusOr<std::vector<Dependency>> DependenciesOf(const std::string& path);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_PLUGINS_SHARED_OBJECT_H_
