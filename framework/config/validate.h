// Checks everything about a graph that can be known before it runs.

#ifndef WEFT_FRAMEWORK_CONFIG_VALIDATE_H_
#define WEFT_FRAMEWORK_CONFIG_VALIDATE_H_

#include <map>
#include <memory>
#include <string>

#include "weft/framework/config/validated_graph.h"

namespace weft::internal {

using SuppliedExecutors = std::map<std::string, std::shared_ptr<Executor>>;

// Goes on past faults, and leaves them in the result's `expanded.faults`. A graph with any cannot
// be run; its faulty nodes may have no `calculator`.
std::shared_ptr<const ValidatedGraph> Examine(ExpandedGraph graph,
                                              const SuppliedExecutors& executors = {});

// The error has one line for each fault found.
absl::StatusOr<std::shared_ptr<const ValidatedGraph>> Validate(
    ExpandedGraph graph, const SuppliedExecutors& executors = {});

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_VALIDATE_H_
