// Packets from and to Python's values.

#ifndef WEFT_BINDINGS_PYTHON_NATIVE_VALUES_H_
#define WEFT_BINDINGS_PYTHON_NATIVE_VALUES_H_

#include <map>
#include <string>

#include "weft/bindings/python/native/tensors.h"
#include "weft/framework/packet_type.h"

namespace weft::internal::python {

// None gives an empty packet. If any type is `wanted`, a value that C++ has no type for travels as
// the Python object itself. An error starts with `name`, the stream's or the side packet's.
Packet PacketFrom(PyObject* value, const std::string& name, const PacketType& wanted,
                  const Intake& intake);

// A C++ type that Python has no value for gives an opaque object, which PacketFrom takes back.
Ref PacketToPython(const Packet& packet);
Ref PacketsToPython(const std::map<std::string, Packet>& packets);

}  // namespace weft::internal::python

#endif  // WEFT_BINDINGS_PYTHON_NATIVE_VALUES_H_
