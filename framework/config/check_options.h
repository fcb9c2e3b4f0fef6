// Options that would do nothing, or that no calculator could use.

#ifndef WEFT_FRAMEWORK_CONFIG_CHECK_OPTIONS_H_
#define WEFT_FRAMEWORK_CONFIG_CHECK_OPTIONS_H_

#include <string>

#include "weft/framework/authoring/option_lookups.h"
#include "weft/framework/authoring/registries.h"
#include "weft/framework/graph_source.h"

namespace weft::internal {

// Fails if the node has options that its calculator does not declare, or a setting of NaN. A
// calculator without a complete declaration passes, since it may read anything in Open.
absl::Status CheckCalculatorOptions(const RegisteredCalculator& calculator, const std::string& name,
                                    const NodeOptions& options);

// Fails if a subgraph's node has options that nothing reads. `lookups` are from making `body`.
absl::Status CheckSubgraphOptions(const GraphSource& body, const std::string& name,
                                  const NodeOptions& options, const OptionLookups& lookups);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_CHECK_OPTIONS_H_
