#include "weft/framework/config/validated_graph.h"

#include "weft/framework/support/suggestion.h"

namespace weft::internal {

std::string Channels::DidYouMean(std::string_view name) const {
  Suggestion suggestion(name);
  for (const Channel& channel : channels_) suggestion.Consider(channel.name);
  return suggestion.Text();
}

const PacketTypeSet& ValidatedNode::types(PortList list) const {
  return list == kInputs       ? contract->Inputs()
         : list == kOutputs    ? contract->Outputs()
         : list == kSideInputs ? contract->InputSidePackets()
                               : contract->OutputSidePackets();
}

}  // namespace weft::internal
