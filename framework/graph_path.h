// Using graph files as subgraphs, without registering them.

#ifndef WEFT_FRAMEWORK_GRAPH_PATH_H_
#define WEFT_FRAMEWORK_GRAPH_PATH_H_

#include <string>
#include <vector>

#include "weft/framework/calculator_graph.h"

namespace weft {

// Makes graph files available to `graph` as subgraphs. Call it before Initialize. A path is a file,
// or a folder that is searched recursively for .pbtxt and .binarypb files. Hidden files in a folder
// are skipped, and so is the graph's own file. Only the files that the graph uses need be valid.
//
// A file's name as a subgraph is its `type`. Without one, it is the file name in CamelCase, such as
// FaceMesh for face_mesh.pbtxt. If several things have one name, these rules apply in order:
//
//   1. A file's `type` wins over a registered subgraph, which wins over a file name.
//   2. The earlier of `paths` wins.
//   3. A file that is named after its type wins.
//   4. A file with the word "gpu" in its name loses. If the graph's own file name has that word, a
//      file with the word "cpu" loses instead.
//
// Initialize fails if the graph uses a name for which two files still tie.
absl::Status SetGraphPath(CalculatorGraph& graph, const std::vector<std::string>& paths);

}  // namespace weft

#endif  // WEFT_FRAMEWORK_GRAPH_PATH_H_
