#include "weft/tools/loading/graph_file.h"

#include <cstdlib>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "weft/framework/config/expand.h"
#include "weft/framework/config/validate.h"
#include "weft/tools/loading/settings.h"
#include "weft/tools/terminal/console.h"

namespace weft::internal {
namespace {

absl::StatusOr<std::shared_ptr<const ValidatedGraph>> Examine(PartialGraph partial,
                                                              const GraphFlags& flags,
                                                              const Environment& environment) {
  ServiceObjects services = environment.services();
  services[kNodeEditorService.key] = SettingsEditor(flags.settings, environment.services());
  WEFT_ASSIGN_OR_RETURN(ExpandedGraph expanded, Expand(std::move(partial), {}, services));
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

absl::StatusOr<std::shared_ptr<const ValidatedGraph>> ExamineGraph(const GraphFlags& flags,
                                                                   const Environment& environment) {
  WEFT_ASSIGN_OR_RETURN(PartialGraph partial, LoadPartialGraph(flags.file));
  return Examine(std::move(partial), flags, environment);
}

absl::Status InitializeGraph(CalculatorGraph& graph, const GraphFlags& flags,
                             const Environment& environment,
                             absl::FunctionRef<void(CalculatorGraphConfig&)> adjust) {
  WEFT_ASSIGN_OR_RETURN(PartialGraph partial, LoadPartialGraph(flags.file));
  adjust(partial.source.config);
  WEFT_RETURN_IF_ERROR(graph.SetServiceObject(
      kNodeEditorService, SettingsEditor(flags.settings, environment.services())));
  const absl::Status status =
      partial.faults.empty() ? environment.Initialize(graph, partial.source) : partial.faults[0];
  if (status.ok()) return absl::OkStatus();
  // That status has run the faults together, and lost their codes.
  WEFT_ASSIGN_OR_RETURN(const auto examined, Examine(std::move(partial), flags, environment));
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
