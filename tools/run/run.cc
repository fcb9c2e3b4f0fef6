#include "weft/tools/run/run.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

#include "absl/strings/str_format.h"
#include "weft/media/io/file.h"
#include "weft/media/io/names.h"
#include "weft/media/io/pipes.h"
#include "weft/media/window/window_writer.h"
#include "weft/tools/run/batch.h"
#include "weft/tools/run/continuity.h"
#include "weft/tools/run/pass.h"
#include "weft/tools/run/progress.h"
#include "weft/tools/run/stall_alarm.h"
#include "weft/tools/run/stats.h"
#include "weft/tools/terminal/console.h"
#include "weft/tools/terminal/devices.h"
#include "weft/tools/terminal/printable.h"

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

// A recording cannot be made again, so any signal ends it as Ctrl-C does.
Watcher::Gentle GentleSignalsFor(const RunOptions& options) {
  const bool records = std::ranges::any_of(options.inputs, [](const std::string& flag) {
    const std::string path = SplitFlag(flag).path;
    return IsCamera(path) || IsUrl(path);
  });
  return records ? Watcher::Gentle::kAll : Watcher::Gentle::kCtrlC;
}

// For the column `file` of a table.
std::string NameOfInput(const StreamFiles& files) {
  if (files.inputs.empty()) return "";
  const std::string& path = files.inputs[0].path;
  return AsUtf8(IsUrl(path) ? ShownName(path) : std::filesystem::path(path).filename().string());
}

class Run {
 public:
  explicit Run(const RunOptions& options) : options_(options) {}
  ~Run() { stall_alarm_.Watch(nullptr); }

  absl::StatusOr<int> Execute(const Environment::Flags& flags) {
    // Only now that the signals are blocked, since a plug-in may start threads as it loads.
    WEFT_ASSIGN_OR_RETURN(const Environment environment, Environment::Create(flags));
    const bool has_stills = IsTaskFile(options_.graph) && options_.inputs.size() == 1 &&
                            HoldsStills(SplitFlag(options_.inputs[0]).path);
    WEFT_ASSIGN_OR_RETURN(loaded_, CommandGraph::Load(options_, environment, has_stills));
    Pass& pass = pass_.emplace(*loaded_, watcher_, options_.no_audio);
    WEFT_RETURN_IF_ERROR(OpenFiles(pass, loaded_->files()));
    WEFT_RETURN_IF_ERROR(OpenReports(pass.files()));
    if (options_.show) WEFT_RETURN_IF_ERROR(Show(pass));
    WEFT_ASSIGN_OR_RETURN(services_, RunServices::Create(options_));
    // A silent camera is no fault of the graph's, and its reader reports it.
    if (!pass.feeder().drops_frames()) stall_alarm_.Watch(&loaded_->graph());
    WEFT_RETURN_IF_ERROR(pass.Start(
        services_, {.threads = options_.threads,
                    .profile = options_.stats || !staged_stats_.empty(),
                    .trace_events = options_.trace_file.empty() ? 0 : kMostTraceEvents}));
    absl::Status status = pass.Feed([this] { progress_.Count(); });
    stall_alarm_.Watch(nullptr);
    // These two are most wanted when something has gone wrong.
    status.Update(FinishTrace());
    if (!status.ok() && options_.stats) PrintStats(Stats(), Console());
    if (status.ok()) status = pass.Finish();
    if (status.ok()) status = FinishStats();
    if (!status.ok() && pass.feeder().live().frames > 0) SaveRecording(pass);
    if (!status.ok()) return status;
    watcher_.Stop();  // No signal may come between one rename and the next.
    WEFT_RETURN_IF_ERROR(pass.is_partial() ? pass.files().CommitPartial() : pass.files().Commit());
    PrintSummary(pass);
    WEFT_RETURN_IF_ERROR(pass.feeder().live().status);
    return IsPartial(pass) ? watcher_.exit_status() : 0;
  }

 private:
  // A run that only shows its frames loses nothing by an early end.
  bool IsPartial(const Pass& pass) const {
    return pass.is_partial() && !(options_.show && options_.outputs.empty());
  }

  // A recording cannot be made again, so it is kept although the run has failed.
  void SaveRecording(Pass& pass) {
    const absl::Status saved = pass.Salvage();
    progress_.Erase();
    Warn(saved.ok() ? "the run has failed; any file that it made has .partial in its name"
                    : std::string(saved.message()));
  }

  absl::Status OpenFiles(Pass& pass, const StreamFiles& files) {
    WEFT_RETURN_IF_ERROR(pass.files().NoteInput("graph", options_.graph.file));
    const ReadOptions reading = {
        .one_picture = std::ranges::any_of(files.outputs, TakesOnePacket, &StreamFile::path),
        .is_from_user = true};
    for (const StreamFile& input : files.inputs)
      WEFT_RETURN_IF_ERROR(pass.OpenInput(input, reading));
    progress_.Expect(pass.feeder().expected_packets());
    for (const StreamFile& output : files.outputs) {
      WEFT_RETURN_IF_ERROR(pass.OpenOutput(output, {.table = {.input = NameOfInput(files)}}));
    }
    return absl::OkStatus();
  }

  absl::Status OpenReports(RunFiles& files) {
    if (const std::string& name = options_.stats_file; !name.empty()) {
      WEFT_ASSIGN_OR_RETURN(staged_stats_, files.Stage("stats file", name));
    }
    if (const std::string& name = options_.trace_file; !name.empty()) {
      WEFT_RETURN_IF_ERROR(files.NoteOutput("trace", name));
      WEFT_ASSIGN_OR_RETURN(staged_trace_, pending_trace_.Stage(name), _ << name);
    }
    return absl::OkStatus();
  }

  absl::Status Show(Pass& pass) {
    const WindowOptions options = {.title = std::filesystem::path(options_.graph.file).filename(),
                                   .keeps_pace = !pass.feeder().drops_frames(),
                                   .holds_a_lone_picture = isatty(STDERR_FILENO) != 0,
                                   .on_close = [this] { watcher_.Interrupt(); }};
    WEFT_ASSIGN_OR_RETURN(std::unique_ptr<PacketWriter> window, OpenWindow(options), _ << "--show");
    window_ = window.get();
    pass.AddWriter(std::move(window));
    return absl::OkStatus();
  }

  absl::Status FinishTrace() {
    if (staged_trace_.empty()) return absl::OkStatus();
    const auto write = [this](std::ostream& out) { WriteTrace(loaded_->graph().Profile(), out); };
    WEFT_RETURN_IF_ERROR(WriteFile(staged_trace_, write)) << options_.trace_file;
    return pending_trace_.Commit();
  }

  absl::Status FinishStats() {
    if (staged_stats_.empty()) return absl::OkStatus();
    const auto write = [this](std::ostream& out) { WriteStatsAsJson(Stats(), out); };
    WEFT_RETURN_IF_ERROR(WriteFile(staged_stats_, write)) << options_.stats_file;
    return absl::OkStatus();
  }

  // Taken once, and the models' last, since timing their kernels adds to the GPU's counts.
  const RunStats& Stats() {
    if (!stats_) {
      stats_ = {loaded_->graph().Profile(), services_.gpu->Stats(),
                services_.models->MakeReports()};
    }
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
    const bool is_taken =
        IsStandardOutput(options_.stats_file) || IsStandardOutput(options_.trace_file) ||
        std::ranges::any_of(loaded_->files().outputs, IsStandardOutput, &StreamFile::path);
    return is_taken ? std::cerr : std::cout;
  }

  void PrintSummary(Pass& pass) {
    progress_.Erase();
    if (IsPartial(pass))
      Warn("stopped before the end of the input; what was made has .partial in its name");
    for (const std::string& warning : pass.Warnings()) Warn(warning);
    std::ostream& out = Console();
    PrintDevicesInUse(*services_.gpu, out);
    out << absl::StrFormat("Time:   %.2f s%s\n", progress_.seconds(),
                           pass.was_stopped() ? ", stopped on request" : "");
    if (const Feeder::Live& live = pass.feeder().live(); live.frames > 0) {
      out << absl::StrFormat("Frames: %d read, %d dropped to keep up\n", live.frames, live.dropped);
    }
    for (const auto& writer : pass.writers()) {
      if (writer.get() == window_) continue;
      const std::string& name = writer->name();
      out << "Output: " << (pass.is_partial() ? pass.files().PartialName(name) : name);
      if (writer->packets() != 1) out << " (" << writer->packets() << " packets)";
      out << '\n';
    }
    if (options_.outputs.empty() && !options_.show &&
        !loaded_->graph().OutputStreamNames().empty()) {
      out << "Output: none, since there is no --output\n";
    }
    if (options_.stats) PrintStats(Stats(), out);
  }

  const RunOptions& options_;
  Progress progress_{"packets"};
  PendingOutputs pending_trace_;  // Apart, since a run that fails leaves its trace too.
  StallAlarm stall_alarm_;
  Watcher watcher_{GentleSignalsFor(options_), [this] { Tick(); },
                   [this] {
                     progress_.Erase();
                     PendingOutputs::DiscardAll();
                   }};
  RunServices services_;
  std::unique_ptr<CommandGraph> loaded_;
  std::optional<Pass> pass_;
  const PacketWriter* window_ = nullptr;
  std::string staged_stats_;
  std::string staged_trace_;
  std::optional<RunStats> stats_;
};

}  // namespace

absl::StatusOr<int> RunCommand(const RunOptions& options, const Environment::Flags& environment) {
  return IsBatch(options) ? RunBatch(options, environment) : Run(options).Execute(environment);
}

}  // namespace weft::internal
