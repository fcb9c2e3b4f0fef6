// The options messages that a calculator or a subgraph takes.

#ifndef WEFT_TOOLS_LOADING_OPTION_TYPES_H_
#define WEFT_TOOLS_LOADING_OPTION_TYPES_H_

#include <vector>

#include "weft/framework/config/expand.h"

namespace weft::internal {

using OptionTypes = std::vector<const google::protobuf::Descriptor*>;

// Those that the node's calculator or subgraph declares. For code that declares none, as ported
// code does, they are those that it looks up before a run, or else the message named after it.
OptionTypes OptionTypesOf(const NodeConfig& node, const ExpandedGraph& graph,
                          const ServiceObjects& services);

// The field for the spelling `options { [FIELD] { ... } }`. Null if the type has none.
const google::protobuf::FieldDescriptor* ExtensionOf(const google::protobuf::Descriptor& type);

const google::protobuf::Message& DefaultsOf(const google::protobuf::Descriptor& type);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_LOADING_OPTION_TYPES_H_
