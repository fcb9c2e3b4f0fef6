#include "weft/tools/run/batch_worker.h"

#include <filesystem>

#include "absl/strings/match.h"
#include "weft/media/io/file.h"
#include "weft/tools/run/continuity.h"
#include "weft/tools/terminal/printable.h"

namespace weft::internal {
namespace {

// A format that Weft cannot write gives way to one that it can.
std::string OutputNameFor(const FileCollection::Member& file, bool is_one_picture) {
  if (is_one_picture) return IsPictureOutput(file.name) ? file.name : file.stem + ".png";
  return IsVideoOutput(file.name) ? file.name : file.stem + ".mp4";
}

}  // namespace

FileOutcome BatchWorker::Run(const FileCollection::Member& file) {
  FileOutcome outcome = {.name = file.name};
  try {
    outcome.status = TryToRun(file, outcome);
  } catch (...) {
    outcome.status = CurrentExceptionStatus();
  }
  const std::string path = plan_.inputs.root / file.name;
  if (!outcome.status.ok() && !absl::StartsWith(outcome.status.message(), path)) {
    outcome.status = StatusBuilder(outcome.status) << path;
  }
  return outcome;
}

absl::Status BatchWorker::TryToRun(const FileCollection::Member& file, FileOutcome& outcome) {
  const std::string path = plan_.inputs.root / file.name;
  WEFT_ASSIGN_OR_RETURN(CommandGraph* const graph, GraphFor(path));
  Pass pass(*graph, plan_.watcher, plan_.options.no_audio);
  WEFT_RETURN_IF_ERROR(pass.OpenInput({graph->files().inputs[0].stream, path}, {}));
  const bool is_one_picture = IsPictureInput(path) && pass.feeder().expected_packets() == 1;
  for (const BatchPlan::Output& output : plan_.outputs) {
    if (output.table != nullptr) {
      WEFT_ASSIGN_OR_RETURN(outcome.rows.emplace_back(), output.table->NewPart(AsUtf8(file.name)));
      pass.AddWriter(outcome.rows.back());
      continue;
    }
    const auto target =
        std::filesystem::path(output.file.path) / OutputNameFor(file, is_one_picture);
    std::error_code error;
    std::filesystem::create_directories(target.parent_path(), error);
    if (error) return StatusBuilder(SystemError(error.value())) << target.parent_path().string();
    WEFT_RETURN_IF_ERROR(pass.OpenOutput({output.file.stream, target}, {.is_one_file = true}));
  }
  WEFT_RETURN_IF_ERROR(pass.Start(plan_.services, plan_.graph_options));
  WEFT_RETURN_IF_ERROR(pass.Feed([] {}));
  if (pass.is_partial()) return absl::CancelledError("stopped before its end");
  WEFT_RETURN_IF_ERROR(pass.Finish());
  outcome.warnings = pass.Warnings();
  return pass.files().Commit();
}

absl::StatusOr<CommandGraph*> BatchWorker::GraphFor(const std::string& path) {
  const bool has_stills = IsTaskFile(plan_.options.graph) && HoldsStills(path);
  std::unique_ptr<CommandGraph>& graph = graphs_[has_stills ? 1 : 0];
  if (graph == nullptr) {
    WEFT_ASSIGN_OR_RETURN(graph, CommandGraph::Load(plan_.options, plan_.environment, has_stills));
  }
  return graph.get();
}

}  // namespace weft::internal
