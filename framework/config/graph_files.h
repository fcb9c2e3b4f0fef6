// The graph files on a search path, by the names under which they serve as subgraphs.

#ifndef WEFT_FRAMEWORK_CONFIG_GRAPH_FILES_H_
#define WEFT_FRAMEWORK_CONFIG_GRAPH_FILES_H_

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "weft/framework/graph_service.h"

namespace weft::internal {

// Immutable. weft/framework/graph_path.h gives the rules.
class GraphFiles {
 public:
  static absl::StatusOr<GraphFiles> Search(std::span<const std::string> paths);

  // The file that serves as `name` to the graph in the file `user`. Empty if there is none.
  absl::StatusOr<std::string> Find(const std::string& name, const std::string& user = "") const;
  std::vector<std::string> Names(const std::string& user = "") const;

 private:
  struct Offer {
    std::string file;
    bool by_file_name;
    int path_index;
  };

  void Add(const std::filesystem::path& file, int path_index);

  std::map<std::string, std::vector<Offer>> offers_;
};

inline constexpr GraphService<GraphFiles> kGraphFilesService{"weft.GraphFiles"};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_GRAPH_FILES_H_
