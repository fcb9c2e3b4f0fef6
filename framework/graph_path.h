// Using graph files as subgraphs, without registering them.

#ifndef WEFT_FRAMEWORK_GRAPH_PATH_H_
#define WEFT_FRAMEWORK_GRAPH_PATH_H_

#include <string>
#include <vector>

#include "weft/framework/calculator_graph.h"

namespace weft {

// Offers `graph`, before its Initialize, each of `paths` that is a file, and the .pbtxt and
// .binarypb files under each that is a folder, hidden ones and the graph's own aside.
//
// A file serves under its `type` or, without one, its name in CamelCase: face_mesh.pbtxt as
// FaceMesh. Only those in use need be valid. A `type` beats a registered name, which beats a file's
// name; then the earlier path wins, and then the file named after the type. Then a file with "gpu"
// in its name loses or, if the graph's own name has that word, one with "cpu". Initialize fails if
// a name in use is still a tie.
absl::Status SetGraphPath(CalculatorGraph& graph, const std::vector<std::string>& paths);

}  // namespace weft

#endif  // WEFT_FRAMEWORK_GRAPH_PATH_H_
