#include <algorithm>
#include <vector>

#include "mediapipe/calculators/core/packet_cloner_calculator.pb.h"
#include "weft/calculators/core/forwarding.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

class PacketClonerCalculator : public Node {
 public:
  using Options = mediapipe::PacketClonerCalculatorOptions;

  static constexpr Input<AnyType>::Multiple kIn{
      "", "The streams to repeat. If TICK is not connected, the last of them is the tick instead."};
  static constexpr Input<AnyType>::Optional kTick{"TICK",
                                                  "Says when to send. Its contents are not read."};
  static constexpr Output<SameType<kIn>>::Multiple kOut{
      "",
      "The latest packet, at or before the tick, of the input with the same index. There must be "
      "one output for each input but the tick."};
  WEFT_NODE_CONTRACT(
      Summary("At each packet of a tick stream, sends the latest packet of every other input "
              "again, with the tick's timestamp. Use it to pair a slow stream with a fast one. An "
              "input that has had no packet yet gives no output."),
      kIn, kTick, kOut, ReadsOptions<Options>(), TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->SetProcessTimestampBounds(true);
    std::span<PacketType> data = PortsTagged(cc->Inputs());
    if (!kTick(cc).IsConnected()) {
      if (data.empty()) return InvalidArgument() << "it needs a TICK input";
      data = data.first(data.size() - 1);
    }
    return MirrorTypes(data, PortsTagged(cc->Outputs()));
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto& options = cc->Options<Options>();
    const bool packets_only = options.output_packets_only_when_all_inputs_received();
    withholds_packets_ = packets_only || options.output_only_when_all_inputs_received();
    withholds_bounds_ = withholds_packets_ && !packets_only;
    latest_.resize(cc->Outputs().NumEntries());
    ForwardHeaders(PortsTagged(cc->Inputs()), PortsTagged(cc->Outputs()));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    InputStream* input = cc->Inputs().begin();
    for (Packet& latest : latest_) {
      if (!input->IsEmpty()) latest = std::move(input->Value());
      ++input;
    }
    const Packet& tick = input->Value();  // Tagged or not, it is the last port.
    const Timestamp now = cc->InputTimestamp();
    if (tick.IsEmpty() && tick.Timestamp() != now) return absl::OkStatus();
    if (withholds_packets_ && std::ranges::none_of(latest_, &Packet::IsEmpty)) {
      withholds_packets_ = withholds_bounds_ = false;
    }

    const bool sends = !tick.IsEmpty() && !withholds_packets_;
    OutputStream* output = cc->Outputs().begin();
    for (const Packet& latest : latest_) {
      if (sends && !latest.IsEmpty()) {
        output->AddPacket(latest.At(now));
      } else if (!withholds_bounds_) {
        RaiseBound(*output, now.NextAllowedInStream());
      }
      ++output;
    }
    return absl::OkStatus();
  }

 private:
  std::vector<Packet> latest_;
  bool withholds_packets_ = false;
  bool withholds_bounds_ = false;
};
WEFT_REGISTER_CALCULATOR(PacketClonerCalculator);

}  // namespace
}  // namespace weft::internal
