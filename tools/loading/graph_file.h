// From the GRAPH argument to a graph, or to all that is wrong with it.

#ifndef WEFT_TOOLS_LOADING_GRAPH_FILE_H_
#define WEFT_TOOLS_LOADING_GRAPH_FILE_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weft/tools/loading/environment.h"

namespace weft::internal {

class Faults;
struct ValidatedGraph;

struct GraphFlags {
  std::string file;
  std::vector<std::string> settings;  // --set
  std::string task;                   // --task
};

// Whether the file is a task's bundle or model, from which Weft makes the graph.
bool IsTaskFile(const GraphFlags& flags);

// What a run says about the graph to make from a task's file.
struct TaskUse {
  std::vector<std::string> options;  // Each is NAME=VALUE.
  // The streams that will be written, each with the path of its file.
  std::map<std::string, std::string> outputs;
  bool has_stills = false;  // Whether each picture of the input stands alone.
};

// As Examine: it fails only if there is no graph to speak of.
absl::StatusOr<std::shared_ptr<const ValidatedGraph>> ExamineGraph(const GraphFlags& flags,
                                                                   const Environment& environment);

// A graph with faults gives AllFaults. `adjust` changes the file's config first.
absl::Status InitializeGraph(CalculatorGraph& graph, const GraphFlags& flags, const TaskUse& use,
                             const Environment& environment,
                             absl::FunctionRef<void(CalculatorGraphConfig&)> adjust);

// An error whose ErrorLine is a line of that form for each fault, in order of file and line.
absl::Status AllFaults(const Faults& faults);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_LOADING_GRAPH_FILE_H_
