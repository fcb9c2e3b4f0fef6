#include "weft/tools/run/batch.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>
#include <thread>

#include "absl/strings/str_format.h"
#include "weft/framework/threads/workers.h"
#include "weft/media/io/names.h"
#include "weft/media/io/overlap.h"
#include "weft/tools/run/batch_worker.h"
#include "weft/tools/run/in_order.h"
#include "weft/tools/run/progress.h"
#include "weft/tools/terminal/console.h"
#include "weft/tools/terminal/devices.h"
#include "weft/tools/terminal/printable.h"

namespace weft::internal {
namespace {

// Each file that waits for an earlier one holds a descriptor for each table.
constexpr size_t kMostWaitingParts = 256;
constexpr size_t kMostFailuresListed = 20;

bool IsFolderOutput(const std::string& path) { return path.ends_with('/'); }

absl::Status CheckBatchFlags(const RunOptions& options) {
  if (options.inputs.size() != 1)
    return InvalidArgument() << "a folder or a glob needs exactly one --input";
  if (const std::string path = SplitFlag(options.inputs[0]).path;
      IsUrl(path) || IsCamera(path) || path == kStandardStream) {
    return InvalidArgument()
           << "an output folder is for input files; for a live input, name a file, as in out.mkv";
  }
  if (options.show || options.stats || !options.stats_file.empty() || !options.trace_file.empty()) {
    return InvalidArgument()
           << "--show, --stats, --stats-file and --trace take one file, and not a folder or a glob";
  }
  return absl::OkStatus();
}

class Batch {
 public:
  explicit Batch(const RunOptions& options) : options_(options) {}

  absl::StatusOr<int> Execute(const Environment::Flags& flags) {
    WEFT_RETURN_IF_ERROR(CheckBatchFlags(options_));
    WEFT_ASSIGN_OR_RETURN(Environment environment, Environment::Create(flags));
    BatchPlan plan = {options_, watcher_, std::move(environment)};
    WEFT_ASSIGN_OR_RETURN(plan.inputs, FileCollection::Find(SplitFlag(options_.inputs[0]).path));
    const size_t threads = options_.threads > 0 ? options_.threads : AvailableCores();
    const size_t workers = std::min(threads, plan.inputs.members.size());
    plan.graph_options = {.threads = static_cast<int>((threads + workers - 1) / workers),
                          .on_warning = [this](const std::string& text) { WarnOnce(text); }};
    WEFT_RETURN_IF_ERROR(Prepare(plan));
    WEFT_RETURN_IF_ERROR(RunAll(plan, workers));
    watcher_.Stop();
    const bool is_partial = done_ + failed_ < plan.inputs.members.size();
    if (done_ > 0) WEFT_RETURN_IF_ERROR(CommitTables(plan, is_partial));
    PrintSummary(plan, is_partial);
    return is_partial ? watcher_.exit_status() : failed_ > 0 ? 1 : 0;
  }

 private:
  // Finds the mistakes that would fail every file, by a run with none. That also loads the models.
  absl::Status Prepare(BatchPlan& plan) {
    WEFT_ASSIGN_OR_RETURN(const auto loaded,
                          CommandGraph::Load(options_, plan.environment, /*has_stills=*/true));
    WEFT_RETURN_IF_ERROR(tables_.NoteInput("graph", options_.graph.file));
    for (const StreamFile& file : loaded->files().outputs) {
      BatchPlan::Output& output = plan.outputs.emplace_back(BatchPlan::Output{file});
      if (IsTableOutput(file.path)) {
        WEFT_ASSIGN_OR_RETURN(
            output.table, tables_.OpenTable(file.path, {.type = loaded->OnlyTypeOf(file.stream)}));
      } else {
        WEFT_RETURN_IF_ERROR(CheckFolder(file.path, plan.inputs));
      }
    }
    WEFT_ASSIGN_OR_RETURN(plan.services, RunServices::Create(options_));
    Pass trial(*loaded, watcher_, options_.no_audio);
    WEFT_RETURN_IF_ERROR(trial.Start(plan.services, plan.graph_options));
    loaded->graph().CloseAllPacketSources().IgnoreError();  // The wait gives any error of the run.
    return loaded->graph().WaitUntilDone();
  }

  absl::Status CheckFolder(const std::string& folder, const FileCollection& inputs) {
    if (std::error_code error;
        !IsFolderOutput(folder) && !std::filesystem::is_directory(folder, error)) {
      return InvalidArgument()
             << folder
             << ": with many files, an output is a folder, as in out/, or a .csv or .jsonl file";
    }
    // Any such folder, since a glob may also match what an earlier run has written.
    std::set<std::filesystem::path> parents = {inputs.root / "."};
    for (const auto& member : inputs.members)
      parents.insert((inputs.root / member.name).parent_path() / ".");
    const auto is_output = [&](const std::filesystem::path& parent) {
      return Overlap(parent, folder);
    };
    if (std::ranges::any_of(parents, is_output)) {
      return InvalidArgument() << "the output " << folder
                               << " would overwrite inputs; choose a folder that has none";
    }
    return tables_.NoteOutput("output", folder);
  }

  absl::Status RunAll(BatchPlan& plan, size_t worker_count) {
    const auto& files = plan.inputs.members;
    progress_.Expect(std::ssize(files));
    InOrder<FileOutcome> order(
        files.size(), std::max(worker_count, kMostWaitingParts / (1 + plan.outputs.size())));
    const auto work = [&] {
      BatchWorker worker(plan);
      while (const std::optional<size_t> index = order.Claim()) {
        order.Put(*index, worker.Run(files[*index]));
        progress_.Count();
        if (watcher_.interrupted()) order.Stop();
      }
    };
    std::vector<std::thread> workers(worker_count);
    for (std::thread& worker : workers) worker = std::thread(work);
    absl::Status status;
    while (const std::optional<FileOutcome> outcome = order.Take()) {
      if (status.ok()) status = Record(*outcome, plan);
      if (!status.ok()) order.Stop();
    }
    for (std::thread& worker : workers) worker.join();
    return status;
  }

  absl::Status Record(const FileOutcome& outcome, BatchPlan& plan) {
    if (absl::IsCancelled(outcome.status) && watcher_.interrupted()) return absl::OkStatus();
    if (!outcome.status.ok()) {
      progress_.Erase();
      std::cerr << ErrorLine(outcome.status) + "\n";
      if (++failed_ <= kMostFailuresListed) failures_.push_back(outcome.name);
      return absl::OkStatus();
    }
    for (const std::string& warning : outcome.warnings) WarnOnce(warning);
    const auto is_empty = [](const auto& part) { return !part->has_rows(); };
    without_rows_ += !outcome.rows.empty() && std::ranges::all_of(outcome.rows, is_empty);
    for (auto part = outcome.rows.begin(); const BatchPlan::Output& output : plan.outputs) {
      if (output.table != nullptr) WEFT_RETURN_IF_ERROR(output.table->AddPart(**part++));
    }
    ++done_;
    return absl::OkStatus();
  }

  void WarnOnce(const std::string& warning) ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    if (!warnings_.insert(warning).second) return;
    progress_.Erase();
    Warn(warning);
  }

  absl::Status CommitTables(const BatchPlan& plan, bool is_partial) {
    for (const BatchPlan::Output& output : plan.outputs) {
      if (output.table != nullptr) WEFT_RETURN_IF_ERROR(output.table->Finish());
    }
    return is_partial ? tables_.CommitPartial() : tables_.Commit();
  }

  void PrintSummary(const BatchPlan& plan, bool is_partial) {
    progress_.Erase();
    const FileCollection& inputs = plan.inputs;
    if (inputs.subfolders > 0) {
      Warn(absl::StrFormat(
          "%d subfolder(s) were passed over; a glob such as 'FOLDER/*/*' reads those",
          inputs.subfolders));
    }
    const auto writes_there = [](const auto& output) { return IsStandardOutput(output.file.path); };
    std::ostream& out = std::ranges::any_of(plan.outputs, writes_there) ? std::cerr : std::cout;
    PrintDevicesInUse(*plan.services.gpu, out);
    out << absl::StrFormat("Time:   %.2f s%s\n", progress_.seconds(),
                           is_partial ? ", stopped on request" : "");
    out << absl::StrFormat("Files:  %d of %d done, %d failed", done_, inputs.members.size(),
                           failed_);
    if (without_rows_ > 0) out << "; " << without_rows_ << " gave no rows";
    if (inputs.other_files > 0)
      out << absl::StrFormat("; passed over %d that are not pictures or videos",
                             inputs.other_files);
    out << '\n';
    for (const std::string& name : failures_) out << "Failed: " << Printable(name) << '\n';
    if (failed_ > failures_.size()) out << "Failed: " << failed_ - failures_.size() << " more\n";
    if (done_ == 0) return;
    for (const auto& [file, table] : plan.outputs) {
      const bool is_aside = is_partial && table != nullptr;
      out << "Output: " << (is_aside ? tables_.PartialName(file.path) : file.path) << '\n';
    }
  }

  const RunOptions& options_;
  Progress progress_{"files"};
  Watcher watcher_{Watcher::Gentle::kCtrlC, [this] { progress_.Draw(watcher_.interrupted()); },
                   [this] {
                     progress_.Erase();
                     PendingOutputs::DiscardAll();
                   }};
  RunFiles tables_;
  size_t done_ = 0;
  size_t failed_ = 0;
  size_t without_rows_ = 0;
  std::vector<std::string> failures_;  // The first few.
  Mutex mutex_;
  std::set<std::string> warnings_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

bool IsBatch(const RunOptions& options) {
  const auto path_of = [](const std::string& flag) { return SplitFlag(flag).path; };
  return std::ranges::any_of(options.inputs, NamesCollection, path_of) ||
         std::ranges::any_of(options.outputs, IsFolderOutput, path_of);
}

absl::StatusOr<int> RunBatch(const RunOptions& options, const Environment::Flags& environment) {
  return Batch(options).Execute(environment);
}

}  // namespace weft::internal
