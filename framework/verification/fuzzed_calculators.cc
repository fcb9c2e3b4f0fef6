// Calculators for fuzzed graphs to name. They are never run, so only their contracts differ.

#include "weft/framework/conversion.h"
#include "weft/framework/node.h"
#include "weft/framework/subgraph.h"
#include "weft/framework/testing/test_options.pb.h"

namespace weft {
namespace {

absl::StatusOr<float> ToFloat(const int& value) { return static_cast<float>(value); }
WEFT_REGISTER_CONVERSION(ToFloat);

class NeverRun : public CalculatorBase {
  absl::Status Process(CalculatorContext* /*cc*/) override { return absl::OkStatus(); }
};

// Takes any ports. Those tagged INT, TEXT, NUMBER or NONE have a type.
struct Tagged : NeverRun {
  static absl::Status GetContract(CalculatorContract* cc) {
    for (PacketTypeSet* ports :
         {&cc->Inputs(), &cc->Outputs(), &cc->InputSidePackets(), &cc->OutputSidePackets()}) {
      for (auto id = ports->BeginId(); id < ports->EndId(); ++id) {
        const std::string tag = ports->TagAndIndexFromId(id).first;
        PacketType& port = ports->Get(id).SetAny();
        if (tag == "INT") port.Set<int>();
        if (tag == "TEXT") port.Set<std::string>();
        if (tag == "NUMBER") port.SetOneOf<int, float>();
        if (tag == "NONE") port.SetNone();
      }
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(Tagged);

// Each output carries what the input at its place does, and all side packets what the first does.
struct Relay : NeverRun {
  static absl::Status GetContract(CalculatorContract* cc) {
    for (auto id = cc->Inputs().BeginId(); id < cc->Inputs().EndId(); ++id) {
      cc->Outputs().Get(id).SetSameAs(&cc->Inputs().Get(id).SetAny());
    }
    for (PacketType& port : cc->InputSidePackets()) port.SetSameAs(&cc->Inputs().Index(0));
    for (PacketType& port : cc->OutputSidePackets()) port.SetSameAs(&cc->Inputs().Index(0));
    cc->SetInputStreamHandler("ImmediateInputStreamHandler");
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(Relay);

struct Typed : Node {
  static constexpr Input<float> kValue{"VALUE"};
  static constexpr Input<int>::Multiple kCounts{"INT"};
  static constexpr SideInput<std::string>::Optional kLabel{"TEXT"};
  static constexpr Output<float>::Optional kResult{"VALUE"};
  WEFT_NODE_CONTRACT(kValue, kCounts, kLabel, kResult);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<TestOptions>();
    if (options.size() < 0) return InvalidArgument() << "size is negative";
    if (options.has_inner()) throw std::runtime_error("inner is set");
    return absl::OkStatus();
  }
  absl::Status Process(CalculatorContext* /*cc*/) override { return absl::OkStatus(); }
};
WEFT_REGISTER_CALCULATOR(Typed);

// Stands for one node like itself, of the calculator that its options' label names.
class Wrapper final : public Subgraph {
  absl::StatusOr<CalculatorGraphConfig> GetConfig(SubgraphContext* context) override {
    CalculatorGraphConfig config;
    NodeConfig& node = *config.add_node() = context->OriginalNode();
    node.set_calculator(context->Options<TestOptions>().label());
    *config.mutable_input_stream() = node.input_stream();
    *config.mutable_output_stream() = node.output_stream();
    return config;
  }
};
WEFT_REGISTER_SUBGRAPH(Wrapper);

}  // namespace
}  // namespace weft
