// Options from a node's config, and from packets.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_OPTIONS_UTIL_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_OPTIONS_UTIL_H_

#include <string_view>

#include "mediapipe/framework/calculator_base.h"

namespace mediapipe::tool {

// Leaves `result` alone if the node has no options of its type.
template <typename T>
void GetNodeOptions(const CalculatorGraphConfig::Node& node, T* result) {
  const auto options = weft::internal::NodeOptions::Unpack(node);
  if (!options.ok()) throw weft::StatusError(options.status());
  if (options->template Has<T>()) *result = options->template Get<T>();
}

template <typename T>
T MergeOptions(T base, const T& changes) {
  base.MergeFrom(changes);
  return base;
}

// `base`, with the T or the CalculatorOptions in `packet` merged over it.
template <typename T>
T RetrieveOptions(const T& base, const Packet& packet) {
  if (packet.Has<T>()) return tool::MergeOptions(base, packet.Get<T>());
  if constexpr (requires { T::ext; }) {
    if (packet.Has<CalculatorOptions>()) {
      return tool::MergeOptions(base, packet.Get<CalculatorOptions>().GetExtension(T::ext));
    }
  }
  return base;
}

template <typename T>
T RetrieveOptions(const T& base, const PacketSet& side_packets, std::string_view tag = "OPTIONS") {
  return side_packets.HasTag(tag) ? tool::RetrieveOptions(base, side_packets.Tag(tag)) : base;
}

template <typename T>
T RetrieveOptions(const T& base, const InputStreamSet& inputs, std::string_view tag = "OPTIONS") {
  return inputs.HasTag(tag) ? tool::RetrieveOptions(base, inputs.Tag(tag).Value()) : base;
}

}  // namespace mediapipe::tool

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_OPTIONS_UTIL_H_
