#include "weft/tools/loading/graph_file.h"

#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "weft/framework/config/expand.h"
#include "weft/framework/config/validate.h"
#include "weft/framework/support/read_file.h"
#include "weft/framework/support/suggestion.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/planning/task_options.h"
#include "weft/tools/loading/settings.h"
#include "weft/tools/terminal/console.h"

namespace weft::internal {
namespace {

struct LoadedGraph {
  PartialGraph partial;
  Environment environment;
  PacketMap side_packets;
  const task::Definition* task = nullptr;
};

absl::StatusOr<LoadedGraph> LoadTask(const GraphFlags& flags, const TaskUse& use,
                                     Environment environment) {
  WEFT_ASSIGN_OR_RETURN(const task::File file, task::File::Load(flags.file));
  WEFT_ASSIGN_OR_RETURN(const task::Definition* const definition,
                        flags.task.empty() ? task::Recognize(file) : task::Find(flags.task));
  task::Use task_use = {
      .tracks = !use.has_stills, .draws = true, .other_resources = environment.resources()};
  for (const auto& [stream, path] : use.outputs) task_use.wanted.insert(stream);
  const std::unique_ptr<google::protobuf::Message> options(definition->options().New());
  std::set<std::string> given;
  for (const std::string& flag : use.options) {
    const auto [name, value] =
        std::pair<std::string, std::string>(absl::StrSplit(flag, absl::MaxSplits('=', 1)));
    if (!given.insert(name).second) {
      return InvalidArgument() << "--side " << name << " is given twice";
    }
    if (name != "running_mode") {
      WEFT_RETURN_IF_ERROR(task::SetOption(*options, name, value)) << "--side " << name;
      continue;
    }
    task_use.tracks = absl::EqualsIgnoreCase(value, "VIDEO");
    if (!task_use.tracks && !absl::EqualsIgnoreCase(value, "IMAGE")) {
      return InvalidArgument() << "--side running_mode must be IMAGE or VIDEO, not " << value;
    }
  }
  WEFT_ASSIGN_OR_RETURN(task::Graph graph, task::MakeGraph(*definition, file, *options, task_use));
  environment.SetResources(std::move(graph.resources));
  return LoadedGraph{{.source = std::move(graph.source)},
                     std::move(environment),
                     std::move(graph.side_packets),
                     definition};
}

// A task's user has not seen its graph, so these errors list its results.
absl::Status CheckOutputs(const task::Definition& task, const TaskUse& use,
                          const CalculatorGraph& graph) {
  const std::string results = absl::StrJoin(task.results, ", ");
  for (const auto& [stream, path] : use.outputs) {
    if (absl::IsNotFound(graph.StreamType(stream).status())) {
      return NotFound() << task.name << " has no result \"" << stream << "\" (it has out, "
                        << results << ")" << DidYouMean(stream, task.results);
    }
    const bool is_table =
        absl::EndsWithIgnoreCase(path, ".jsonl") || absl::EndsWithIgnoreCase(path, ".csv");
    if (stream == "out" && is_table) {
      return InvalidArgument() << "the first output is a picture, so write --output STREAM=" << path
                               << ", where STREAM is one of " << results;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<LoadedGraph> Load(const GraphFlags& flags, const TaskUse& use,
                                 const Environment& environment) {
  if (IsTaskFile(flags)) return LoadTask(flags, use, environment);
  if (absl::EndsWithIgnoreCase(flags.file, ".onnx")) {
    return InvalidArgument() << flags.file
                             << " is a model, and not a graph. To run a detector, give "
                             << "object_detection.pbtxt with --side model=" << flags.file;
  }
  WEFT_ASSIGN_OR_RETURN(PartialGraph partial, LoadPartialGraph(flags.file));
  return LoadedGraph{std::move(partial), environment};
}

absl::StatusOr<std::shared_ptr<const ValidatedGraph>> Examine(LoadedGraph loaded,
                                                              const GraphFlags& flags) {
  ServiceObjects services = loaded.environment.services();
  services[kNodeEditorService.key] = SettingsEditor(flags.settings, loaded.environment.services());
  WEFT_ASSIGN_OR_RETURN(ExpandedGraph expanded, Expand(std::move(loaded.partial), {}, services));
  return Examine(std::move(expanded));
}

// Files keep the order of their first faults.
std::vector<absl::Status> SortedByPlace(const std::vector<absl::Status>& faults) {
  std::map<std::string, size_t> file_ranks;
  std::multimap<std::pair<size_t, long>, absl::Status> by_place;
  for (const absl::Status& fault : faults) {
    const std::string text(fault.message());
    const size_t colon = text.find(':');
    const size_t file = file_ranks.emplace(text.substr(0, colon), file_ranks.size()).first->second;
    by_place.emplace(std::pair(file, std::strtol(text.c_str() + (colon + 1), nullptr, 10)), fault);
  }
  std::vector<absl::Status> sorted;
  sorted.reserve(faults.size());
  for (const auto& [place, fault] : by_place) sorted.push_back(fault);
  return sorted;
}

}  // namespace

bool IsTaskFile(const GraphFlags& flags) {
  if (!flags.task.empty() || absl::EndsWithIgnoreCase(flags.file, ".task") ||
      absl::EndsWithIgnoreCase(flags.file, ".tflite")) {
    return true;
  }
  // Such as hand_landmarker.task.1, or a .zip. A pipe can be read only once.
  if (std::error_code error; !std::filesystem::is_regular_file(flags.file, error)) return false;
  const std::string start = ReadFile(flags.file, /*limit=*/8).value_or("");
  return ModelFile{start}.IsTflite() || start.substr(0, 8).find("PK\3\4") != std::string::npos;
}

absl::StatusOr<std::shared_ptr<const ValidatedGraph>> ExamineGraph(const GraphFlags& flags,
                                                                   const Environment& environment) {
  WEFT_ASSIGN_OR_RETURN(LoadedGraph loaded, Load(flags, {}, environment));
  return Examine(std::move(loaded), flags);
}

absl::Status InitializeGraph(CalculatorGraph& graph, const GraphFlags& flags, const TaskUse& use,
                             const Environment& environment,
                             absl::FunctionRef<void(CalculatorGraphConfig&)> adjust) {
  WEFT_ASSIGN_OR_RETURN(LoadedGraph loaded, Load(flags, use, environment));
  PartialGraph& partial = loaded.partial;
  adjust(partial.source.config);
  WEFT_RETURN_IF_ERROR(graph.SetServiceObject(
      kNodeEditorService, SettingsEditor(flags.settings, loaded.environment.services())));
  const absl::Status status =
      partial.faults.empty()
          ? loaded.environment.Initialize(graph, partial.source, loaded.side_packets)
          : partial.faults[0];
  if (status.ok()) return loaded.task ? CheckOutputs(*loaded.task, use, graph) : status;
  // That status has run the faults together, and lost their codes.
  WEFT_ASSIGN_OR_RETURN(const auto examined, Examine(std::move(loaded), flags));
  return examined->expanded.faults.empty() ? status : AllFaults(examined->expanded.faults);
}

absl::Status AllFaults(const Faults& faults) {
  if (faults.empty()) return absl::OkStatus();
  const std::vector<absl::Status> sorted = SortedByPlace(faults.list());
  std::string text(sorted[0].message());
  for (const absl::Status& fault : std::span(sorted).subspan(1)) {
    absl::StrAppend(&text, "\n", ErrorLine(fault));
  }
  return {sorted[0].code(), text};
}

}  // namespace weft::internal
