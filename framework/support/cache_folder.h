// Where Weft keeps what it can make or fetch again.

#ifndef WEFT_FRAMEWORK_SUPPORT_CACHE_FOLDER_H_
#define WEFT_FRAMEWORK_SUPPORT_CACHE_FOLDER_H_

#include <cstdlib>
#include <string>
#include <utility>

namespace weft::internal {

// weft/`name` in $XDG_CACHE_HOME or ~/.cache. Empty if the environment has neither.
inline std::string CacheFolder(const char* name) {
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", "/"), {"HOME", "/.cache/"}}) {
    const char* const base = std::getenv(variable);
    if (base != nullptr && *base != '\0') return std::string(base) + below + "weft/" + name;
  }
  return "";
}

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_SUPPORT_CACHE_FOLDER_H_
