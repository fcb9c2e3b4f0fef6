#include "weft/tools/loading/lone_node.h"

#include <array>
#include <memory>
#include <utility>

namespace weft::internal {

absl::StatusOr<ValidatedNode> ContractOf(const CalculatorType& calculator, const NodeConfig& config,
                                         absl::Status* refusal) {
  std::array<std::shared_ptr<const TagMap>, 4> maps;
  for (const PortList list : kPortLists) {
    WEFT_ASSIGN_OR_RETURN(TagMap map, CreateTagMap(PortEntries(config, list)));
    maps[list] = std::make_shared<const TagMap>(std::move(map));
  }
  WEFT_ASSIGN_OR_RETURN(NodeOptions options, NodeOptions::Unpack(config));
  ValidatedNode node;
  node.contract = std::make_unique<CalculatorContract>(
      config, config.calculator(), NodePorts{maps[0], maps[1], maps[2], maps[3]},
      std::move(options));
  absl::Status status;
  try {
    status = calculator.get_contract(node.contract.get());
  } catch (...) {
    status = CurrentExceptionStatus();
  }
  if (refusal != nullptr) *refusal = std::move(status);
  return node;
}

absl::StatusOr<PartialGraph> GraphOf(const SubgraphBody& body, const NodeConfig& config,
                                     const ServiceObjects& services) {
  WEFT_ASSIGN_OR_RETURN(const NodeOptions options, NodeOptions::Unpack(config));
  SubgraphContext context(config, options, services);
  return body(&context);
}

}  // namespace weft::internal
