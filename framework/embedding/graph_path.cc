#include "weft/framework/graph_path.h"

#include "weft/framework/config/graph_files.h"

namespace weft {

absl::Status SetGraphPath(CalculatorGraph& graph, const std::vector<std::string>& paths) {
  using internal::GraphFiles;
  WEFT_ASSIGN_OR_RETURN(GraphFiles files, GraphFiles::Search(paths));
  return graph.SetServiceObject(internal::kGraphFilesService,
                                std::make_shared<GraphFiles>(std::move(files)));
}

}  // namespace weft
