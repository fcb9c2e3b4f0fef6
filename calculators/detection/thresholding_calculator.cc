#include <optional>

#include "mediapipe/calculators/util/thresholding_calculator.pb.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

class ThresholdingCalculator : public Node {
 public:
  using Options = mediapipe::ThresholdingCalculatorOptions;

  static constexpr Input<float> kValue{"FLOAT", "The number to test."};
  static constexpr Input<double>::SideFallback kThreshold{
      "THRESHOLD",
      "The threshold, in place of the option, which must then be unset. It is 0 until the first "
      "packet, and each packet holds until the next. A packet at a timestamp with no FLOAT is an "
      "error."};
  static constexpr Output<bool>::Optional kFlag{
      "FLAG", "For every number, whether it is above the threshold."};
  static constexpr Output<bool>::Optional kAccept{
      "ACCEPT", "True when the number is above the threshold. Otherwise there is no packet."};
  static constexpr Output<bool>::Optional kReject{
      "REJECT", "False when the number is not above the threshold. Otherwise there is no packet."};
  WEFT_NODE_CONTRACT(Summary("Tells whether a number is strictly above a threshold."), kValue,
                     kThreshold, kFlag, kAccept, kReject, ReadsOptions<Options>({"threshold"}));

  static absl::Status UpdateContract(CalculatorContract* cc) {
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
