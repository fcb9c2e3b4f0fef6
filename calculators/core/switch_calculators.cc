// The calculators around a SwitchContainer's nodes: sequencer -> demux -> channels -> mux.

#include <algorithm>
#include <vector>

#include "mediapipe/framework/tool/switch_container.pb.h"
#include "weft/calculators/core/backlog.h"
#include "weft/calculators/core/switch_ports.h"

namespace weft::internal {
namespace {

using mediapipe::SwitchContainerOptions;

class PacketSequencerCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kInputs{
      "INPUT", "The streams whose packets get new timestamps. It needs at least one."};
  static constexpr Input<AnyType>::Multiple kTicks{
      "TICK",
      "The streams to fit into. Their packets and timestamp bounds move the outputs' time on. "
      "Their contents are not read."};
  static constexpr Output<SameType<kInputs>>::Multiple kOutputs{
      "OUTPUT", "The packets of the INPUT with the same index. There must be one for each INPUT."};
  WEFT_NODE_CONTRACT(
      Summary("Gives packets new timestamps, so that they fit into other streams at the point "
              "where they arrive. Each INPUT packet gets the first timestamp that is after both "
              "the ticks so far and the previous packet of its output. SwitchContainer uses it for "
              "its control stream."),
      kInputs, kTicks, kOutputs, StreamHandler("ImmediateInputStreamHandler"),
      TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->SetProcessTimestampBounds(true);
    if (!kInputs(cc).IsConnected()) return InvalidArgument() << "it needs an INPUT";
    return MirrorTypes(PortsTagged(cc->Inputs(), kInputs.Tag()),
                       PortsTagged(cc->Outputs(), kOutputs.Tag()));
  }

  absl::Status Process(CalculatorContext* cc) override {
    const Timestamp now = cc->InputTimestamp();
    bool ticked = false;
    for (const auto tick : kTicks(cc)) {
      // One tick's end says nothing of the others.
      ticked |= tick.timestamp() == now && !(tick.IsEmpty() && tick.IsDone());
    }
    OutputStream* output = cc->Outputs().begin();
    for (const auto input : kInputs(cc)) {
      const Timestamp free = std::max(output->NextTimestampBound(), Timestamp::Min());
      if (!input.IsEmpty() && free.IsRangeValue()) output->AddPacket(input.Take().At(free));
      if (ticked) RaiseBound(*output, std::max(now, Timestamp::Min()).NextAllowedInStream());
      ++output;
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(PacketSequencerCalculator);

// A port outside the channels, and its counterpart in each of them.
struct Fork {
  CollectionItemId trunk;
  std::vector<CollectionItemId> branches;
};

// Gives a fork for each port of `trunks`, except SELECT and ENABLE.
template <typename Trunks, typename Branches>
std::vector<Fork> FindForks(const Trunks& trunks, const Branches& branches) {
  std::vector<Fork> forks;
  for (auto id = trunks.BeginId(); id < trunks.EndId(); ++id) {
    const auto [tag, index] = trunks.TagAndIndexFromId(id);
    if (IsControlTag(tag)) continue;
    Fork& fork = forks.emplace_back(Fork{id});
    for (int channel = 0;; ++channel) {
      const CollectionItemId branch = branches.GetId(ChannelTag(channel, tag), index);
      if (!branch.IsValid()) break;
      fork.branches.push_back(branch);
    }
  }
  return forks;
}

// What the demux and the mux share: following the control, and working off what waits for it.
class Switch : public Node {
 public:
  absl::Status Process(CalculatorContext* cc) final {
    if (has_control_stream_) WEFT_RETURN_IF_ERROR(ReceiveControl(cc));
    for (Lane& lane : lanes_) {
      Receive(cc, lane);
      Route(cc, lane);
    }
    TellBacklog(cc);
    return absl::OkStatus();
  }

  absl::Status Close(CalculatorContext* cc) final {
    decided_before_ = Timestamp::OneOverPostStream();
    for (Lane& lane : lanes_) {
      std::ranges::for_each(lane.backlogs, &Backlog::End);
      Route(cc, lane);
    }
    return absl::OkStatus();
  }

 protected:
  // One data stream. Each goes through the changes of channel at its own pace.
  struct Lane {
    Fork ports;
    Timeline<int> channel;
    std::vector<Backlog> backlogs;  // One for each of its inputs.
  };

  static absl::Status UseControls(CalculatorContract* cc) {
    cc->SetProcessTimestampBounds(true);
    if (!kSelect(cc).IsConnected() || !kEnable(cc).IsConnected()) return absl::OkStatus();
    return InvalidArgument() << "give SELECT or ENABLE, but not both";
  }

  // kAnyTag admits every port. This undoes that, so that one which belongs to no fork is refused.
  static void ClearDataTypes(CalculatorContract* cc) {
    for (PacketTypeSet* inputs : {&cc->Inputs(), &cc->InputSidePackets()}) {
      for (auto id = inputs->BeginId(); id < inputs->EndId(); ++id) {
        if (!IsControlTag(inputs->TagAndIndexFromId(id).first)) inputs->Get(id) = PacketType();
      }
    }
    std::ranges::fill(cc->Outputs(), PacketType());
    std::ranges::fill(cc->OutputSidePackets(), PacketType());
  }

  // Returns the initial channel.
  absl::StatusOr<int> Start(CalculatorContext* cc, const std::vector<Fork>& streams,
                            const std::vector<Fork>& side_packets) {
    for (const std::vector<Fork>* forks : {&streams, &side_packets}) {
      for (const Fork& fork : *forks) channels_ = std::min(channels_, fork.branches.size());
    }
    const auto& options = cc->Options<SwitchContainerOptions>();
    int channel = options.has_select() ? options.select() : options.enable();
    channel = kSideSelect(cc).GetOr(channel);
    if (!kSideEnable(cc).IsEmpty()) channel = *kSideEnable(cc);
    WEFT_RETURN_IF_ERROR(CheckChannel(channel));

    for (const Fork& fork : streams) lanes_.push_back({fork, Timeline(channel)});
    has_control_stream_ = kSelect(cc).IsConnected() || kEnable(cc).IsConnected();
    if (has_control_stream_) decided_before_ = Timestamp::PreStream();
    return channel;
  }

  // How far the lane's current channel is known to be active.
  Timestamp ActiveUntil(const Lane& lane) const {
    return std::min(lane.channel.end(), decided_before_);
  }

  std::vector<Lane> lanes_;

 private:
  virtual void Receive(CalculatorContext* cc, Lane& lane) = 0;
  virtual void Route(CalculatorContext* cc, Lane& lane) = 0;

  // The input that the lane's next output would come from.
  virtual CollectionItemId ActiveInput(const Lane& lane) const = 0;

  void TellBacklog(CalculatorContext* cc) const {
    size_t packets = 0;
    size_t bytes = 0;
    CollectionItemId awaited(0);
    for (const Lane& lane : lanes_) {
      for (const Backlog& backlog : lane.backlogs) {
        if (backlog.empty()) continue;
        packets += backlog.size();
        bytes += backlog.bytes();
        awaited = backlog.next() < decided_before_
                      ? ActiveInput(lane)
                      : cc->Inputs().GetId(kSelect(cc).IsConnected() ? "SELECT" : "ENABLE", 0);
      }
    }
    cc->SetBacklog(packets, bytes, cc->Inputs().Get(awaited));
  }

  absl::Status CheckChannel(int channel) const {
    if (channel >= 0 && static_cast<size_t>(channel) < channels_) return absl::OkStatus();
    return InvalidArgument() << "channel " << channel
                             << " is selected, but there is no such channel";
  }

  absl::Status ReceiveControl(CalculatorContext* cc) {
    const bool is_select = kSelect(cc).IsConnected();
    const Packet& control = is_select ? kSelect(cc).untyped() : kEnable(cc).untyped();
    decided_before_ = std::max(decided_before_, BoundAfter(control));
    if (control.IsEmpty()) return absl::OkStatus();
    const int channel = is_select ? control.Get<int>() : control.Get<bool>();
    WEFT_RETURN_IF_ERROR(CheckChannel(channel));
    for (Lane& lane : lanes_) {
      lane.channel.Set(control.Timestamp(), channel);
      // No call could tell that a channel has reached Min, so there is no waiting for that.
      lane.channel.AdvanceTo(Timestamp::Min());
    }
    return absl::OkStatus();
  }

  size_t channels_ = SIZE_MAX;
  bool has_control_stream_ = false;
  Timestamp decided_before_ = Timestamp::OneOverPostStream();
};

class SwitchDemuxCalculator final : public Switch {
 public:
  static constexpr Input<AnyType>::Multiple kIn{kAnyTag, "The data streams, tagged or not."};
  static constexpr SideInput<AnyType>::Multiple kSideIn{kAnyTag, "Side packets for every channel."};
  static constexpr Output<SameType<kIn>>::Multiple kOut{
      kAnyTag,
      "The tag must be C<n>__TAG, such as C0__IMAGE. It has the packets of the input TAG while "
      "channel n is active, and always has its header."};
  static constexpr SideOutput<SameType<kSideIn>>::Multiple kSideOut{
      kAnyTag,
      "The tag must be C<n>__TAG. It has the input side packet TAG, whether channel n is active or "
      "not."};
  WEFT_NODE_CONTRACT(
      Summary("Sends its inputs to the active one of several channels. It is the first half of a "
              "SwitchContainer, which is easier to use. If SELECT or ENABLE is a stream, a packet "
              "waits until that stream has reached its timestamp."),
      kIn, kSelect, kEnable, kSideIn, kSideSelect, kSideEnable, kOut, kSideOut,
      ReadsOptions<SwitchContainerOptions>(), TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (!cc->Options<SwitchContainerOptions>().synchronize_io()) {
      cc->SetInputStreamHandler("ImmediateInputStreamHandler");
    }
    ClearDataTypes(cc);
    DeclareForks(cc->Inputs(), cc->Outputs());
    DeclareForks(cc->InputSidePackets(), cc->OutputSidePackets());
    return UseControls(cc);
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto side_packets = FindForks(cc->InputSidePackets(), cc->OutputSidePackets());
    WEFT_RETURN_IF_ERROR(Start(cc, FindForks(cc->Inputs(), cc->Outputs()), side_packets).status());
    for (const auto& [trunk, branches] : side_packets) {
      for (const CollectionItemId branch : branches) {
        cc->OutputSidePackets().Get(branch).Set(cc->InputSidePackets().Get(trunk));
      }
    }
    for (Lane& lane : lanes_) {
      lane.backlogs.resize(1);
      for (const CollectionItemId branch : lane.ports.branches) {
        cc->Outputs().Get(branch).SetHeader(cc->Inputs().Get(lane.ports.trunk).Header());
      }
    }
    return absl::OkStatus();
  }

 private:
  static void DeclareForks(PacketTypeSet& inputs, PacketTypeSet& outputs) {
    for (const auto& [trunk, branches] : FindForks(inputs, outputs)) {
      const PacketType& type = inputs.Get(trunk).SetAny();
      for (const CollectionItemId branch : branches) outputs.Get(branch).SetSameAs(&type);
    }
  }

  CollectionItemId ActiveInput(const Lane& lane) const override { return lane.ports.trunk; }

  void Receive(CalculatorContext* cc, Lane& lane) override {
    lane.backlogs[0].Receive(cc->Inputs().Get(lane.ports.trunk));
  }

  void Route(CalculatorContext* cc, Lane& lane) override {
    Backlog& data = lane.backlogs[0];
    while (true) {
      OutputStream& output = cc->Outputs().Get(lane.ports.branches[lane.channel.current()]);
      const Timestamp until = ActiveUntil(lane);
      while (data.HasPacketBefore(until)) output.AddPacket(data.Pop());
      RaiseBound(output, std::min(data.next(), until));
      if (data.next() < lane.channel.end()) break;
      lane.channel.AdvanceTo(until);
    }
    if (data.next() <= Timestamp::PostStream()) return;
    for (const CollectionItemId branch : lane.ports.branches) cc->Outputs().Get(branch).Close();
  }
};
WEFT_REGISTER_CALCULATOR(SwitchDemuxCalculator);

class SwitchMuxCalculator final : public Switch {
 public:
  static constexpr Input<AnyType>::Multiple kIn{
      kAnyTag,
      "The tag must be C<n>__TAG, such as C0__IMAGE. It is channel n's stream for the output TAG. "
      "The channels' types may differ."};
  static constexpr SideInput<AnyType>::Multiple kSideIn{
      kAnyTag,
      "The tag must be C<n>__TAG. It is channel n's value for the output side packet TAG."};
  static constexpr Output<AnyType>::Multiple kOut{
      kAnyTag, "The active channel's packets, with the initial channel's header."};
  static constexpr SideOutput<AnyType>::Multiple kSideOut{kAnyTag,
                                                          "The initial channel's side packet."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Forwards the streams of the active one of several channels, and drops the packets of "
          "the others. It is the second half of a SwitchContainer, which is easier to use. It "
          "leaves a channel only when that has finished every timestamp for which it was active."),
      kIn, kSelect, kEnable, kSideIn, kSideSelect, kSideEnable, kOut, kSideOut,
      ReadsOptions<SwitchContainerOptions>(), StreamHandler("ImmediateInputStreamHandler"),
      TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    ClearDataTypes(cc);
    DeclareForks(cc->Outputs(), cc->Inputs());
    DeclareForks(cc->OutputSidePackets(), cc->InputSidePackets());
    return UseControls(cc);
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto side_packets = FindForks(cc->OutputSidePackets(), cc->InputSidePackets());
    WEFT_ASSIGN_OR_RETURN(const int channel,
                          Start(cc, FindForks(cc->Outputs(), cc->Inputs()), side_packets));
    for (const auto& [trunk, branches] : side_packets) {
      cc->OutputSidePackets().Get(trunk).Set(cc->InputSidePackets().Get(branches[channel]));
    }
    for (Lane& lane : lanes_) {
      const auto& [trunk, branches] = lane.ports;
      lane.backlogs.resize(branches.size());
      cc->Outputs().Get(trunk).SetHeader(cc->Inputs().Get(branches[channel]).Header());
    }
    return absl::OkStatus();
  }

 private:
  // The channels need not agree on a type.
  static void DeclareForks(PacketTypeSet& outputs, PacketTypeSet& inputs) {
    for (const auto& [trunk, branches] : FindForks(outputs, inputs)) {
      outputs.Get(trunk).SetAny();
      for (const CollectionItemId branch : branches) inputs.Get(branch).SetAny();
    }
  }

  CollectionItemId ActiveInput(const Lane& lane) const override {
    return lane.ports.branches[lane.channel.current()];
  }

  void Receive(CalculatorContext* cc, Lane& lane) override {
    for (size_t channel = 0; channel < lane.backlogs.size(); ++channel) {
      lane.backlogs[channel].Receive(cc->Inputs().Get(lane.ports.branches[channel]));
    }
  }

  void Route(CalculatorContext* cc, Lane& lane) override {
    OutputStream& output = cc->Outputs().Get(lane.ports.trunk);
    while (true) {
      Backlog& active = lane.backlogs[lane.channel.current()];
      const Timestamp until = ActiveUntil(lane);
      active.DropBefore(output.NextTimestampBound());
      while (active.HasPacketBefore(until)) output.AddPacket(active.Pop());
      RaiseBound(output, std::min(active.next(), until));
      if (active.next() < lane.channel.end()) break;
      lane.channel.AdvanceTo(until);
    }
    for (Backlog& backlog : lane.backlogs) backlog.DropBefore(output.NextTimestampBound());
  }
};
WEFT_REGISTER_CALCULATOR(SwitchMuxCalculator);

}  // namespace
}  // namespace weft::internal
