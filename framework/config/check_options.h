// Options that would do nothing, or that no calculator could use.

#ifndef WEFT_FRAMEWORK_CONFIG_CHECK_OPTIONS_H_
#define WEFT_FRAMEWORK_CONFIG_CHECK_OPTIONS_H_

#include <string>

#include "weft/framework/calculator.h"
#include "weft/framework/graph_source.h"
#include "weft/framework/lookup_log.h"

namespace weft::internal {

// Fails if a node of a built-in calculator has another calculator's options, or a setting of NaN.
// `log` has heard its GetContract. A built-in calculator is a class in `weft::internal`, and
// reads no options but those that it looks up there and the message named after it. Any other
// calculator passes, since it may read anything in Open.
absl::Status CheckCalculatorOptions(const CalculatorType& calculator, const std::string& name,
                                    const NodeOptions& options, const LookupLog& log);

// Fails if a subgraph's node has options that nothing reads. `log` has heard `body` being made.
absl::Status CheckSubgraphOptions(const GraphSource& body, const std::string& name,
                                  const NodeOptions& options, const LookupLog& log);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_CHECK_OPTIONS_H_
