// Setting one field of a message, however deep, from text.

#ifndef WEFT_FRAMEWORK_CONFIG_SET_FIELD_H_
#define WEFT_FRAMEWORK_CONFIG_SET_FIELD_H_

#include <string>

#include "absl/status/status.h"

namespace google::protobuf {
class Message;
}

namespace weft::internal {

// `path` is such as "op[1].pad.mode". An index one past the end appends, and a list of at most one
// message needs none. `value` is in protobuf's text format, but a string needs no quotes and a list
// no brackets. It replaces what was there.
absl::Status SetField(google::protobuf::Message& message, const std::string& path,
                      const std::string& value);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_SET_FIELD_H_
