// Calculators that choose, among the packets of one timestamp, which go on.

#include <algorithm>
#include <utility>

#include "mediapipe/calculators/core/gate_calculator.pb.h"
#include "weft/calculators/core/forwarding.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

void ForwardUntagged(CalculatorContext* cc) {
  InputStream* input = cc->Inputs().begin();
  for (OutputStream& output : PortsTagged(cc->Outputs())) Forward(*input++, output);
}

// Passes or blocks its untagged inputs. Each timestamp is decided afresh.
class GateCalculator : public Node {
 public:
  using Options = mediapipe::GateCalculatorOptions;

  static constexpr Input<bool>::SideFallback kAllow{"ALLOW"};
  static constexpr Input<bool>::SideFallback kDisallow{"DISALLOW"};
  static constexpr Output<bool>::Optional kStateChange{"STATE_CHANGE"};
  WEFT_NODE_CONTRACT(kAllow, kDisallow, kStateChange);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (kAllow(cc).IsConnected() && kDisallow(cc).IsConnected()) {
      return InvalidArgument() << "a GateCalculator takes ALLOW or DISALLOW, but not both";
    }
    if (cc->Inputs().NumEntries() == 0) return InvalidArgument() << "it needs an input stream";
    return MirrorTypes(PortsTagged(cc->Inputs()), PortsTagged(cc->Outputs()));
  }

  absl::Status Open(CalculatorContext* cc) override {
    const Options& options = cc->Options<Options>();
    inverted_ = kDisallow(cc).IsConnected();
    by_default_ = Control(cc).IsStream() ? options.empty_packets_as_allow() : options.allow();
    state_ = options.initial_gate_state();
    ForwardHeaders(PortsTagged(cc->Inputs()), PortsTagged(cc->Outputs()));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    const InputAccess<bool> control = Control(cc);
    const bool open = control.IsEmpty() ? by_default_ : *control != inverted_;
    const auto before = std::exchange(state_, open ? Options::GATE_ALLOW : Options::GATE_DISALLOW);
    if (before != state_ && before != Options::GATE_UNINITIALIZED) kStateChange(cc).Send(open);
    if (open) {
      ForwardUntagged(cc);
    } else if (!control.IsEmpty() && !control.IsStream()) {
      for (OutputStream& output : PortsTagged(cc->Outputs())) output.Close();
    }
    return absl::OkStatus();
  }

 private:
  InputAccess<bool> Control(CalculatorContext* cc) const {
    return inverted_ ? kDisallow(cc) : kAllow(cc);
  }

  bool inverted_ = false;
  bool by_default_ = false;
  Options::GateState state_ = Options::GATE_UNINITIALIZED;
};
WEFT_REGISTER_CALCULATOR(GateCalculator);

// Forwards the input that SELECT names, without waiting for the others if SELECT is a stream.
class MuxCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kInputs{"INPUT"};
  static constexpr Input<int>::SideFallback kSelect{"SELECT"};
  static constexpr Output<SameType<kInputs>> kOutput{"OUTPUT"};
  WEFT_NODE_CONTRACT(kInputs, kSelect, kOutput);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (!kInputs(cc).IsConnected()) return InvalidArgument() << "it needs an INPUT";
    if (!kSelect(cc).IsConnected()) {
      return InvalidArgument() << "it needs SELECT, as a stream or a side packet";
    }
    if (cc->Inputs().HasTag(kSelect.Tag())) cc->SetInputStreamHandler("MuxInputStreamHandler");
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    if (kSelect(cc).IsConnected()) return absl::OkStatus();
    return InvalidArgument() << "the side packet SELECT was not supplied";
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kSelect(cc).IsEmpty()) return absl::OkStatus();
    const int selected = *kSelect(cc);
    const auto input = kInputs(cc)[selected];
    if (!input.IsConnected()) {
      return InvalidArgument() << "SELECT is " << selected << ", but there are "
                               << kInputs(cc).Count() << " inputs";
    }
    if (!input.IsEmpty()) kOutput(cc).Send(input.Take());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(MuxCalculator);

// Forwards the first input that has a packet.
class MergeCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kInputs{""};
  static constexpr Output<AnyType> kOutput{""};
  WEFT_NODE_CONTRACT(kInputs, kOutput);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (kInputs(cc).IsConnected()) return absl::OkStatus();
    return InvalidArgument() << "it needs an untagged input";
  }

  absl::Status Process(CalculatorContext* cc) override {
    InputStream* const first = std::ranges::find_if_not(cc->Inputs(), &InputStream::IsEmpty);
    if (first != cc->Inputs().end()) kOutput(cc).Send(std::move(first->Value()));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(MergeCalculator);

// Forwards the timestamps at which every input has a packet.
class PacketInnerJoinCalculator : public CalculatorBase {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    cc->SetTimestampOffset(0);
    if (!cc->Inputs().HasTag("")) return InvalidArgument() << "it needs an untagged input";
    return MirrorTypes(PortsTagged(cc->Inputs()), PortsTagged(cc->Outputs()));
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (std::ranges::none_of(cc->Inputs(), &InputStream::IsEmpty)) ForwardUntagged(cc);
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(PacketInnerJoinCalculator);

// Sends true for a packet, and false when only the bound has moved.
class PacketPresenceCalculator : public Node {
 public:
  static constexpr Input<AnyType> kPacket{"PACKET"};
  static constexpr Output<bool> kPresence{"PRESENCE"};
  WEFT_NODE_CONTRACT(kPacket, kPresence);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->SetProcessTimestampBounds(true);
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    kPresence(cc).Send(!kPacket(cc).IsEmpty());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(PacketPresenceCalculator);

}  // namespace
}  // namespace weft::internal
