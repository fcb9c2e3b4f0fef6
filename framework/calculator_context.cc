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

const std::string& CalculatorContext::CalculatorType() const {
  return contract_.GetNodeConfig().calculator();
}

}  // namespace weft
