// The .proto files that protoc's output has compiled into a library. Protocol Buffers registers
// them while the library loads, and aborts the process if one clashes with what it already has.

#ifndef WEFT_FRAMEWORK_PLUGINS_EMBEDDED_PROTOS_H_
#define WEFT_FRAMEWORK_PLUGINS_EMBEDDED_PROTOS_H_

#include <span>

#include "weft/framework/plugins/shared_object.h"

namespace weft::internal {

// How many the libraries hold, or the first clash: with a loaded file, or among themselves.
absl::StatusOr<int> CheckEmbeddedProtos(std::span<const SharedObject> libraries);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_PLUGINS_EMBEDDED_PROTOS_H_
