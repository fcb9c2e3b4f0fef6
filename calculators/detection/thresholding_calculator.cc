// Tells whether a score is above a threshold.

#include <cmath>
#include <optional>

#include "mediapipe/calculators/util/thresholding_calculator.pb.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

class ThresholdingCalculator : public Node {
 public:
  using Options = mediapipe::ThresholdingCalculatorOptions;

  static constexpr Input<float> kValue{"FLOAT"};
  static constexpr Input<double>::SideFallback kThreshold{"THRESHOLD"};
  static constexpr Output<bool>::Optional kFlag{"FLAG"};
  static constexpr Output<bool>::Optional kAccept{"ACCEPT"};
  static constexpr Output<bool>::Optional kReject{"REJECT"};
  WEFT_NODE_CONTRACT(kValue, kThreshold, kFlag, kAccept, kReject);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->AllowChanges<Options>({"threshold"});
    if (std::isnan(cc->Options<Options>().threshold()))
      return InvalidArgument() << "no score is above a threshold of NaN";
    if (!cc->Options<Options>().has_threshold() || !kThreshold(cc).IsConnected()) {
      return absl::OkStatus();
    }
    return InvalidArgument() << "it cannot have both the option threshold and the input THRESHOLD";
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (!kThreshold(cc).IsEmpty()) given_ = *kThreshold(cc);
    if (kValue(cc).IsEmpty()) return InvalidArgument() << "THRESHOLD came without a FLOAT";
    const bool passes = *kValue(cc) > given_.value_or(cc->CurrentOptions<Options>()->threshold());
    kFlag(cc).Send(passes);
    (passes ? kAccept(cc) : kReject(cc)).Send(passes);
    return absl::OkStatus();
  }

 private:
  std::optional<double> given_;
};
WEFT_REGISTER_CALCULATOR(ThresholdingCalculator);

}  // namespace
}  // namespace weft::internal
