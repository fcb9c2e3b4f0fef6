#include "weft/tools/run.h"

#include <cerrno>
#include <chrono>
#include <fstream>
#include <iostream>
#include <memory>

#include "absl/strings/str_format.h"
#include "weft/framework/calculator_graph.h"
#include "weft/gpu/gpu_service.h"
#include "weft/media/file.h"
#include "weft/media/files.h"
#include "weft/tools/bindings.h"
#include "weft/tools/devices.h"
#include "weft/tools/feeder.h"
#include "weft/tools/progress.h"
#include "weft/tools/side_packets.h"
#include "weft/tools/stall_alarm.h"
#include "weft/tools/stats.h"
#include "weft/tools/watcher.h"

namespace weft::internal {
namespace {

// About 60 MB in memory and 150 MB in the file. A longer run keeps its latest calls.
constexpr size_t kMostTraceEvents = 1'000'000;

// A file about the run, which is written once that is over.
struct Report {
  std::string name;
  std::string staged_path;
  std::function<void(std::ostream&)> write;
};

class Run {
 public:
  explicit Run(const RunOptions& options) : options_(options) {}
  ~Run() { stall_alarm_.Watch(nullptr); }

  absl::Status Execute() {
    WEFT_ASSIGN_OR_RETURN(GraphSource source, LoadGraphFile(options_.graph));
    WEFT_RETURN_IF_ERROR(graph_.Initialize(std::move(source)));
    WEFT_ASSIGN_OR_RETURN(const PacketMap sides, ParseSidePackets(options_.sides, graph_));
    WEFT_RETURN_IF_ERROR(graph_.CheckSidePackets(sides));
    WEFT_ASSIGN_OR_RETURN(const Bindings files,
                          Bind(options_, graph_.InputStreamNames(), graph_.OutputStreamNames()));
    WEFT_RETURN_IF_ERROR(OpenInputs(files.inputs));
    WEFT_RETURN_IF_ERROR(OpenOutputs(files.outputs));
    WEFT_RETURN_IF_ERROR(OpenReports());
    WEFT_RETURN_IF_ERROR(Start(sides));
    WEFT_RETURN_IF_ERROR(Feed());
    WEFT_RETURN_IF_ERROR(Wait());
    stall_alarm_.Watch(nullptr);
    WEFT_RETURN_IF_ERROR(FinishFiles());
    watcher_.Stop();  // No signal may come between one rename and the next.
    WEFT_RETURN_IF_ERROR(staging_.Commit());
    PrintSummary();
    return absl::OkStatus();
  }

 private:
  static void Warn(const std::string& warning) { std::cerr << "weft: warning: " + warning + "\n"; }

  absl::Status OpenInputs(std::span<const Binding> inputs) {
    for (const Binding& input : inputs) {
      WEFT_ASSIGN_OR_RETURN(std::unique_ptr<PacketReader> reader, OpenReader(input.path));
      for (const std::string& warning : reader->info().warnings) {
        Warn(input.path + ": " + warning);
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
    return absl::OkStatus();
  }

  absl::Status OpenReports() {
    WEFT_RETURN_IF_ERROR(OpenReport(options_.stats_file, [this](std::ostream& out) {
      WriteStatsAsJson(graph_.Profile(), gpu_->Stats(), out);
    }));
    return OpenReport(options_.trace_file,
                      [this](std::ostream& out) { WriteTrace(graph_.Profile(), out); });
  }

  absl::Status OpenReport(const std::string& name, std::function<void(std::ostream&)> write) {
    if (name.empty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(std::string path, staging_.Stage(name), _ << name);
    reports_.push_back({name, std::move(path), std::move(write)});
    return absl::OkStatus();
  }

  absl::Status Start(const PacketMap& sides) {
    WEFT_ASSIGN_OR_RETURN(gpu_, Gpu::Create(options_.gpu));
    WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(kGpuService, gpu_));
    graph_.SetOptions({.threads = options_.threads,
                       .lossless = feeder_.pictures() != nullptr,
                       .profile = options_.stats || !reports_.empty(),
                       .trace_events = options_.trace_file.empty() ? 0 : kMostTraceEvents});
    stall_alarm_.Watch(&graph_);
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

  absl::Status FinishFiles() {
    for (const auto& writer : writers_) WEFT_RETURN_IF_ERROR(writer->Finish());
    for (const Report& report : reports_) {
      std::ofstream out(report.staged_path);
      report.write(out);
      out.close();
      if (!out) return StatusBuilder(SystemError(errno)) << report.name;
    }
    return absl::OkStatus();
  }

  // On the watcher's thread.
  void Tick() {
    if (const std::optional<std::string> stall = stall_alarm_.Check()) {
      progress_.Erase();
      Warn(*stall);
    }
    progress_.Draw(watcher_.interrupted());
  }

  void PrintSummary() {
    progress_.Erase();
    if (graph_.IsStalled()) Warn("the run ended with packets still waiting\n" + graph_.Diagnose());
    PrintDevicesInUse(*gpu_, std::cout);
    std::cout << absl::StrFormat("Time:   %.2f s%s\n", progress_.seconds(),
                                 cut_short_ ? ", stopped by Ctrl-C" : "");
    for (const auto& writer : writers_) {
      std::cout << "Output: " << writer->name();
      if (writer->packets() != 1) std::cout << " (" << writer->packets() << " packets)";
      std::cout << '\n';
    }
    if (options_.stats) PrintStats(graph_.Profile(), gpu_->Stats(), std::cout);
  }

  const RunOptions& options_;
  Progress progress_;
  Staging staging_;
  StallAlarm stall_alarm_;
  Watcher watcher_{[this] { Tick(); },
                   [this] {
                     progress_.Erase();
                     staging_.Discard();
                   }};
  Feeder feeder_{graph_};
  std::vector<std::unique_ptr<PacketWriter>> writers_;
  std::vector<Report> reports_;
  std::shared_ptr<Gpu> gpu_;
  bool cut_short_ = false;
  CalculatorGraph graph_;  // Last, so that its threads stop before the writers go.
};

}  // namespace

absl::Status RunCommand(const RunOptions& options) { return Run(options).Execute(); }

}  // namespace weft::internal
