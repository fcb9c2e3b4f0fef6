#include "weft/framework/config/validate.h"

#include "weft/framework/config/validation_steps.h"

namespace weft::internal {

std::shared_ptr<const ValidatedGraph> Examine(ExpandedGraph graph,
                                              const SuppliedExecutors& executors) {
  auto examined = std::make_shared<ValidatedGraph>();
  examined->expanded = std::move(graph);
  Faults& faults = examined->expanded.faults;
  if (const int size = examined->expanded.config.max_queue_size(); size < -1) {
    faults.Add(examined->expanded.file,
               InvalidArgument() << "max_queue_size is " << size << "; for no limit, write -1");
  }
  ResolveNodes(*examined, faults);
  ResolveExecutors(*examined, executors, faults);
  ConnectNodes(*examined, faults);
  ResolveTypes(*examined, faults);
  CheckLoops(*examined, faults);
  return examined;
}

absl::StatusOr<std::shared_ptr<const ValidatedGraph>> Validate(ExpandedGraph graph,
                                                               const SuppliedExecutors& executors) {
  std::shared_ptr<const ValidatedGraph> examined = Examine(std::move(graph), executors);
  WEFT_RETURN_IF_ERROR(examined->expanded.faults.status());
  return examined;
}

}  // namespace weft::internal
