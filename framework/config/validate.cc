#include "weft/framework/config/validate.h"

#include "weft/framework/config/validation_steps.h"

namespace weft::internal {

absl::StatusOr<std::shared_ptr<const ValidatedGraph>> Validate(ExpandedGraph graph,
                                                               const SuppliedExecutors& executors) {
  auto validated = std::make_shared<ValidatedGraph>();
  validated->expanded = std::move(graph);
  const CalculatorGraphConfig& config = validated->expanded.config;

  Faults faults;
  if (config.max_queue_size() < -1) {
    faults.Add(validated->expanded.file, InvalidArgument()
                                             << "max_queue_size is " << config.max_queue_size()
                                             << "; for no limit, write -1");
  }
  if (ResolveNodes(*validated, faults)) {
    ResolveExecutors(*validated, executors, faults);
    if (ConnectNodes(*validated, faults)) ResolveTypes(*validated, faults);
  }
  WEFT_RETURN_IF_ERROR(faults.status());
  return validated;
}

}  // namespace weft::internal
