// The process's registries, for the code that looks names up.

#ifndef WEFT_FRAMEWORK_REGISTRIES_H_
#define WEFT_FRAMEWORK_REGISTRIES_H_

#include "weft/framework/calculator.h"
#include "weft/framework/input_stream_handler.h"
#include "weft/framework/registry.h"
#include "weft/framework/subgraph.h"

namespace weft::internal {

Registry<CalculatorType>& Calculators();
Registry<SubgraphFactory>& Subgraphs();
Registry<InputStreamHandlerFactory>& InputStreamHandlers();

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_REGISTRIES_H_
