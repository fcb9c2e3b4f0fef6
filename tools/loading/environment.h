// What a graph may use beyond the built-in calculators: plug-ins, graph files and resources.
//
//   WEFT_ASSIGN_OR_RETURN(const Environment environment, Environment::Create(flags));
//   CalculatorGraph graph;
//   WEFT_ASSIGN_OR_RETURN(GraphSource source, LoadGraphFile("edges.pbtxt"));
//   WEFT_RETURN_IF_ERROR(environment.Initialize(graph, std::move(source)));

#ifndef WEFT_TOOLS_LOADING_ENVIRONMENT_H_
#define WEFT_TOOLS_LOADING_ENVIRONMENT_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "weft/framework/calculator_graph.h"
#include "weft/framework/resources.h"

namespace weft::internal {

class GraphFiles;

class Environment {
 public:
  struct Flags {
    std::vector<std::string> graph_paths;  // --graph-path
    std::string resource_root;             // --resource-root
    std::vector<std::string> plugins;      // --plugin
    std::string package_root;              // Has the resources that were installed with Weft.
  };

  // Loads the plug-ins, which stay for the life of the process. Parse graphs only after that,
  // since they may hold a plug-in's options.
  static absl::StatusOr<Environment> Create(const Flags& flags);

  // Gives `graph` the subgraphs and resources, and initializes it.
  absl::Status Initialize(CalculatorGraph& graph, GraphSource source,
                          const PacketMap& side_packets = {}) const;

  const std::shared_ptr<Resources>& resources() const { return resources_; }
  void SetResources(std::shared_ptr<Resources> resources) { resources_ = std::move(resources); }

  // For looking into a graph without a CalculatorGraph.
  ServiceObjects services() const;
  const GraphFiles& graph_files() const { return *graph_files_; }

 private:
  Environment() = default;

  std::shared_ptr<GraphFiles> graph_files_;
  std::shared_ptr<Resources> resources_;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_LOADING_ENVIRONMENT_H_
