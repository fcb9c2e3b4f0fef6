#include "weft/tools/loading/graph_file.h"

#include <cstdlib>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "weft/framework/config/expand.h"
#include "weft/framework/config/validate.h"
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
};

absl::StatusOr<LoadedGraph> LoadTask(const GraphFlags& flags, const TaskUse& use,
                                     Environment environment) {
  WEFT_ASSIGN_OR_RETURN(const task::File file, task::File::Load(flags.file));
  WEFT_ASSIGN_OR_RETURN(const task::Definition* const definition,
                        flags.task.empty() ? task::Recognize(file) : task::Find(flags.task));
  task::Use task_use = {.tracks = !use.is_still,
                        .draws = true,
                        .wanted = use.outputs,
                        .other_resources = environment.resources()};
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
  return LoadedGraph{
      {.source = std::move(graph.source)}, std::move(environment), std::move(graph.side_packets)};
}

absl::StatusOr<LoadedGraph> Load(const GraphFlags& flags, const TaskUse& use,
                                 const Environment& environment) {
  if (IsTaskFile(flags)) return LoadTask(flags, use, environment);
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
  return !flags.task.empty() || absl::EndsWithIgnoreCase(flags.file, ".task") ||
         absl::EndsWithIgnoreCase(flags.file, ".tflite");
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
  if (status.ok()) return absl::OkStatus();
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
