#include "weft/tools/run/command_graph.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "weft/gpu/gpu_service.h"
#include "weft/tools/run/side_packets.h"

namespace weft::internal {

absl::StatusOr<RunServices> RunServices::Create(const RunOptions& options) {
  // A task uses a GPU only on request, as it does in C++, C, Java and Python.
  const bool wants_none = IsTaskFile(options.graph) && !options.gpu_device;
  const GpuApi api = options.gpu_api.value_or(wants_none ? GpuApi::kNone : GpuApi::kAuto);
  WEFT_ASSIGN_OR_RETURN(auto gpu, Gpu::Create({.api = api, .device = options.gpu_device}));
  return RunServices{std::move(gpu), std::make_shared<ModelList>()};
}

absl::StatusOr<std::unique_ptr<CommandGraph>> CommandGraph::Load(const RunOptions& options,
                                                                 const Environment& environment,
                                                                 bool has_stills) {
  std::unique_ptr<CommandGraph> self(new CommandGraph);
  CalculatorGraph& graph = self->graph_;
  WEFT_RETURN_IF_ERROR(
      InitializeGraph(graph, options.graph, TaskUseOf(options, has_stills), environment,
                      [&](auto& config) { DropUnwrittenOutputs(options, config); }));
  WEFT_RETURN_IF_ERROR(self->TakeSidePackets(options));
  const std::vector<std::string> declared = graph.OutputStreamNames();
  WEFT_ASSIGN_OR_RETURN(self->files_, AssignFiles(options, graph.InputStreamNames(), declared));
  size_t writer = 0;
  for (const StreamFile& output : self->files_.outputs) {
    WEFT_RETURN_IF_ERROR(self->Observe(output.stream, writer++));
  }
  if (options.show) {
    if (declared.empty()) return InvalidArgument() << "--show needs a graph with an output";
    WEFT_RETURN_IF_ERROR(self->Observe(declared[0], writer));
  }
  return self;
}

absl::Status CommandGraph::TakeSidePackets(const RunOptions& options) {
  if (!IsTaskFile(options.graph)) {  // A task has taken its --side flags as options.
    WEFT_ASSIGN_OR_RETURN(side_packets_, ParseSidePackets(options.sides, graph_));
    for (const std::string& flag : options.sides) {
      const size_t equals = flag.find('=');
      if (side_packets_[flag.substr(0, equals)].Has<Image>())
        side_files_.push_back(flag.substr(equals + 1));
    }
  }
  absl::Status status = graph_.CheckSidePackets(side_packets_);
  if (status.ok()) return status;
  return {status.code(),
          absl::StrCat(status.message(), "\nGive a side packet with --side NAME=VALUE.")};
}

// Writing inside the callback holds the graph back to the pace of the encoder.
absl::Status CommandGraph::Observe(const std::string& stream, size_t writer) {
  return graph_.ObserveOutputStream(stream, [this, writer](const Packet& packet) {
    return writers_.empty() ? absl::OkStatus() : writers_[writer]->Write(packet);
  });
}

TypeId CommandGraph::OnlyTypeOf(const std::string& stream) const {
  const absl::StatusOr<const PacketType*> type = graph_.StreamType(stream);
  return type.ok() && (*type)->types().size() == 1 ? (*type)->types()[0] : TypeId();
}

absl::Status CommandGraph::Start(const RunServices& services, std::shared_ptr<RunFiles> files,
                                 std::vector<PacketWriter*> writers, const GraphOptions& options) {
  WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(kGpuService, services.gpu));
  WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(kModelListService, services.models));
  WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(
      kRunFilesService, std::make_shared<RunFilesService>(std::move(files))));
  writers_ = std::move(writers);
  graph_.SetOptions(options);
  return graph_.StartRun(side_packets_);
}

}  // namespace weft::internal
