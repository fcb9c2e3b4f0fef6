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

  static constexpr Input<OneOf<std::vector<Tensor>, Tensor>> kTensors{
      "TENSORS", "A float32 or quantised tensor. Of a list, only the first tensor is read."};
  static constexpr Output<float>::Optional kOne{
      "FLOAT",
      "The tensor's only element. A tensor of any other size is an error. Connect exactly one of "
      "FLOAT and FLOATS."};
  static constexpr Output<std::vector<float>>::Optional kAll{
      "FLOATS", "All the tensor's elements, in row-major order."};
  WEFT_NODE_CONTRACT(
      Summary("Gives the elements of a tensor as one number or as a list of numbers."), kTensors,
      kOne, kAll, ReadsOptions<Options>());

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
