#include "mediapipe/framework/thread_pool_executor.pb.h"
#include "weft/framework/config/validation_steps.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {
namespace {

using Kind = ExecutorSpec::Kind;

absl::Status Resolve(const mediapipe::ExecutorConfig& config, const SuppliedExecutors& supplied,
                     ExecutorSpec& spec) {
  const std::string& name = config.name();
  const std::string& type = config.type();
  if (name == "default" || name == "gpu" || name.starts_with("__")) {
    return InvalidArgument() << "the name is reserved";
  }
  if (const auto found = supplied.find(name); found != supplied.end()) {
    if (!type.empty()) return InvalidArgument() << "it has a type, and SetExecutor supplied it too";
    spec.kind = Kind::kSupplied;
    spec.supplied = found->second;
    return absl::OkStatus();
  }
  if (type == "ApplicationThreadExecutor") {
    if (!name.empty()) return InvalidArgument() << "only the default executor can be an " << type;
    spec.kind = Kind::kApplicationThread;
    return absl::OkStatus();
  }
  if (type.empty() && !name.empty()) {
    Suggestion suggestion(name);
    for (const auto& [other, executor] : supplied) suggestion.Consider(other);
    return InvalidArgument() << "it has no type, and SetExecutor did not supply it"
                             << suggestion.Text();
  }
  if (!type.empty() && type != "ThreadPoolExecutor") {
    return NotFound() << "there is no executor type \"" << type
                      << "\"; there are ThreadPoolExecutor and ApplicationThreadExecutor"
                      << DidYouMean(type,
                                    std::array{"ThreadPoolExecutor", "ApplicationThreadExecutor"});
  }

  const auto& options = config.options().GetExtension(mediapipe::ThreadPoolExecutorOptions::ext);
  if (options.num_threads() < (type.empty() ? -1 : 1)) {
    return InvalidArgument() << "num_threads must be positive, and is " << options.num_threads();
  }
  if (options.has_stack_size() && options.stack_size() <= 0) {
    return InvalidArgument() << "stack_size must be positive, and is " << options.stack_size();
  }
  spec.threads = std::max(options.num_threads(), 0);
  spec.stack_size = options.stack_size();
  spec.nice_level = options.nice_priority_level();
  spec.thread_name = options.thread_name_prefix();
  return absl::OkStatus();
}

}  // namespace

void ResolveExecutors(ValidatedGraph& graph, const SuppliedExecutors& supplied, Faults& faults) {
  const ExpandedGraph& expanded = graph.expanded;
  const int threads = expanded.config.num_threads();
  graph.executors.resize(1);
  std::map<std::string, int> indexes;
  for (int i = 0; i < expanded.config.executor_size(); ++i) {
    const mediapipe::ExecutorConfig& config = expanded.config.executor(i);
    ExecutorSpec& spec =
        config.name().empty() ? graph.executors[0] : graph.executors.emplace_back();
    spec.name = config.name();
    absl::Status status = Resolve(config, supplied, spec);
    if (!indexes.emplace(config.name(), &spec - graph.executors.data()).second) {
      status.Update(InvalidArgument() << "it is declared twice");
    }
    if (config.name().empty() && threads != 0) {
      status.Update(InvalidArgument() << "the graph's num_threads configures it too");
    }
    faults.Add(Location(expanded.file, expanded.executor_lines, i),
               status.ok() ? status : StatusBuilder(status) << "executor \"" << spec.name << "\"");
  }

  if (indexes.emplace("", 0).second) {
    mediapipe::ExecutorConfig implied;
    implied.mutable_options()
        ->MutableExtension(mediapipe::ThreadPoolExecutorOptions::ext)
        ->set_num_threads(threads);
    faults.Add(expanded.file, Resolve(implied, supplied, graph.executors[0]));
  }

  for (ValidatedNode& node : graph.nodes) {
    const std::string& name = node.config().executor();
    if (const auto found = indexes.find(name); found != indexes.end()) {
      node.executor = found->second;
    } else if (!faults.full()) {
      Suggestion suggestion(name);
      for (const auto& [declared, index] : indexes) suggestion.Consider(declared);
      faults.Add(node.Place(), InvalidArgument() << "the graph declares no executor \"" << name
                                                 << "\"" << suggestion.Text());
    }
  }
}

}  // namespace weft::internal
