// Calculators that choose, among the packets of one timestamp, which go on.

#include <algorithm>
#include <utility>

#include "mediapipe/calculators/core/gate_calculator.pb.h"
#include "mediapipe/calculators/core/immediate_mux_calculator.pb.h"
#include "weft/calculators/core/forwarding.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

void ForwardUntagged(CalculatorContext* cc) {
  InputStream* input = cc->Inputs().begin();
  for (OutputStream& output : PortsTagged(cc->Outputs())) Forward(*input++, output);
}

class GateCalculator : public Node {
 public:
  using Options = mediapipe::GateCalculatorOptions;

  static constexpr Input<AnyType>::Multiple kIn{"", "The streams to pass or block, all together."};
  static constexpr Input<bool>::SideFallback kAllow{
      "ALLOW",
      "True passes the packets of its timestamp, and false blocks them. It excludes DISALLOW."};
  static constexpr Input<bool>::SideFallback kDisallow{
      "DISALLOW",
      "True blocks the packets of its timestamp, and false passes them. It excludes ALLOW."};
  static constexpr Output<SameType<kIn>>::Multiple kOut{
      "", "The packets that pass. There must be one output for each untagged input."};
  static constexpr Output<bool>::Optional kStateChange{
      "STATE_CHANGE",
      "True when the gate opens, and false when it shuts. Nothing is sent while it stays as it "
      "was."};
  WEFT_NODE_CONTRACT(
      Summary("Passes or blocks its untagged inputs, as ALLOW, DISALLOW or the option allow says. "
              "It does not remember the last control packet: at a timestamp that has none, "
              "empty_packets_as_allow decides. If a side packet shuts the gate, the untagged "
              "outputs close at the first input."),
      kIn, kAllow, kDisallow, kOut, kStateChange, ReadsOptions<Options>());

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

class MuxCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kInputs{
      "INPUT", "The streams to choose from. It needs at least one."};
  static constexpr Input<int>::SideFallback kSelect{
      "SELECT",
      "The index of the INPUT to forward, from 0. An index that no INPUT has is an error. It is "
      "required, as a stream or as a side packet."};
  static constexpr Output<SameType<kInputs>> kOutput{"OUTPUT", "The chosen input's packet."};
  WEFT_NODE_CONTRACT(
      Summary("Forwards the packet of the input that SELECT names, and drops those of the other "
              "inputs. If SELECT is a stream, it does not wait for the other inputs. It sends "
              "nothing at a timestamp where SELECT or the chosen input has no packet."),
      kInputs, kSelect, kOutput);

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

class ImmediateMuxCalculator : public Node {
 public:
  using Options = mediapipe::ImmediateMuxCalculatorOptions;

  static constexpr Input<AnyType>::Multiple kInputs{
      "", "The streams to merge, which must all have one type. It needs at least one."};
  static constexpr Output<AnyType>::Multiple kOutputs{
      "",
      "Output 0 is required, and has the forwarded packets. Output 1 gets a true for every input "
      "packet, forwarded or not, at that timestamp or else the next that is free."};
  WEFT_NODE_CONTRACT(
      Summary("Merges streams in the order in which their packets arrive, and drops each packet "
              "that is no later than one already forwarded. Give the node the "
              "ImmediateInputStreamHandler, since otherwise it waits for every input."),
      kInputs, kOutputs, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (!kInputs(cc).IsConnected()) return InvalidArgument() << "it needs an untagged input";
    const int outputs = kOutputs(cc).Count();
    if (outputs < 1 || outputs > 2) {
      return InvalidArgument() << "it needs one or two outputs, not " << outputs;
    }
    PacketType* const first = cc->Inputs().begin();
    for (PacketType& input : PortsTagged(cc->Inputs()).subspan(1)) input.SetSameAs(first);
    cc->Outputs().Index(0).SetSameAs(first);
    if (outputs == 2) cc->Outputs().Index(1).Set<bool>();
    if (cc->Options<Options>().process_timestamp_bounds()) {
      cc->SetProcessTimestampBounds(true);
      cc->SetTimestampOffset(TimestampDiff::Unset());
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    const Timestamp now = cc->InputTimestamp();
    if (std::ranges::all_of(cc->Inputs(), &InputStream::IsEmpty)) {
      for (OutputStream& output : cc->Outputs()) RaiseBound(output, now.NextAllowedInStream());
    }
    const auto merged = kOutputs(cc)[0], receipts = kOutputs(cc)[1];
    for (const auto input : kInputs(cc)) {
      if (input.IsEmpty()) continue;
      if (input.untyped().Timestamp() >= merged.NextTimestampBound()) merged.Send(input.Take());
      if (!receipts.IsClosed()) receipts.Send(true, std::max(now, receipts.NextTimestampBound()));
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(ImmediateMuxCalculator);

class MergeCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kInputs{
      "",
      "The streams to merge, in order of priority. It needs at least one. Their types may differ."};
  static constexpr Output<AnyType> kOutput{"", "The forwarded packets."};
  WEFT_NODE_CONTRACT(Summary("Merges several streams into one. At each timestamp, it forwards the "
                             "packet of the first input that has one, and drops the others."),
                     kInputs, kOutput);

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

class ValueOrDefaultCalculator : public Node {
 public:
  static constexpr Input<AnyType> kIn{"IN", "The stream that may have gaps."};
  static constexpr Input<AnyType> kTick{"TICK", "Says when to send. Its contents are not read."};
  static constexpr SideInput<SameType<kIn>> kDefault{"", "The value to send where IN has none."};
  static constexpr Output<SameType<kIn>> kOut{"OUT", "IN's packet, or else the default."};
  static constexpr Output<bool>::Optional kFlag{"FLAG", "True if OUT is the default."};
  WEFT_NODE_CONTRACT(Summary("Fills the gaps in a stream. It sends one packet for each TICK, and "
                             "drops IN's packets at other timestamps."),
                     kIn, kTick, kDefault, kOut, kFlag);

  absl::Status Process(CalculatorContext* cc) override {
    if (kTick(cc).IsEmpty()) return absl::OkStatus();
    const bool missing = kIn(cc).IsEmpty();
    kOut(cc).Send(missing ? kDefault(cc).untyped().At(cc->InputTimestamp()) : kIn(cc).Take());
    kFlag(cc).Send(missing);
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(ValueOrDefaultCalculator);

class PacketInnerJoinCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kIn{"", "The streams to join. It needs at least one."};
  static constexpr Output<SameType<kIn>>::Multiple kOut{
      "", "The packets that are kept. There must be one output for each input."};
  WEFT_NODE_CONTRACT(Summary("Forwards its inputs at the timestamps where every one of them has a "
                             "packet, and drops all other packets."),
                     kIn, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (!kIn(cc).IsConnected()) return InvalidArgument() << "it needs an untagged input";
    return MirrorTypes(PortsTagged(cc->Inputs()), PortsTagged(cc->Outputs()));
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (std::ranges::none_of(cc->Inputs(), &InputStream::IsEmpty)) ForwardUntagged(cc);
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(PacketInnerJoinCalculator);

class MakePairCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kIn{"", "Exactly two streams, of any types."};
  static constexpr Output<std::pair<Packet, Packet>> kOut{
      "", "The two inputs' packets. If only one input has a packet, the other half is empty."};
  WEFT_NODE_CONTRACT(Summary("Puts the packets that two streams have at a timestamp into a pair."),
                     kIn, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (kIn(cc).Count() == 2) return absl::OkStatus();
    return InvalidArgument() << "it needs two inputs, not " << kIn(cc).Count();
  }

  absl::Status Process(CalculatorContext* cc) override {
    kOut(cc).Send(std::pair(kIn(cc)[0].Take(), kIn(cc)[1].Take()));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(MakePairCalculator);

class PacketPresenceCalculator : public Node {
 public:
  static constexpr Input<AnyType> kPacket{"PACKET",
                                          "The stream to watch. Its contents are not read."};
  static constexpr Output<bool> kPresence{
      "PRESENCE",
      "True for each packet, and false when the input's timestamp bound moves on without one."};
  WEFT_NODE_CONTRACT(Summary("Tells whether a stream has a packet at a timestamp. Several moves of "
                             "the input's timestamp bound may arrive as one, so which skipped "
                             "timestamps get a false depends on timing."),
                     kPacket, kPresence);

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
