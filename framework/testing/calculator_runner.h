// Runs one node over lists of packets, for tests.
//
//   CalculatorRunner runner("calculator: 'ScaleCalculator' input_stream: 'a' output_stream: 'b'");
//   runner.MutableInputs()->Index(0).packets.push_back(MakePacket<float>(1).At(Timestamp(0)));
//   WEFT_ASSERT_OK(runner.Run());
//   EXPECT_EQ(runner.Outputs().Index(0).packets[0].Get<float>(), 2);

#ifndef WEFT_FRAMEWORK_TESTING_CALCULATOR_RUNNER_H_
#define WEFT_FRAMEWORK_TESTING_CALCULATOR_RUNNER_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "weft/framework/calculator_graph.h"
#include "weft/framework/streams.h"

namespace weft {

// The constructors throw StatusError if the node's text or its ports are malformed.
class CalculatorRunner {
 public:
  struct StreamContents {
    std::vector<Packet> packets;
    Packet header;
  };
  using StreamContentsSet = Collection<StreamContents>;

  explicit CalculatorRunner(NodeConfig node);
  // The fields of a node, in text format.
  explicit CalculatorRunner(const std::string& node_text);
  // With untagged ports. `options_text` is the body of the node's `options`.
  CalculatorRunner(const std::string& calculator, const std::string& options_text, int inputs,
                   int outputs, int side_packets);

  StreamContentsSet* MutableInputs() { return &inputs_; }
  PacketSet* MutableSidePackets() { return &side_inputs_; }
  // For services and options.
  CalculatorGraph& graph() { return graph_; }

  // Feeds all the inputs, closes them and waits. May be repeated.
  absl::Status Run();

  const StreamContentsSet& Outputs() const { return outputs_; }
  const PacketSet& OutputSidePackets() const { return side_outputs_; }
  // `name` is "<node>-<counter>".
  Counter* GetCounter(const std::string& name) {
    return graph_.GetCounterFactory()->GetCounter(name);
  }
  std::map<std::string, int64_t> GetCountersValues() {
    return graph_.GetCounterFactory()->GetCountersValues();
  }

 private:
  absl::Status InitializeGraph();
  absl::Status FeedInputs();

  NodeConfig node_;
  StreamContentsSet inputs_, outputs_;
  PacketSet side_inputs_, side_outputs_;
  CalculatorGraph graph_;
  bool initialized_ = false;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_TESTING_CALCULATOR_RUNNER_H_
