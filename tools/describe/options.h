// Describes an options message, with the comments of its .proto file as the meanings.

#ifndef WEFT_TOOLS_DESCRIBE_OPTIONS_H_
#define WEFT_TOOLS_DESCRIBE_OPTIONS_H_

#include "google/protobuf/message.h"

namespace weft::internal {

// Only Weft's own messages have meanings, since protoc leaves comments out of a plug-in.
void PrintOptions(const google::protobuf::Message& defaults);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_DESCRIBE_OPTIONS_H_
