// Passing types, headers and bounds from a node's inputs to its outputs.

#ifndef WEFT_CALCULATORS_CORE_FORWARDING_H_
#define WEFT_CALCULATORS_CORE_FORWARDING_H_

#include <span>
#include <string_view>

#include "weft/framework/calculator.h"

namespace weft::internal {

// The ports of one tag, by index. Cheap for untagged ports.
template <typename Ports>
auto PortsTagged(Ports& ports, std::string_view tag = "") {
  const PortRange range = FindPorts(*ports.TagMap(), tag);
  return std::span(ports.begin() + (range.count > 0 ? range.begin : 0), range.count);
}

// Lets each input take any type, and gives that type to the output of the same index.
absl::Status MirrorTypes(std::span<PacketType> inputs, std::span<PacketType> outputs);

// The node's side inputs may be left out of the graph, but those that it names must be supplied.
inline void RequireConnectedSidePackets(CalculatorContract* cc) {
  for (PacketType& port : cc->InputSidePackets()) port.Optional(false);
}

// Gives each output the header of the input of the same index.
void ForwardHeaders(std::span<const InputStream> inputs, std::span<OutputStream> outputs);

// The lowest timestamp that may follow `packet`, an input's value, be it empty or not.
inline Timestamp BoundAfter(const Packet& packet) {
  const Timestamp settled = packet.Timestamp();
  return settled.IsAllowedInStream() ? settled.NextAllowedInStream() : Timestamp::PreStream();
}

// Never lowers the bound, and closes the output if nothing could follow.
inline void RaiseBound(OutputStream& output, Timestamp bound) {
  if (bound > Timestamp::PostStream()) {
    output.Close();
  } else if (bound > output.NextTimestampBound()) {
    output.SetNextTimestampBound(bound);
  }
}

// Moves an input's packet, if it has one.
inline void Forward(InputStream& input, OutputStream& output) {
  if (!input.IsEmpty()) output.AddPacket(std::move(input.Value()));
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_CORE_FORWARDING_H_
