// `weft run`: a graph between files.

#ifndef WEFT_TOOLS_RUN_RUN_H_
#define WEFT_TOOLS_RUN_RUN_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/gpu/gpu.h"
#include "weft/tools/loading/graph_file.h"

namespace weft::internal {

// The command line's values, as docs/command.md gives them.
struct RunOptions {
  GraphFlags graph;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> sides;
  bool no_audio = false;
  bool show = false;
  std::optional<GpuApi> gpu_api;
  std::optional<int> gpu_device;
  int threads = 0;
  bool stats = false;
  std::string stats_file;
  std::string trace_file;
};

// Call it before the process has a second thread, since it takes over the signals that stop it.
// Gives the exit status, which is not 0 if Ctrl-C has cut a file short, or if one of many files
// has failed.
absl::StatusOr<int> RunCommand(const RunOptions& options, const Environment::Flags& environment);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_RUN_H_
