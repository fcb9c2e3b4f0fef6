// Writes a graph's config in C++.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_API2_BUILDER_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_API2_BUILDER_H_

#include "mediapipe/framework/api2/node.h"
#include "weft/framework/builder.h"

namespace mediapipe::api2::builder {

using ::weft::builder::Destination;
using ::weft::builder::Graph;
using ::weft::builder::SideDestination;
using ::weft::builder::SidePacket;
using ::weft::builder::Stream;

// One handle serves for a port and for all the ports of its tag.
template <typename T = AnyType>
using Source = Stream<T>;
template <typename T = AnyType>
using SideSource = SidePacket<T>;
template <typename T = AnyType>
using MultiSource = Stream<T>;
template <typename T = AnyType>
using MultiSideSource = SidePacket<T>;
template <typename T = AnyType>
using MultiDestination = Destination<T>;
template <typename T = AnyType>
using MultiSideDestination = SideDestination<T>;

template <typename Calculator = void>
using Node = weft::builder::Node;
using GenericNode = Node<>;
using NodeBase = Node<>;
using Executor = weft::builder::Component;

}  // namespace mediapipe::api2::builder

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_API2_BUILDER_H_
