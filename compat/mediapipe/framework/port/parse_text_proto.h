// Messages from text format.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_PARSE_TEXT_PROTO_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_PARSE_TEXT_PROTO_H_

#include <string>

#include "absl/strings/string_view.h"
#include "mediapipe/framework/port/logging.h"
#include "mediapipe/framework/port/proto_ns.h"

namespace mediapipe {

template <typename T>
bool ParseTextProto(absl::string_view text, T* message) {
  return proto_ns::TextFormat::ParseFromString(std::string(text), message);
}

template <typename T>
T ParseTextProtoOrDie(absl::string_view text) {
  T message;
  ABSL_CHECK(ParseTextProto(text, &message)) << "not a " << message.GetTypeName() << ":\n" << text;
  return message;
}

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_PARSE_TEXT_PROTO_H_
