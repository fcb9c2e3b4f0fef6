// The steps of Validate, in order. Each fills in its part of the graph and notes what is wrong,
// leaving enough for the next step to go on.

#ifndef WEFT_FRAMEWORK_CONFIG_VALIDATION_STEPS_H_
#define WEFT_FRAMEWORK_CONFIG_VALIDATION_STEPS_H_

#include "weft/framework/config/faults.h"
#include "weft/framework/config/validate.h"

namespace weft::internal {

// `nodes`, in the config's order: each node's calculator, contract, handler and back edges. A node
// whose contract is unknown is left without a `calculator`.
void ResolveNodes(ValidatedGraph& graph, Faults& faults);

// `executors`, and each node's index into them.
void ResolveExecutors(ValidatedGraph& graph, const SuppliedExecutors& supplied, Faults& faults);

// `streams`, `side_packets` and each node's `channels`. Then sorts the nodes.
void ConnectNodes(ValidatedGraph& graph, Faults& faults);

// Each channel's `type` and `wanted`.
void ResolveTypes(ValidatedGraph& graph, Faults& faults);

// Fills in nothing. No node may pair a stream of a loop's body with one from outside the loop.
void CheckLoops(const ValidatedGraph& graph, Faults& faults);

// `; did you mean "TAG"?` for a tag that the node's calculator does not take, or nothing. Requires
// that its contract has been run.
std::string TagHint(const ValidatedNode& node, PortList list, const std::string& tag);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_VALIDATION_STEPS_H_
