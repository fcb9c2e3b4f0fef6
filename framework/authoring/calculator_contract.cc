#include "weft/framework/calculator_contract.h"

#include "mediapipe/framework/calculator.pb.h"

namespace weft {

CalculatorContract::CalculatorContract(const NodeConfig& node, std::string name,
                                       const internal::NodePorts& ports,
                                       internal::NodeOptions options)
    : node_(node),
      name_(std::move(name)),
      inputs_(ports.inputs),
      outputs_(ports.outputs),
      side_inputs_(ports.side_inputs),
      side_outputs_(ports.side_outputs),
      options_(std::move(options)) {}

const CalculatorOptions& CalculatorContract::Options() const { return node_.options(); }

int CalculatorContract::GetMaxInFlight() const {
  return std::max(1, node_.max_in_flight() != 0 ? node_.max_in_flight() : max_in_flight_);
}

void CalculatorContract::SetInputStreamHandlerOptions(const MediaPipeOptions& options) {
  handler_options_ = std::make_shared<MediaPipeOptions>(options);
}

const MediaPipeOptions& CalculatorContract::GetInputStreamHandlerOptions() const {
  return handler_options_ ? *handler_options_ : MediaPipeOptions::default_instance();
}

}  // namespace weft
