// Runs the files of a batch one after another, on graphs that it keeps.

#ifndef WEFT_TOOLS_RUN_BATCH_WORKER_H_
#define WEFT_TOOLS_RUN_BATCH_WORKER_H_

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "weft/tools/run/collection.h"
#include "weft/tools/run/pass.h"

namespace weft::internal {

// What the workers of a batch share. It does not change while they run.
struct BatchPlan {
  struct Output {
    StreamFile file;
    std::unique_ptr<TableWriter> table;  // Null if `file` is a folder.
  };

  const RunOptions& options;
  const Watcher& watcher;
  Environment environment;
  RunServices services;
  GraphOptions graph_options;
  FileCollection inputs;
  std::vector<Output> outputs;
};

struct FileOutcome {
  std::string name;
  absl::Status status;  // CANCELLED if Ctrl-C has cut it short.
  std::vector<std::string> warnings;
  std::vector<std::shared_ptr<TableWriter>> rows;  // A part for each table.
};

class BatchWorker {
 public:
  explicit BatchWorker(const BatchPlan& plan) : plan_(plan) {}

  // The file's pictures or video are in their folders once this has succeeded.
  FileOutcome Run(const FileCollection::Member& file);

 private:
  absl::Status TryToRun(const FileCollection::Member& file, FileOutcome& outcome);
  absl::StatusOr<CommandGraph*> GraphFor(const std::string& path);

  const BatchPlan& plan_;
  std::array<std::unique_ptr<CommandGraph>, 2> graphs_;  // A task has a second for stills.
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_BATCH_WORKER_H_
