#include "weft/tools/run.h"

#include <chrono>
#include <iostream>
#include <memory>

#include "absl/strings/str_format.h"
#include "weft/framework/calculator_graph.h"
#include "weft/gpu/gpu_service.h"
#include "weft/media/file.h"
#include "weft/media/files.h"
#include "weft/tools/bindings.h"
#include "weft/tools/feeder.h"
#include "weft/tools/progress.h"
#include "weft/tools/report.h"
#include "weft/tools/side_packets.h"
#include "weft/tools/watcher.h"

namespace weft::internal {
namespace {

class Run {
 public:
  explicit Run(const RunOptions& options) : options_(options) {}

  absl::Status Execute() {
    WEFT_ASSIGN_OR_RETURN(GraphSource source, LoadGraphFile(options_.graph));
    WEFT_RETURN_IF_ERROR(graph_.Initialize(std::move(source)));
    WEFT_ASSIGN_OR_RETURN(const PacketMap sides, ParseSidePackets(options_.sides, graph_));
    WEFT_ASSIGN_OR_RETURN(const Bindings files,
                          Bind(options_, graph_.InputStreamNames(), graph_.OutputStreamNames()));
    WEFT_RETURN_IF_ERROR(OpenInputs(files.inputs));
    WEFT_RETURN_IF_ERROR(OpenOutputs(files.outputs));
    WEFT_RETURN_IF_ERROR(Start(sides));
    WEFT_RETURN_IF_ERROR(Feed());
    WEFT_RETURN_IF_ERROR(Wait());
    WEFT_RETURN_IF_ERROR(FinishOutputs());
    watcher_.Stop();  // No signal may come between one rename and the next.
    WEFT_RETURN_IF_ERROR(staging_.Commit());
    PrintSummary();
    return absl::OkStatus();
  }

 private:
  absl::Status OpenInputs(std::span<const Binding> inputs) {
    for (const Binding& input : inputs) {
      WEFT_ASSIGN_OR_RETURN(std::unique_ptr<PacketReader> reader, OpenReader(input.path));
      for (const std::string& warning : reader->info().warnings) {
        std::cerr << "weft: warning: " << input.path << ": " << warning << '\n';
      }
      WEFT_RETURN_IF_ERROR(feeder_.Add(input.stream, std::move(reader)));
    }
    progress_.Expect(feeder_.expected_packets());
    return absl::OkStatus();
  }

  absl::Status OpenOutputs(std::span<const Binding> outputs) {
    for (const Binding& output : outputs) {
      WEFT_ASSIGN_OR_RETURN(writers_.emplace_back(),
                            OpenWriter(output.path, staging_, feeder_.pictures()));
      // Writing inside the callback holds the graph back to the pace of the encoder.
      WEFT_RETURN_IF_ERROR(graph_.ObserveOutputStream(
          output.stream,
          [&writer = *writers_.back()](const Packet& packet) { return writer.Write(packet); }));
    }
    if (options_.stats_file.empty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(staged_stats_, staging_.Stage(options_.stats_file),
                          _ << options_.stats_file);
    return absl::OkStatus();
  }

  absl::Status Start(const PacketMap& sides) {
    WEFT_ASSIGN_OR_RETURN(gpu_, Gpu::Create(options_.gpu));
    WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(kGpuService, gpu_));
    graph_.SetOptions({.threads = options_.threads, .lossless = feeder_.pictures() != nullptr});
    return graph_.StartRun(sides);
  }

  absl::Status Feed() {
    while (!watcher_.interrupted()) {
      WEFT_ASSIGN_OR_RETURN(const bool sent, feeder_.Step());
      if (!sent) break;
      progress_.Count();
    }
    return absl::OkStatus();
  }

  // Wakes now and then, since source nodes may go on until Ctrl-C.
  absl::Status Wait() {
    while (!watcher_.interrupted() && !graph_.HasError()) {
      absl::Status status = graph_.WaitUntilDone(std::chrono::milliseconds(200));
      if (!absl::IsDeadlineExceeded(status)) return status;
    }
    cut_short_ = true;
    graph_.CloseAllPacketSources().IgnoreError();  // The wait gives any error of the run.
    return graph_.WaitUntilDone();
  }

  absl::Status FinishOutputs() {
    for (const auto& writer : writers_) WEFT_RETURN_IF_ERROR(writer->Finish());
    if (!staged_stats_.empty()) WEFT_RETURN_IF_ERROR(WriteStats()) << options_.stats_file;
    return absl::OkStatus();
  }

  absl::Status WriteStats() {
    WEFT_ASSIGN_OR_RETURN(File file, File::Create(staged_stats_));
    WEFT_RETURN_IF_ERROR(file.Write(StatsToJson(gpu_->Stats())));
    return file.Close();
  }

  void PrintSummary() {
    progress_.Erase();
    PrintDevicesInUse(*gpu_, std::cout);
    std::cout << absl::StrFormat("Time:   %.2f s%s\n", progress_.seconds(),
                                 cut_short_ ? ", stopped by Ctrl-C" : "");
    for (const auto& writer : writers_) {
      std::cout << "Output: " << writer->name();
      if (writer->packets() != 1) std::cout << " (" << writer->packets() << " packets)";
      std::cout << '\n';
    }
  }

  const RunOptions& options_;
  Progress progress_;
  Staging staging_;
  Watcher watcher_{[this] { progress_.Draw(watcher_.interrupted()); },
                   [this] {
                     progress_.Erase();
                     staging_.Discard();
                   }};
  Feeder feeder_{graph_};
  std::vector<std::unique_ptr<PacketWriter>> writers_;
  std::string staged_stats_;
  std::shared_ptr<Gpu> gpu_;
  bool cut_short_ = false;
  CalculatorGraph graph_;  // Last, so that its threads stop before the writers go.
};

}  // namespace

absl::Status RunCommand(const RunOptions& options) { return Run(options).Execute(); }

}  // namespace weft::internal
