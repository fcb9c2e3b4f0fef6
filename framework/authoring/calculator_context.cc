#include "weft/framework/calculator_context.h"

#include "mediapipe/framework/calculator.pb.h"

namespace weft {

CalculatorContext::CalculatorContext(const CalculatorContract& contract, int node_id,
                                     const internal::RunEnvironment& environment)
    : inputs_(contract.Inputs().TagMap()),
      outputs_(contract.Outputs().TagMap()),
      node_id_(node_id),
      side_outputs_(contract.OutputSidePackets().TagMap()),
      contract_(contract),
      environment_(environment) {}

CalculatorContext::~CalculatorContext() = default;

void CalculatorContext::SetBacklog(size_t packets, size_t bytes, const InputStream& awaited) {
  backlog_ = packets;
  awaited_port_ = static_cast<int>(&awaited - inputs_.begin());
  const QueueBudget& budget = environment_.queue_budget;
  if (packets <= 1 || (packets < budget.packets && bytes < budget.bytes)) return;
  Fail(ResourceExhausted() << "its backlog has reached the budget with " << packets
                           << " packets of " << bytes << " bytes (queue_budget allows "
                           << budget.packets << " and " << budget.bytes
                           << "). They wait for stream \"" << awaited.Name() << "\".");
}

const std::string& CalculatorContext::CalculatorType() const {
  return contract_.GetNodeConfig().calculator();
}

}  // namespace weft
