#include "weft/tools/run/run.h"

#include <cerrno>
#include <chrono>
#include <fstream>
#include <iostream>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "weft/framework/calculator_graph.h"
#include "weft/gpu/gpu_service.h"
#include "weft/media/io/file.h"
#include "weft/media/io/pipes.h"
#include "weft/media/run_files.h"
#include "weft/tools/run/feeder.h"
#include "weft/tools/run/progress.h"
#include "weft/tools/run/side_packets.h"
#include "weft/tools/run/stall_alarm.h"
#include "weft/tools/run/stats.h"
#include "weft/tools/run/stream_files.h"
#include "weft/tools/run/upstream.h"
#include "weft/tools/terminal/console.h"
#include "weft/tools/terminal/devices.h"
#include "weft/tools/terminal/watcher.h"

namespace weft::internal {
namespace {

// About 60 MB in memory and 150 MB in the file. A longer run keeps its latest calls.
constexpr size_t kMostTraceEvents = 1'000'000;

absl::Status WriteFile(const std::string& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream out(path);
  write(out);
  out.close();
  return out ? absl::OkStatus() : SystemError(errno);
}

// A task uses a GPU only on request, as it does in C++, C, Java and Python.
GpuOptions GpuOptionsOf(const RunOptions& options, bool is_task) {
  const GpuApi usual = is_task && !options.gpu_device ? GpuApi::kNone : GpuApi::kAuto;
  return {.api = options.gpu_api.value_or(usual), .device = options.gpu_device};
}

class Run {
 public:
  explicit Run(const RunOptions& options) : options_(options) {}
  ~Run() { stall_alarm_.Watch(nullptr); }

  absl::StatusOr<int> Execute(const Environment::Flags& flags) {
    // Only now that the signals are blocked, since a plug-in may start threads as it loads.
    WEFT_ASSIGN_OR_RETURN(const Environment environment, Environment::Create(flags));
    WEFT_RETURN_IF_ERROR(
        InitializeGraph(graph_, options_.graph, TaskUseOf(options_), environment,
                        [this](auto& config) { DropUnwrittenOutputs(options_, config); }));
    const bool is_task = IsTaskFile(options_.graph);
    PacketMap sides;  // A task has taken its --side flags as options.
    if (!is_task) {
      WEFT_ASSIGN_OR_RETURN(sides, ParseSidePackets(options_.sides, graph_));
    }
    if (const absl::Status status = graph_.CheckSidePackets(sides); !status.ok()) {
      return absl::Status(
          status.code(),
          absl::StrCat(status.message(), "\nGive a side packet with --side NAME=VALUE."));
    }
    WEFT_ASSIGN_OR_RETURN(const StreamFiles files, AssignFiles(options_, graph_.InputStreamNames(),
                                                               graph_.OutputStreamNames()));
    WEFT_RETURN_IF_ERROR(files_->NoteInput("graph", options_.graph.file));
    WEFT_RETURN_IF_ERROR(OpenInputs(files));
    WEFT_RETURN_IF_ERROR(OpenOutputs(files.outputs));
    WEFT_RETURN_IF_ERROR(OpenReports());
    WEFT_RETURN_IF_ERROR(Start(sides, GpuOptionsOf(options_, is_task)));
    absl::Status status = Feed();
    if (status.ok()) status = Wait();
    stall_alarm_.Watch(nullptr);
    // These two are most wanted when something has gone wrong.
    status.Update(FinishTrace());
    if (!status.ok() && options_.stats) PrintStats(Stats(), Console());
    if (!status.ok()) return status;
    WEFT_RETURN_IF_ERROR(FinishOutputs());
    watcher_.Stop();  // No signal may come between one rename and the next.
    WEFT_RETURN_IF_ERROR(IsPartial() ? files_->CommitPartial() : files_->Commit());
    PrintSummary();
    return IsPartial() ? watcher_.exit_status() : 0;
  }

 private:
  bool IsPartial() const { return was_stopped_ && files_->is_cut_short(); }

  absl::Status OpenInputs(const StreamFiles& files) {
    const ReadOptions options = {
        .one_picture = std::ranges::any_of(files.outputs, TakesOnePacket, &StreamFile::path)};
    for (const StreamFile& input : files.inputs) {
      WEFT_ASSIGN_OR_RETURN(auto reader, files_->OpenInput(input.path, input.stream, options));
      WEFT_RETURN_IF_ERROR(feeder_.Add(input.stream, std::move(reader)));
    }
    progress_.Expect(feeder_.expected_packets());
    return absl::OkStatus();
  }

  absl::Status OpenOutputs(std::span<const StreamFile> outputs) {
    for (const StreamFile& output : outputs) {
      const VideoOptions video = {
          .source = [this, stream = output.stream] { return VideoBehind(stream); },
          .frames_per_second = feeder_.frames_per_second()};
      WEFT_ASSIGN_OR_RETURN(writers_.emplace_back(), files_->OpenOutput(output.path, video));
      // Writing inside the callback holds the graph back to the pace of the encoder.
      WEFT_RETURN_IF_ERROR(graph_.ObserveOutputStream(
          output.stream,
          [&writer = *writers_.back()](const Packet& packet) { return writer.Write(packet); }));
    }
    return absl::OkStatus();
  }

  // The video whose clock and sound go with the stream's frames, or null.
  std::shared_ptr<VideoSource> VideoBehind(const std::string& stream) const {
    const std::vector<RunFiles::Video> videos = files_->videos();
    for (const std::string& name : StreamsUpstreamOf(stream, graph_.Config())) {
      const auto video = std::ranges::find(videos, name, &RunFiles::Video::stream);
      if (video != videos.end()) return video->source;
    }
    return nullptr;
  }

  absl::Status OpenReports() {
    if (const std::string& name = options_.stats_file; !name.empty()) {
      WEFT_ASSIGN_OR_RETURN(staged_stats_, files_->Stage("stats file", name));
    }
    if (const std::string& name = options_.trace_file; !name.empty()) {
      WEFT_RETURN_IF_ERROR(files_->NoteOutput("trace", name));
      WEFT_ASSIGN_OR_RETURN(staged_trace_, pending_trace_.Stage(name), _ << name);
    }
    return absl::OkStatus();
  }

  absl::Status Start(const PacketMap& sides, const GpuOptions& gpu) {
    WEFT_ASSIGN_OR_RETURN(gpu_, Gpu::Create(gpu));
    WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(kGpuService, gpu_));
    WEFT_RETURN_IF_ERROR(
        graph_.SetServiceObject(kRunFilesService, std::make_shared<RunFilesService>(files_)));
    WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(kModelListService, models_));
    graph_.SetOptions({.threads = options_.threads,
                       .lossless = feeder_.has_frames(),
                       .profile = options_.stats || !staged_stats_.empty(),
                       .trace_events = options_.trace_file.empty() ? 0 : kMostTraceEvents});
    stall_alarm_.Watch(&graph_);
    return graph_.StartRun(sides);
  }

  absl::Status Feed() {
    while (!watcher_.interrupted()) {
      feeder_.SetDestination(gpu_->LikelyDestination());
      WEFT_ASSIGN_OR_RETURN(const bool sent, feeder_.Step());
      if (!sent) break;
      progress_.Count();
    }
    feeder_.NoteStops(*files_);
    return absl::OkStatus();
  }

  // Wakes now and then, since source nodes may go on until Ctrl-C.
  absl::Status Wait() {
    while (!watcher_.interrupted() && !graph_.HasError()) {
      absl::Status status = graph_.WaitUntilDone(std::chrono::milliseconds(200));
      if (!absl::IsDeadlineExceeded(status)) return status;
    }
    was_stopped_ = true;
    graph_.CloseAllPacketSources().IgnoreError();  // The wait gives any error of the run.
    return graph_.WaitUntilDone();
  }

  absl::Status FinishTrace() {
    if (staged_trace_.empty()) return absl::OkStatus();
    const auto write = [this](std::ostream& out) { WriteTrace(graph_.Profile(), out); };
    WEFT_RETURN_IF_ERROR(WriteFile(staged_trace_, write)) << options_.trace_file;
    return pending_trace_.Commit();
  }

  absl::Status FinishOutputs() {
    if (IsPartial()) std::erase_if(writers_, [](auto& writer) { return writer->packets() == 0; });
    for (const auto& writer : writers_) WEFT_RETURN_IF_ERROR(writer->Finish());
    if (staged_stats_.empty()) return absl::OkStatus();
    const auto write = [this](std::ostream& out) { WriteStatsAsJson(Stats(), out); };
    WEFT_RETURN_IF_ERROR(WriteFile(staged_stats_, write)) << options_.stats_file;
    return absl::OkStatus();
  }

  // Taken once, and the models' last, since timing their kernels adds to the GPU's counts.
  const RunStats& Stats() {
    if (!stats_) stats_ = {graph_.Profile(), gpu_->Stats(), models_->MakeReports()};
    return *stats_;
  }

  // On the watcher's thread.
  void Tick() {
    if (watcher_.interrupted()) StopWaitingForPipes();
    if (const std::optional<std::string> stall = stall_alarm_.Check()) {
      progress_.Erase();
      Warn(*stall);
    }
    progress_.Draw(watcher_.interrupted());
  }

  // Standard output, unless data goes there.
  std::ostream& Console() const {
    const auto writes_there = [](const auto& writer) { return IsStandardOutput(writer->name()); };
    const bool is_taken = IsStandardOutput(options_.stats_file) ||
                          IsStandardOutput(options_.trace_file) ||
                          std::ranges::any_of(writers_, writes_there);
    return is_taken ? std::cerr : std::cout;
  }

  void WarnOfLosses() {
    if (IsPartial())
      Warn("stopped before the end of the input; what was made has .partial in its name");
    for (const std::string& warning : feeder_.warnings()) Warn(warning);
    for (const auto& writer : writers_) {
      for (const std::string& warning : writer->warnings()) Warn(writer->name() + ": " + warning);
    }
    if (graph_.IsStalled()) Warn("the run ended with packets still waiting\n" + graph_.Diagnose());
    const std::string suffix = std::string("-") + kDroppedCounter;
    for (const auto& [counter, count] : graph_.GetCounterFactory()->GetCountersValues()) {
      if (count == 0 || !counter.ends_with(suffix)) continue;
      Warn(absl::StrFormat("node \"%s\" dropped %d packet(s)",
                           counter.substr(0, counter.size() - suffix.size()), count));
    }
  }

  void PrintSummary() {
    progress_.Erase();
    WarnOfLosses();
    std::ostream& out = Console();
    PrintDevicesInUse(*gpu_, out);
    out << absl::StrFormat("Time:   %.2f s%s\n", progress_.seconds(),
                           was_stopped_ ? ", stopped by Ctrl-C" : "");
    for (const auto& writer : writers_) {
      out << "Output: " << (IsPartial() ? files_->PartialName(writer->name()) : writer->name());
      if (writer->packets() != 1) out << " (" << writer->packets() << " packets)";
      out << '\n';
    }
    if (options_.outputs.empty() && !graph_.OutputStreamNames().empty()) {
      out << "Output: none, since there is no --output\n";
    }
    if (options_.stats) PrintStats(Stats(), out);
  }

  const RunOptions& options_;
  Progress progress_;
  const std::shared_ptr<RunFiles> files_ = std::make_shared<RunFiles>(options_.no_audio);
  PendingOutputs pending_trace_;  // Apart, since a run that fails leaves its trace too.
  StallAlarm stall_alarm_;
  Watcher watcher_{Watcher::Gentle::kCtrlC, [this] { Tick(); },
                   [this] {
                     progress_.Erase();
                     PendingOutputs::DiscardAll();
                   }};
  Feeder feeder_{graph_};
  std::vector<std::unique_ptr<PacketWriter>> writers_;
  std::string staged_stats_;
  std::string staged_trace_;
  std::shared_ptr<Gpu> gpu_;
  const std::shared_ptr<ModelList> models_ = std::make_shared<ModelList>();
  std::optional<RunStats> stats_;
  bool was_stopped_ = false;
  CalculatorGraph graph_;  // Last, so that its threads stop before the writers go.
};

}  // namespace

absl::StatusOr<int> RunCommand(const RunOptions& options, const Environment::Flags& environment) {
  return Run(options).Execute(environment);
}

}  // namespace weft::internal
