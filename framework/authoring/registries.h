// The process's registries, for the code that looks names up.

#ifndef WEFT_FRAMEWORK_AUTHORING_REGISTRIES_H_
#define WEFT_FRAMEWORK_AUTHORING_REGISTRIES_H_

#include <string>

#include "weft/framework/calculator.h"
#include "weft/framework/declaration.h"
#include "weft/framework/input_stream_handler.h"
#include "weft/framework/subgraph.h"
#include "weft/framework/support/registry.h"

namespace weft::internal {

struct RegisteredCalculator : CalculatorType {
  Declarer declarer;
};

struct RegisteredSubgraph {
  SubgraphFactory factory;
  Declarer declarer;
  std::string text;  // If it is a graph in text format.
};

Registry<RegisteredCalculator>& Calculators();
Registry<RegisteredSubgraph>& Subgraphs();
Registry<InputStreamHandlerFactory>& InputStreamHandlers();

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_AUTHORING_REGISTRIES_H_
