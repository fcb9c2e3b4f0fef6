// The graph that the flags of `weft run` describe. It is loaded once, and may be run many times.

#ifndef WEFT_TOOLS_RUN_COMMAND_GRAPH_H_
#define WEFT_TOOLS_RUN_COMMAND_GRAPH_H_

#include <memory>
#include <string>
#include <vector>

#include "weft/calculators/inference/model_list.h"
#include "weft/framework/calculator_graph.h"
#include "weft/media/run_files.h"
#include "weft/tools/run/stream_files.h"

namespace weft::internal {

// What all the runs of one command share.
struct RunServices {
  static absl::StatusOr<RunServices> Create(const RunOptions& options);

  std::shared_ptr<Gpu> gpu;
  std::shared_ptr<ModelList> models;
};

class CommandGraph {
 public:
  // `has_stills` is for a task: see HoldsStills.
  static absl::StatusOr<std::unique_ptr<CommandGraph>> Load(const RunOptions& options,
                                                            const Environment& environment,
                                                            bool has_stills);

  CalculatorGraph& graph() { return graph_; }
  const StreamFiles& files() const { return files_; }
  // The pictures that --side has named.
  const std::vector<std::string>& side_files() const { return side_files_; }
  // An empty TypeId unless the stream can have only one type.
  TypeId OnlyTypeOf(const std::string& stream) const;

  // `writers` take the packets of files().outputs, and with --show one more takes the first output.
  // They must outlive the run. Without any, the packets are discarded.
  absl::Status Start(const RunServices& services, std::shared_ptr<RunFiles> files,
                     std::vector<PacketWriter*> writers, const GraphOptions& options);

 private:
  CommandGraph() = default;

  absl::Status TakeSidePackets(const RunOptions& options);
  absl::Status Observe(const std::string& stream, size_t writer);

  StreamFiles files_;
  PacketMap side_packets_;
  std::vector<std::string> side_files_;
  std::vector<PacketWriter*> writers_;
  CalculatorGraph graph_;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_COMMAND_GRAPH_H_
