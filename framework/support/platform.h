// The names of the libraries that Weft loads as it runs, which differ between Linux and Android.
// Bazel picks platform_linux.cc or platform_android.cc.

#ifndef WEFT_FRAMEWORK_SUPPORT_PLATFORM_H_
#define WEFT_FRAMEWORK_SUPPORT_PLATFORM_H_

#include <string>

namespace weft::internal {

// For dlopen: a library of the system's, given by its name or path on Linux.
std::string SystemLibrary(const std::string& name);

// For dlopen: an inference engine, which Linux has in Weft's cache and Android in the app.
std::string EngineLibraryPath(const std::string& file);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_SUPPORT_PLATFORM_H_
