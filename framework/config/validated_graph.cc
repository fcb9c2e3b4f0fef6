#include "weft/framework/config/validated_graph.h"

#include <algorithm>

#include "weft/framework/support/suggestion.h"

namespace weft::internal {

std::string Channels::DidYouMean(std::string_view name) const {
  Suggestion suggestion(name);
  for (const Channel& channel : channels_) suggestion.Consider(channel.name);
  if (!suggestion.nearest().empty()) return suggestion.Text();

  // A name inside a subgraph may have been written without its prefixes.
  std::string nearest;
  for (const Channel& channel : channels_) {
    const size_t last = channel.name.rfind("__");
    if (last == std::string::npos) continue;
    const std::string before = suggestion.nearest();
    suggestion.Consider(std::string_view(channel.name).substr(last + 2));
    if (suggestion.nearest() != before) nearest = channel.name;
  }
  return Suggest(nearest);
}

const PacketTypeSet& ValidatedNode::types(PortList list) const {
  return list == kInputs       ? contract->Inputs()
         : list == kOutputs    ? contract->Outputs()
         : list == kSideInputs ? contract->InputSidePackets()
                               : contract->OutputSidePackets();
}

bool ValidatedGraph::AsksForLosslessRuns() const {
  return std::ranges::any_of(nodes, [](const auto& node) { return node.contract->GetLossless(); });
}

}  // namespace weft::internal
