// Calculators that millions of packets pass through, kept out of the unoptimised tests.

#include "weft/framework/node.h"
#include "weft/framework/verification/probe.h"

namespace weft::verification {
namespace {

// Emits the numbers from 0 up to its side packet.
class CountingCalculator final : public Node {
 public:
  static constexpr SideInput<int64_t> kCount{""};
  static constexpr Output<Value> kOut{""};
  WEFT_NODE_CONTRACT(kCount, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (next_ == *kCount(cc)) return StatusStop();
    cc->Outputs().Index(0).AddPacket(MakeValue(next_).At(Timestamp(next_)));
    ++next_;
    return absl::OkStatus();
  }

 private:
  int64_t next_ = 0;
};
WEFT_REGISTER_CALCULATOR(CountingCalculator);

// Passes on one in ten packets of its first input, and only bounds for the rest.
class ThinningCalculator final : public CalculatorBase {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    for (PacketType& input : cc->Inputs()) input.Set<Value>();
    cc->Outputs().Index(0).Set<Value>();
    cc->SetTimestampOffset(0);
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (calls_++ % 10 == 0) cc->Outputs().Index(0).AddPacket(cc->Inputs().Index(0).Value());
    return absl::OkStatus();
  }

 private:
  int64_t calls_ = 0;
};
WEFT_REGISTER_CALCULATOR(ThinningCalculator);

}  // namespace
}  // namespace weft::verification
