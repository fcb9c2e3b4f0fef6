// The --side flags.

#ifndef WEFT_TOOLS_RUN_SIDE_PACKETS_H_
#define WEFT_TOOLS_RUN_SIDE_PACKETS_H_

#include <span>
#include <string>

#include "weft/framework/calculator_graph.h"

namespace weft::internal {

// Each flag is NAME=VALUE. The value is parsed as the type that its consumer declares, and is a
// string if that takes any type. If the consumer takes an Image, the value names a picture file.
absl::StatusOr<PacketMap> ParseSidePackets(std::span<const std::string> flags,
                                           const CalculatorGraph& graph);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_SIDE_PACKETS_H_
