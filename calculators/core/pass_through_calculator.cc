#include "weft/framework/calculator.h"

namespace weft {
namespace {

// Forwards each input stream, with its header, to the output of the same tag and index. Side
// packets are forwarded likewise, if the node has any output side packets.
class PassThroughCalculator : public CalculatorBase {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    cc->SetTimestampOffset(0);
    WEFT_RETURN_IF_ERROR(Mirror(cc->Inputs(), cc->Outputs())) << "streams";
    for (PacketType& side_input : cc->InputSidePackets()) side_input.SetAny();
    if (cc->OutputSidePackets().NumEntries() == 0) return absl::OkStatus();
    WEFT_RETURN_IF_ERROR(Mirror(cc->InputSidePackets(), cc->OutputSidePackets())) << "side packets";
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    calls_ = cc->GetCounter("PassThrough");
    for (auto id = cc->Inputs().BeginId(); id < cc->Inputs().EndId(); ++id) {
      cc->Outputs().Get(id).SetHeader(cc->Inputs().Get(id).Header());
    }
    OutputSidePacketSet& side_outputs = cc->OutputSidePackets();
    for (auto id = side_outputs.BeginId(); id < side_outputs.EndId(); ++id) {
      side_outputs.Get(id).Set(cc->InputSidePackets().Get(id));
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    calls_->Increment();
    OutputStream* output = cc->Outputs().begin();
    for (InputStream& input : cc->Inputs()) {
      if (!input.IsEmpty()) output->AddPacket(std::move(input.Value()));
      ++output;
    }
    return absl::OkStatus();
  }

 private:
  static absl::Status Mirror(PacketTypeSet& inputs, PacketTypeSet& outputs) {
    if (!inputs.TagMap()->SameAs(*outputs.TagMap())) {
      return InvalidArgument() << "the inputs and outputs must have the same tags and indexes";
    }
    for (auto id = inputs.BeginId(); id < inputs.EndId(); ++id) {
      outputs.Get(id).SetSameAs(&inputs.Get(id).SetAny());
    }
    return absl::OkStatus();
  }

  Counter* calls_ = nullptr;
};
WEFT_REGISTER_CALCULATOR(PassThroughCalculator);

}  // namespace
}  // namespace weft
