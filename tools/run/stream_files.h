// Which file goes with which stream.

#ifndef WEFT_TOOLS_RUN_STREAM_FILES_H_
#define WEFT_TOOLS_RUN_STREAM_FILES_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/tools/run/run.h"

namespace weft::internal {

struct StreamFile {
  std::string stream;
  std::string path;
};

struct StreamFiles {
  std::vector<StreamFile> inputs;
  std::vector<StreamFile> outputs;
};

// The value of an --input or --output flag. The stream is empty if it names none.
StreamFile SplitFlag(const std::string& flag);

// Reads the --input and --output flags against the streams that the graph declares. Fails unless
// each graph input has exactly one file.
absl::StatusOr<StreamFiles> AssignFiles(const RunOptions& options,
                                        std::span<const std::string> graph_inputs,
                                        std::span<const std::string> graph_outputs);

// What the flags ask of a task, should the graph be one.
TaskUse TaskUseOf(const RunOptions& options, bool has_stills);

// Takes the outputs that no --output or --show names off the graph's list, so that it need not
// make them. With neither flag they all stay, since such a run is there to be timed.
void DropUnwrittenOutputs(const RunOptions& options, CalculatorGraphConfig& config);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_STREAM_FILES_H_
