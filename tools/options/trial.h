// Finding out what a calculator or a subgraph takes, by trying it on a node outside any graph.

#ifndef WEFT_TOOLS_OPTIONS_TRIAL_H_
#define WEFT_TOOLS_OPTIONS_TRIAL_H_

#include <string>
#include <vector>

#include "weft/framework/config/expand.h"
#include "weft/framework/config/validated_graph.h"
#include "weft/framework/lookup_log.h"

namespace weft::internal {

struct ContractTrial {
  ValidatedNode node;  // Has only its contract, which refers to the config.
  absl::Status status;
};

// Calls GetContract. Fails if the config's ports or options are malformed.
absl::StatusOr<ContractTrial> TryContract(const CalculatorType& calculator,
                                          const NodeConfig& config);

absl::StatusOr<Draft> TrySubgraph(const SubgraphBody& body, const NodeConfig& config,
                                  const ServiceObjects& services);

using OptionTypes = std::vector<const google::protobuf::Descriptor*>;

// Those that were looked up during trials of `name`. Failing that, as when a calculator reads its
// options only in Open, the message named after it: FooCalculatorOptions, or else FooOptions.
OptionTypes OptionTypesOf(const std::string& name, const LookupLog& log);

// The field for the spelling `options { [FIELD] { ... } }`. Null if the type has none.
const google::protobuf::FieldDescriptor* ExtensionOf(const google::protobuf::Descriptor& type);

const google::protobuf::Message& DefaultsOf(const google::protobuf::Descriptor& type);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_OPTIONS_TRIAL_H_
