#include "mediapipe/calculators/util/thresholding_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

class ConfidenceThresholdCalculator : public Node {
 public:
  using Options = mediapipe::ThresholdingCalculatorOptions;

  static constexpr Input<float> kConfidence{"FLOAT", "The confidence, a probability from 0 to 1."};
  static constexpr Output<bool> kFlag{"FLAG", "Whether the confidence is above the threshold."};
  WEFT_NODE_CONTRACT(
      Summary("Tells whether a model's confidence is strictly above a threshold. Unlike "
              "ThresholdingCalculator, it refuses a threshold outside 0 to 1."),
      kConfidence, kFlag, ReadsOptions<Options>({"threshold"}));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return CheckLimits(cc->Options<Options>(), {{kFraction, {"threshold"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kConfidence(cc).IsEmpty()) return absl::OkStatus();
    kFlag(cc).Send(*kConfidence(cc) > cc->CurrentOptions<Options>()->threshold());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(ConfidenceThresholdCalculator);

}  // namespace
}  // namespace weft::internal
