// Protocol Buffers, under MediaPipe's names for it.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_PROTO_NS_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_PROTO_NS_H_

#include <string>

#include "google/protobuf/any.pb.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl.h"
#include "google/protobuf/message.h"
#include "google/protobuf/text_format.h"

namespace mediapipe {

namespace proto_ns = ::google::protobuf;
using ProtoString = std::string;

namespace protobuf {
using ::google::protobuf::Any;
}

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_PROTO_NS_H_
