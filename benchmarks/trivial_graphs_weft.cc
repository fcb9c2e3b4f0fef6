#include "weft/benchmarks/trivial_graphs.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

class CountingSource final : public Node {
 public:
  static constexpr SideInput<Workload> kWorkload{""};
  static constexpr Output<int64_t> kOut{""};
  WEFT_NODE_CONTRACT(kWorkload, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (next_ == kWorkload(cc)->packets) return StatusStop();
    kOut(cc).Send(next_, Timestamp(next_));
    ++next_;
    return absl::OkStatus();
  }

 private:
  int64_t next_ = 0;
};
WEFT_REGISTER_CALCULATOR(CountingSource);

class SpinningNode final : public Node {
 public:
  static constexpr SideInput<Workload> kWorkload{""};
  static constexpr Input<int64_t> kIn{""};
  static constexpr Output<int64_t> kOut{""};
  WEFT_NODE_CONTRACT(kWorkload, kIn, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    Spin(kWorkload(cc)->work);
    kOut(cc).Send(kIn(cc).Take());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(SpinningNode);

class CountingSink final : public Node {
 public:
  static constexpr SideInput<Workload> kWorkload{""};
  static constexpr Input<int64_t>::Multiple kIn{""};
  WEFT_NODE_CONTRACT(kWorkload, kIn);

  absl::Status Process(CalculatorContext* cc) override {
    for (const auto input : kIn(cc)) count_ += !input.IsEmpty();
    return absl::OkStatus();
  }
  absl::Status Close(CalculatorContext* cc) override {
    WEFT_RET_CHECK(count_ == kWorkload(cc)->packets * kIn(cc).Count());
    return absl::OkStatus();
  }

 private:
  int64_t count_ = 0;
};
WEFT_REGISTER_CALCULATOR(CountingSink);

CalculatorGraphConfig MakeConfig(const Workload& workload) {
  CalculatorGraphConfig config;
  const auto add_node = [&config](const std::string& calculator) -> NodeConfig& {
    NodeConfig& node = *config.add_node();
    node.set_calculator(calculator);
    if (calculator != "PassThroughCalculator") node.add_input_side_packet("workload");
    return node;
  };
  const auto stream = [](int index) { return "s" + std::to_string(index); };

  if (workload.fed_by_application) {
    config.add_input_stream(stream(0));
  } else {
    add_node("CountingSource").add_output_stream(stream(0));
  }
  const bool is_chain = workload.topology == Topology::kChain;
  for (int i = 1; i <= workload.nodes; ++i) {
    NodeConfig& node =
        add_node(workload.work.count() > 0 ? "SpinningNode" : "PassThroughCalculator");
    node.add_input_stream(stream(is_chain ? i - 1 : 0));
    node.add_output_stream(stream(i));
  }
  NodeConfig& sink = add_node("CountingSink");
  for (int i = is_chain ? workload.nodes : 1; i <= workload.nodes; ++i) {
    sink.add_input_stream(stream(i));
  }
  return config;
}

absl::Status Run(const Workload& workload) {
  CalculatorGraph graph;
  graph.SetOptions({.threads = workload.threads});
  WEFT_RETURN_IF_ERROR(graph.Initialize(MakeConfig(workload)));
  WEFT_RETURN_IF_ERROR(graph.StartRun({{"workload", MakePacket<Workload>(workload)}}));
  for (int64_t t = 0; workload.fed_by_application && t < workload.packets; ++t) {
    WEFT_RETURN_IF_ERROR(
        graph.AddPacketToInputStream("s0", MakePacket<int64_t>(t).At(Timestamp(t))));
  }
  WEFT_RETURN_IF_ERROR(graph.CloseAllInputStreams());
  return graph.WaitUntilDone();
}

}  // namespace

void RunOnWeft(const Workload& workload) {
  if (absl::Status status = Run(workload); !status.ok()) throw StatusError(std::move(status));
}

}  // namespace weft::internal
