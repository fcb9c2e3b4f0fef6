// The tasks that there are, and the graph that each makes from a file.

#ifndef WEFT_TASKS_PLANNING_TASK_GRAPH_H_
#define WEFT_TASKS_PLANNING_TASK_GRAPH_H_

#include <string>
#include <vector>

#include "weft/framework/calculator.h"
#include "weft/tasks/planning/plan.h"

namespace weft::internal::task {

struct Definition {
  std::string name;                  // Such as "hand_landmarker".
  std::vector<std::string> results;  // The streams that the command can write, besides "out".

  // Recognize matches a bundle against `entries`, the files that this task's bundle may hold. It
  // tests a single model with `is_for`, which no other task's model should pass.
  std::vector<std::string> entries;
  bool (*is_for)(const ModelMetadata& model) = nullptr;

  bool takes_region = false;  // Whether it takes a region of interest.

  // WEFT_REGISTER_TASK sets these two.
  const google::protobuf::Message& (*options)() = nullptr;
  absl::Status (*plan)(const File&, const google::protobuf::Message& options, Plan&) = nullptr;
};

absl::StatusOr<const Definition*> Find(const std::string& name);
absl::StatusOr<const Definition*> FindByOptions(const google::protobuf::Message& options);
absl::StatusOr<const Definition*> Recognize(const File& file);
// In order of name.
std::vector<const Definition*> AllTasks();

// `options` has the type of the definition's.
absl::StatusOr<Graph> MakeGraph(const Definition& definition, const File& file,
                                const google::protobuf::Message& options, const Use& use);

bool Register(Definition definition);

template <typename Options, absl::Status (*kPlan)(const File&, const Options&, Plan&)>
bool Register(Definition definition) {
  using google::protobuf::Message;
  definition.options = []() -> const Message& { return Options::default_instance(); };
  definition.plan = [](const File& file, const Message& options, Plan& plan) {
    return kPlan(file, static_cast<const Options&>(options), plan);
  };
  return Register(std::move(definition));
}

}  // namespace weft::internal::task

// For an unnamed namespace. The arguments after the first two are the fields of a Definition.
#define WEFT_REGISTER_TASK(Options, plan, ...)                             \
  bool Register##plan() noexcept {                                         \
    return ::weft::internal::task::Register<Options, plan>({__VA_ARGS__}); \
  }                                                                        \
  WEFT_INTERNAL_AT_STARTUP(Register##plan())

#endif  // WEFT_TASKS_PLANNING_TASK_GRAPH_H_
