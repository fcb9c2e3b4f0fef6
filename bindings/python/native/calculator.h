// The node that stands for a calculator written in Python.

#ifndef WEFT_BINDINGS_PYTHON_NATIVE_CALCULATOR_H_
#define WEFT_BINDINGS_PYTHON_NATIVE_CALCULATOR_H_

#include <functional>
#include <string>

#include "weft/bindings/python/native/threads.h"
#include "weft/framework/graph_service.h"
#include "weft/framework/packet_type.h"

namespace weft::internal::python {

// What such a node needs from its graph.
struct PythonNodes {
  Listener listener;  // It has the methods open, process and close.
  std::function<const PacketType&(const std::string&)> stream_type;
};

inline constexpr GraphService<PythonNodes> kPythonNodesService{"weft.PythonNodes"};

bool IsPythonCalculator(const std::string& name);

}  // namespace weft::internal::python

#endif  // WEFT_BINDINGS_PYTHON_NATIVE_CALCULATOR_H_
