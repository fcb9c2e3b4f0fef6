#include "weft/calculators/core/forwarding.h"

namespace weft::internal {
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
    ForwardHeaders(cc->Inputs(), cc->Outputs());
    OutputSidePacketSet& side_outputs = cc->OutputSidePackets();
    for (auto id = side_outputs.BeginId(); id < side_outputs.EndId(); ++id) {
      side_outputs.Get(id).Set(cc->InputSidePackets().Get(id));
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    calls_->Increment();
    OutputStream* output = cc->Outputs().begin();
    for (InputStream& input : cc->Inputs()) Forward(input, *output++);
    return absl::OkStatus();
  }

 private:
  static absl::Status Mirror(PacketTypeSet& inputs, PacketTypeSet& outputs) {
    if (!inputs.TagMap()->SameAs(*outputs.TagMap())) {
      return InvalidArgument() << "the inputs and outputs must have the same tags and indexes";
    }
    return MirrorTypes(inputs, outputs);
  }

  Counter* calls_ = nullptr;
};
WEFT_REGISTER_CALCULATOR(PassThroughCalculator);

}  // namespace
}  // namespace weft::internal
