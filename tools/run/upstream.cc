#include "weft/tools/run/upstream.h"

#include <map>
#include <set>
#include <string_view>

#include "mediapipe/framework/calculator.pb.h"
#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/config/short_names.h"

namespace weft::internal {

std::vector<std::string> StreamsUpstreamOf(const std::string& stream,
                                           const CalculatorGraphConfig& graph) {
  std::map<std::string_view, std::pair<const NodeConfig*, int>> producers;
  for (const NodeConfig& node : graph.node()) {
    for (int port = 0; port < node.output_stream_size(); ++port) {
      producers[NameOfPortEntry(node.output_stream(port))] = {&node, port};
    }
  }
  std::vector<std::string> names;
  for (const std::string& input : graph.input_stream()) names.emplace_back(NameOfPortEntry(input));
  for (const auto& [name, producer] : producers) names.emplace_back(name);
  const std::string start = FullName(stream, names).value_or(stream);
  std::vector<std::string> found;
  std::set<std::string_view> seen;
  for (std::vector<std::string_view> stack = {start}; !stack.empty();) {
    const std::string_view name = stack.back();
    stack.pop_back();
    if (!seen.insert(name).second) continue;
    found.emplace_back(name);
    const auto producer = producers.find(name);
    if (producer == producers.end()) continue;
    const auto& [node, port] = producer->second;
    const auto& inputs = node->input_stream();
    for (int input = inputs.size(); input-- > 0;) stack.push_back(NameOfPortEntry(inputs[input]));
    if (port < inputs.size()) stack.push_back(NameOfPortEntry(inputs[port]));
  }
  return found;
}

}  // namespace weft::internal
