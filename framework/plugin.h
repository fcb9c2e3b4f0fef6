// Calculators, subgraphs and options that are compiled apart from the program.

#ifndef WEFT_FRAMEWORK_PLUGIN_H_
#define WEFT_FRAMEWORK_PLUGIN_H_

#include <string>

#include "weft/framework/status.h"

namespace weft {

// Loads the shared library in the file `path`, so that graphs parsed from now on can use what it
// registers. The library is never unloaded, and loading it again gives the first result. Loading
// changes Protocol Buffers' tables, so no other thread may be parsing messages or initializing a
// graph meanwhile. The program must link libweft.so or, in Bazel, //:plugin_host.
//
// A library is refused before any of its code runs if it was built for another WEFT_ABI_VERSION, or
// has a .proto file that clashes with a loaded one. If it registers a name that is taken, the call
// fails and none of its names are added.
absl::Status LoadPlugin(const std::string& path);

}  // namespace weft

#endif  // WEFT_FRAMEWORK_PLUGIN_H_
