#include <algorithm>
#include <vector>

#include "mediapipe/calculators/core/packet_cloner_calculator.pb.h"
#include "weft/calculators/core/forwarding.h"

namespace weft::internal {
namespace {

// At each packet of the tick, sends the latest packet of every other input. The tick is tagged TICK
// or else is the last untagged input; either way it is the last port.
class PacketClonerCalculator : public CalculatorBase {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    cc->SetProcessTimestampBounds(true);
    std::span<PacketType> data = PortsTagged(cc->Inputs());
    if (cc->Inputs().HasTag("TICK")) {
      cc->Inputs().Tag("TICK").SetAny();
    } else if (data.empty()) {
      return InvalidArgument() << "it needs a TICK input";
    } else {
      data.back().SetAny();
      data = data.first(data.size() - 1);
    }
    return MirrorTypes(data, PortsTagged(cc->Outputs()));
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto& options = cc->Options<mediapipe::PacketClonerCalculatorOptions>();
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
    const Packet& tick = input->Value();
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
