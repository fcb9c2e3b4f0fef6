#include "weft/framework/testing/calculator_runner.h"

#include "weft/framework/testing/node_text.h"

namespace weft {
namespace {

using internal::ParseNodeOrThrow;
using internal::PortsOrThrow;

NodeConfig UntaggedNode(const std::string& calculator, const std::string& options_text, int inputs,
                        int outputs, int side_packets) {
  NodeConfig node = ParseNodeOrThrow("options { " + options_text + "\n}");
  node.set_calculator(calculator);
  for (int i = 0; i < inputs; ++i) node.add_input_stream("input_" + std::to_string(i));
  for (int i = 0; i < outputs; ++i) node.add_output_stream("output_" + std::to_string(i));
  for (int i = 0; i < side_packets; ++i) node.add_input_side_packet("side_" + std::to_string(i));
  return node;
}

NodeConfig WithoutExternalInputs(NodeConfig node) {
  node.mutable_input_side_packet()->MergeFrom(node.external_input());
  node.clear_external_input();
  return node;
}

// Calls `visit` with the name and the item of each port.
template <typename T, typename Visit>
absl::Status ForEachPort(Collection<T>& ports, Visit visit) {
  for (auto id = ports.BeginId(); id < ports.EndId(); ++id) {
    WEFT_RETURN_IF_ERROR(visit(ports.TagMap()->Names()[id.value()], ports.Get(id)));
  }
  return absl::OkStatus();
}

}  // namespace

CalculatorRunner::CalculatorRunner(NodeConfig node)
    : node_(WithoutExternalInputs(std::move(node))),
      inputs_(PortsOrThrow(node_, internal::kInputs)),
      outputs_(PortsOrThrow(node_, internal::kOutputs)),
      side_inputs_(PortsOrThrow(node_, internal::kSideInputs)),
      side_outputs_(PortsOrThrow(node_, internal::kSideOutputs)) {}

CalculatorRunner::CalculatorRunner(const std::string& node_text)
    : CalculatorRunner(ParseNodeOrThrow(node_text)) {}

CalculatorRunner::CalculatorRunner(const std::string& calculator, const std::string& options_text,
                                   int inputs, int outputs, int side_packets)
    : CalculatorRunner(UntaggedNode(calculator, options_text, inputs, outputs, side_packets)) {}

absl::Status CalculatorRunner::Run() {
  if (!initialized_) WEFT_RETURN_IF_ERROR(InitializeGraph());
  initialized_ = true;
  for (StreamContents& output : outputs_) output = {};

  PacketMap side_packets;
  PacketMap headers;
  for (int port = 0; port < side_inputs_.NumEntries(); ++port) {
    side_packets[side_inputs_.TagMap()->Names()[port]] = side_inputs_.begin()[port];
  }
  for (int port = 0; port < inputs_.NumEntries(); ++port) {
    headers[inputs_.TagMap()->Names()[port]] = inputs_.begin()[port].header;
  }
  WEFT_RETURN_IF_ERROR(graph_.StartRun(side_packets, headers));
  if (absl::Status fed = FeedInputs(); !fed.ok()) {
    graph_.Cancel();
    graph_.WaitUntilDone().IgnoreError();
    return fed;
  }
  WEFT_RETURN_IF_ERROR(graph_.WaitUntilDone());

  WEFT_RETURN_IF_ERROR(ForEachPort(side_outputs_, [this](const std::string& name, Packet& packet) {
    packet = graph_.GetOutputSidePacket(name).value_or(Packet());
    return absl::OkStatus();
  }));
  return ForEachPort(outputs_, [this](const std::string& name, StreamContents& output) {
    output.header = graph_.GetStreamHeader(name).value_or(Packet());
    return absl::OkStatus();
  });
}

// On the application's thread, nothing runs until all the inputs are queued.
absl::Status CalculatorRunner::InitializeGraph() {
  CalculatorGraphConfig config = internal::GraphAround(node_);
  config.add_executor()->set_type("ApplicationThreadExecutor");
  WEFT_RETURN_IF_ERROR(graph_.Initialize(config));
  return ForEachPort(outputs_, [this](const std::string& name, StreamContents& output) {
    return graph_.ObserveOutputStream(name, [&output](const Packet& packet) {
      output.packets.push_back(packet);
      return absl::OkStatus();
    });
  });
}

absl::Status CalculatorRunner::FeedInputs() {
  WEFT_RETURN_IF_ERROR(ForEachPort(
      inputs_, [this](const std::string& name, const StreamContents& input) -> absl::Status {
        for (const Packet& packet : input.packets) {
          WEFT_RETURN_IF_ERROR(graph_.AddPacketToInputStream(name, packet));
        }
        return absl::OkStatus();
      }));
  return graph_.CloseAllInputStreams();
}

}  // namespace weft
