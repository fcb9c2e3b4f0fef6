// Graph configs together with where they were written, so that errors can give file and line.

#ifndef WEFT_FRAMEWORK_GRAPH_SOURCE_H_
#define WEFT_FRAMEWORK_GRAPH_SOURCE_H_

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "mediapipe/framework/calculator.pb.h"
#include "weft/framework/node_options.h"
#include "weft/framework/status.h"

namespace weft {
namespace internal {

// A node's four lists of ports, as indexes.
enum PortList { kInputs, kOutputs, kSideInputs, kSideOutputs };
inline constexpr PortList kPortLists[] = {kInputs, kOutputs, kSideInputs, kSideOutputs};

// Lines count from 1, and 0 or a missing entry means unknown.
struct NodeLines {
  int node = 0;
  int calculator = 0;
  std::array<std::vector<int>, 4> ports;
};
struct GraphLines {
  std::vector<NodeLines> nodes;
  std::vector<int> inputs;
  std::vector<int> executors;
};

// Fails, by name, if the graph has packet generators, packet factories or status handlers.
absl::Status RefuseLegacyFields(const CalculatorGraphConfig& config);

}  // namespace internal

struct GraphSource {
  GraphSource() = default;
  GraphSource(CalculatorGraphConfig config) : config(std::move(config)) {}

  CalculatorGraphConfig config;
  std::string file;
  internal::GraphLines lines;
};

// Parses protobuf's text format. `file` is the name that errors give.
absl::StatusOr<GraphSource> ParseGraph(std::string_view text, std::string file = "<text>");

// Reads a binary graph if the extension is .binarypb, and otherwise a text one.
absl::StatusOr<GraphSource> LoadGraphFile(const std::string& path);

}  // namespace weft

#endif  // WEFT_FRAMEWORK_GRAPH_SOURCE_H_
