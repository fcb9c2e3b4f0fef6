// Graph files that may have mistakes in them, read as far as they can be.

#ifndef WEFT_FRAMEWORK_CONFIG_PARTIAL_GRAPH_H_
#define WEFT_FRAMEWORK_CONFIG_PARTIAL_GRAPH_H_

#include <set>
#include <string>
#include <vector>

#include "weft/framework/graph_source.h"

namespace weft::internal {

struct PartialGraph {
  GraphSource source;
  // One for each field that did not parse. In `source` it is mended or left out.
  std::vector<absl::Status> faults;
  // The indexes of the nodes with such a field.
  std::set<int> incomplete_nodes;
};

// As LoadGraphFile, but goes on past a faulty field where the brackets show its end.
absl::StatusOr<PartialGraph> LoadPartialGraph(const std::string& path);

// The graph's `type`, whatever else is wrong with the file. Empty if it has none.
std::string DeclaredType(const std::string& path);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_PARTIAL_GRAPH_H_
