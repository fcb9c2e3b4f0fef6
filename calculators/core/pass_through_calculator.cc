#include "weft/calculators/core/forwarding.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

class PassThroughCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kIn{kAnyTag, "The streams to forward, tagged or not."};
  static constexpr SideInput<AnyType>::Multiple kSideIn{
      kAnyTag,
      "The side packets to forward. If the node has no output side packets, it only waits for "
      "these."};
  static constexpr Output<SameType<kIn>>::Multiple kOut{
      kAnyTag,
      "The packets and the header of the input with the same tag and index. Every input needs such "
      "an output."};
  static constexpr SideOutput<SameType<kSideIn>>::Multiple kSideOut{
      kAnyTag,
      "The input side packet with the same tag and index. Connect one for each input side packet, "
      "or none at all."};
  WEFT_NODE_CONTRACT(Summary("Forwards its input streams and side packets unchanged."), kIn,
                     kSideIn, kOut, kSideOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(Mirror(cc->Inputs(), cc->Outputs())) << "streams";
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
