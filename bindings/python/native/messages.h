// Protocol buffers as weft.Message. One reaches Python as its serialized bytes, and its fields
// become objects only when one of them is first read.

#ifndef WEFT_BINDINGS_PYTHON_NATIVE_MESSAGES_H_
#define WEFT_BINDINGS_PYTHON_NATIVE_MESSAGES_H_

#include <memory>

#include "weft/bindings/python/native/objects.h"

namespace google::protobuf {
class Message;
}

namespace weft::internal::python {

Ref MessageToPython(const google::protobuf::Message& message);

// Null unless `object` is a weft.Message. It must have its required fields.
std::unique_ptr<google::protobuf::Message> MessageFrom(PyObject* object);

}  // namespace weft::internal::python

#endif  // WEFT_BINDINGS_PYTHON_NATIVE_MESSAGES_H_
