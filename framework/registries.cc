#include "weft/framework/registries.h"

namespace weft::internal {

Registry<CalculatorType>& Calculators() {
  static auto* const registry = new Registry<CalculatorType>("calculator");
  return *registry;
}

Registry<SubgraphFactory>& Subgraphs() {
  static auto* const registry = new Registry<SubgraphFactory>("subgraph");
  return *registry;
}

Registry<InputStreamHandlerFactory>& InputStreamHandlers() {
  static auto* const registry = new Registry<InputStreamHandlerFactory>("input stream handler");
  return *registry;
}

bool AddCalculatorType(std::string_view name, CalculatorType type) {
  return Calculators().Add(name, type);
}

bool RegisterSubgraph(std::string_view name, SubgraphFactory factory) {
  return Subgraphs().Add(name, std::move(factory));
}

bool RegisterInputStreamHandler(std::string_view name, InputStreamHandlerFactory factory) {
  return InputStreamHandlers().Add(name, factory);
}

}  // namespace weft::internal
