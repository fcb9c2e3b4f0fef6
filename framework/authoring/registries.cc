#include "weft/framework/authoring/registries.h"

namespace weft::internal {

Registry<RegisteredCalculator>& Calculators() {
  static auto* const registry = new Registry<RegisteredCalculator>("calculator");
  return *registry;
}

Registry<RegisteredSubgraph>& Subgraphs() {
  static auto* const registry = new Registry<RegisteredSubgraph>("subgraph");
  return *registry;
}

Registry<InputStreamHandlerFactory>& InputStreamHandlers() {
  static auto* const registry = new Registry<InputStreamHandlerFactory>("input stream handler");
  return *registry;
}

bool AddCalculatorType(std::string_view name, CalculatorType type, Declarer declarer) {
  return Calculators().Add(name, {type, declarer});
}

bool RegisterSubgraph(std::string_view name, SubgraphFactory factory, Declarer declarer) {
  return Subgraphs().Add(name, {std::move(factory), declarer});
}

bool RegisterInputStreamHandler(std::string_view name, InputStreamHandlerFactory factory) {
  return InputStreamHandlers().Add(name, factory);
}

}  // namespace weft::internal

namespace weft {

bool RegisterSubgraph(std::string_view name, std::string text, std::string file) {
  auto parse = [text, file = std::move(file)](SubgraphContext*) { return ParseGraph(text, file); };
  return internal::Subgraphs().Add(name, {.factory = std::move(parse), .text = std::move(text)});
}

}  // namespace weft
