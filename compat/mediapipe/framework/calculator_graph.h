// Running graphs.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_GRAPH_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_GRAPH_H_

#include <string>
#include <utility>
#include <vector>

#include "mediapipe/framework/calculator_base.h"
#include "weft/framework/calculator_graph.h"

namespace mediapipe {

using ::weft::Executor;
using ::weft::OutputStreamPoller;
using StatusOrPoller = absl::StatusOr<OutputStreamPoller>;

// Weft's, with MediaPipe's forms of Initialize.
class CalculatorGraph : public weft::CalculatorGraph {
 public:
  // Stands where MediaPipe takes graph templates, which are not supported. Write `{}`.
  struct NoTemplates {};

  using weft::CalculatorGraph::CalculatorGraph;

  // Hides Weft's form with subgraphs, beside which `Initialize(config, {})` would be ambiguous.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  absl::Status Initialize(weft::GraphSource source, const weft::PacketMap& side_packets = {}) {
    return weft::CalculatorGraph::Initialize(std::move(source), side_packets);
  }

  // Runs the config whose `type` is `graph_type`. The others are its subgraphs.
  absl::Status Initialize(const std::vector<CalculatorGraphConfig>& configs, NoTemplates /*none*/,
                          const weft::PacketMap& side_packets = {},
                          const std::string& graph_type = "") {
    std::vector<weft::GraphSource> subgraphs;
    const CalculatorGraphConfig* main = nullptr;
    for (const CalculatorGraphConfig& config : configs) {
      if (config.type() == graph_type) {
        main = &config;
      } else if (!config.type().empty()) {
        subgraphs.emplace_back(config);
      }
    }
    if (main == nullptr) return weft::NotFound() << "no config has type \"" << graph_type << "\"";
    return weft::CalculatorGraph::Initialize(*main, subgraphs, side_packets);
  }
};

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_GRAPH_H_
