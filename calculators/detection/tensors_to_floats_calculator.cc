// Gives the elements of the first tensor as numbers.

#include <utility>
#include <vector>

#include "mediapipe/calculators/tensor/tensors_to_floats_calculator.pb.h"
#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/common/ports.h"

namespace weft::internal {
namespace {

class TensorsToFloatsCalculator : public DecoderNode {
 public:
  using Options = mediapipe::TensorsToFloatsCalculatorOptions;

  static constexpr Input<OneOf<std::vector<Tensor>, Tensor>> kTensors{"TENSORS"};
  static constexpr Output<float>::Optional kOne{"FLOAT"};
  static constexpr Output<std::vector<float>>::Optional kAll{"FLOATS"};
  WEFT_NODE_CONTRACT(kTensors, kOne, kAll);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return NeedOneOutput(cc, {kOne.Tag(), kAll.Tag()});
  }

  absl::Status Decode(CalculatorContext* cc) override {
    if (kTensors(cc).IsEmpty()) return absl::OkStatus();
    const Tensor* first = kTensors(cc).Visit(
        [](const std::vector<Tensor>& list) { return list.empty() ? nullptr : list.data(); },
        [](const Tensor& only) { return &only; });
    if (first == nullptr) return InvalidArgument() << "TENSORS is empty";
    WEFT_ASSIGN_OR_RETURN(const ModelOutput output, ModelOutput::Read(*first, "values"));
    std::vector<float> values(output.values().begin(), output.values().end());
    if (cc->Options<Options>().activation() == Options::SIGMOID) {
      for (float& value : values) value = Sigmoid(value);
    }
    if (kOne(cc).IsConnected()) {
      if (values.size() != 1)
        return InvalidArgument() << "FLOAT takes one value, but the tensor is " << first->shape();
      kOne(cc).Send(values[0]);
    }
    kAll(cc).Send(std::move(values));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(TensorsToFloatsCalculator);

}  // namespace
}  // namespace weft::internal
