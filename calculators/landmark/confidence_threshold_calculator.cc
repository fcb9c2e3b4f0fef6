// Tells whether a model is sure enough of its subject.

#include "mediapipe/calculators/util/thresholding_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

// ThresholdingCalculator takes any number. This takes a probability, and so can refuse a threshold
// that none could pass.
class ConfidenceThresholdCalculator : public Node {
 public:
  using Options = mediapipe::ThresholdingCalculatorOptions;

  static constexpr Input<float> kConfidence{"FLOAT"};
  static constexpr Output<bool> kFlag{"FLAG"};
  WEFT_NODE_CONTRACT(kConfidence, kFlag);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->AllowChanges<Options>({"threshold"});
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
