#include "weft/tasks/planning/task_graph.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_join.h"
#include "weft/framework/support/suggestion.h"
#include "weft/tasks/planning/task_options.h"

namespace weft::internal::task {
namespace {

// It changes only at start-up.
std::map<std::string, Definition>& Definitions() {
  static auto* const definitions = new std::map<std::string, Definition>;
  return *definitions;
}

std::vector<std::string> NamesOf(const std::vector<const Definition*>& tasks) {
  std::vector<std::string> names;
  names.reserve(tasks.size());
  for (const Definition* task : tasks) names.push_back(task->name);
  return names;
}

// Chooses the task that has the most entries in common with the bundle. If an entry is missing, the
// task's own error then names it.
absl::StatusOr<const Definition*> RecognizeBundle(const File& file) {
  const auto likeness = [&](const Definition* task) {
    const auto has = [&](const std::string& entry) { return file.Has(entry); };
    return std::pair(std::ranges::count_if(task->entries, has), -std::ssize(task->entries));
  };
  const std::vector<const Definition*> tasks = AllTasks();
  const auto best = std::ranges::max_element(tasks, {}, likeness);
  if (best != tasks.end() && likeness(*best).first > 0) return *best;
  return InvalidArgument() << file.name() << ": it holds no model of a vision task that Weft has";
}

}  // namespace

bool Register(Definition definition) {
  const std::string name = definition.name;
  return Definitions().emplace(name, std::move(definition)).second;
}

std::vector<const Definition*> AllTasks() {
  std::vector<const Definition*> tasks;
  for (const auto& [name, definition] : Definitions()) tasks.push_back(&definition);
  return tasks;
}

absl::StatusOr<const Definition*> Find(const std::string& name) {
  if (const auto found = Definitions().find(name); found != Definitions().end()) {
    return &found->second;
  }
  const std::vector<std::string> names = NamesOf(AllTasks());
  return NotFound() << "there is no task \"" << name << "\" (there are "
                    << absl::StrJoin(names, ", ") << ")" << DidYouMean(name, names);
}

absl::StatusOr<const Definition*> FindByOptions(const google::protobuf::Message& options) {
  for (const Definition* task : AllTasks()) {
    if (task->options().GetReflection() == options.GetReflection()) return task;
  }
  return NotFound() << "no task in this program takes " << options.GetTypeName();
}

absl::StatusOr<const Definition*> Recognize(const File& file) {
  if (file.is_bundle()) return RecognizeBundle(file);
  WEFT_ASSIGN_OR_RETURN(const ModelMetadata model, ReadMetadata(file.contents()), _ << file.name());
  std::vector<const Definition*> tasks = AllTasks();
  std::erase_if(tasks, [](const Definition* task) { return task->is_for == nullptr; });
  const auto fits = [&](const Definition* task) { return task->is_for(model); };
  if (std::ranges::count_if(tasks, fits) == 1) return *std::ranges::find_if(tasks, fits);
  return InvalidArgument() << file.name() << ": Weft cannot tell which task this model is for"
                           << (model.is_described ? "" : ", and it has no metadata")
                           << ". If it is for one of " << absl::StrJoin(NamesOf(tasks), ", ")
                           << ", name that task, as with --task";
}

absl::StatusOr<Graph> MakeGraph(const Definition& definition, const File& file,
                                const google::protobuf::Message& options, const Use& use) {
  WEFT_RETURN_IF_ERROR(CheckOptions(options));
  Plan plan(file.name(), use);
  WEFT_RETURN_IF_ERROR(definition.plan(file, options, plan));
  return std::move(plan).Finish();
}

}  // namespace weft::internal::task
