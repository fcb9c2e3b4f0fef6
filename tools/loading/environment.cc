#include "weft/tools/loading/environment.h"

#include <filesystem>

#include "weft/framework/authoring/file_resources.h"
#include "weft/framework/config/graph_files.h"
#include "weft/framework/plugin.h"
#include "weft/framework/support/cache_folder.h"

namespace weft::internal {

absl::StatusOr<Environment> Environment::Create(const Flags& flags) {
  for (const std::string& plugin : flags.plugins) WEFT_RETURN_IF_ERROR(LoadPlugin(plugin));
  if (std::error_code error;
      !flags.resource_root.empty() && !std::filesystem::is_directory(flags.resource_root, error)) {
    return NotFound() << "the resource root " << flags.resource_root << " is not a folder";
  }
  WEFT_ASSIGN_OR_RETURN(GraphFiles files, GraphFiles::Search(flags.graph_paths));
  Environment environment;
  environment.graph_files_ = std::make_shared<GraphFiles>(std::move(files));
  environment.resources_ =
      CreateFileResources({flags.resource_root, flags.package_root, CacheFolder("models")});
  return environment;
}

absl::Status Environment::Initialize(CalculatorGraph& graph, GraphSource source,
                                     const PacketMap& side_packets) const {
  WEFT_RETURN_IF_ERROR(graph.SetServiceObject(kGraphFilesService, graph_files_));
  WEFT_RETURN_IF_ERROR(graph.SetServiceObject(kResourcesService, resources_));
  return graph.Initialize(std::move(source), side_packets);
}

ServiceObjects Environment::services() const {
  return {{kGraphFilesService.key, graph_files_}, {kResourcesService.key, resources_}};
}

}  // namespace weft::internal
