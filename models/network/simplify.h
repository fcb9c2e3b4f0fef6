// Rewrites a network into one that gives the same results with less work.

#ifndef WEFT_MODELS_NETWORK_SIMPLIFY_H_
#define WEFT_MODELS_NETWORK_SIMPLIFY_H_

#include "weft/models/network/network.h"

namespace weft::internal::network {

// In the result:
// - Every value is an input or leads to an output, and no two compute the same.
// - Transposes stand as late as they can, so that most have cancelled.
// - Chains of Reshapes, and of Gathers along one axis, are one each. A channel shuffle is a Gather.
// - A Conv does the zero padding before it, and the constant scaling and shifting after it.
//
// The inputs and outputs keep their order and their extents. It fails only if the network's
// constant_budget runs out.
absl::StatusOr<Network> Simplify(const Network& network);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_NETWORK_SIMPLIFY_H_
