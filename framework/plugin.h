// Calculators, subgraphs and options that are compiled apart from the program.

#ifndef WEFT_FRAMEWORK_PLUGIN_H_
#define WEFT_FRAMEWORK_PLUGIN_H_

#include <string>

#include "weft/framework/status.h"

namespace weft {

// Loads the shared library in the file `path`, for good, so that graphs parsed from now on can use
// what it registers. Loading a file again gives the first result. Protocol Buffers' tables change,
// so no other thread may be parsing messages or initializing a graph meanwhile.
//
// The program must link libweft.so or, in Bazel, //:plugin_host. Refused before any of its code
// runs is a library built for another WEFT_ABI_VERSION, or with a .proto that clashes with a loaded
// one. If it registers a name that is taken, none of its names are added.
absl::Status LoadPlugin(const std::string& path);

}  // namespace weft

#endif  // WEFT_FRAMEWORK_PLUGIN_H_
