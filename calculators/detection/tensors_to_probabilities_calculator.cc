#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/detection/scores.h"

namespace weft::internal {
namespace {

bool IsNoProbability(float score) {
  constexpr float kRounding = 0.001f;
  return score < -kRounding || score > 1 + kRounding;
}

class TensorsToProbabilitiesCalculator : public DecoderNode {
 public:
  static constexpr Input<std::vector<Tensor>> kIn{
      "TENSORS", "Exactly one tensor, float32 or quantised, with a score for each class."};
  static constexpr Output<std::vector<Tensor>> kOut{
      "TENSORS",
      "One tensor of the same shape, with the probabilities. It is float32 unless it passed "
      "unchanged."};
  WEFT_NODE_CONTRACT(
      Summary("Turns a classifier's scores into probabilities, unless they are probabilities "
              "already. Tensors pass unchanged for as long as every score lies between 0 and 1, "
              "give or take 0.001. From the first score that does not, it treats all scores as "
              "logits for the rest of the run. It then applies softmax over the whole tensor, or "
              "the sigmoid if there is only one score."),
      kIn, kOut);

  absl::Status Decode(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    if (kIn(cc)->size() != 1)
      return InvalidArgument() << "it takes one tensor, but TENSORS has " << kIn(cc)->size();
    WEFT_ASSIGN_OR_RETURN(Tensor probabilities, Convert(kIn(cc)->front()));
    kOut(cc).Send(std::vector<Tensor>{std::move(probabilities)});
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Tensor> Convert(const Tensor& tensor) {
    WEFT_ASSIGN_OR_RETURN(const ModelOutput output, ModelOutput::Read(tensor, "scores"));
    const std::span<const float> scores = output.values();
    gives_logits_ = gives_logits_ || std::ranges::any_of(scores, IsNoProbability);
    if (!gives_logits_) return tensor;
    WEFT_ASSIGN_OR_RETURN(Tensor result, Tensor::Create(ElementType::kFloat32, tensor.shape()));
    WEFT_ASSIGN_OR_RETURN(const auto view, result.Write<HostView>());
    if (scores.size() == 1) {
      view.elements<float>()[0] = Sigmoid(scores[0]);
    } else {
      Softmax(scores, view.elements<float>());
    }
    return result;
  }

  bool gives_logits_ = false;  // Kept, since a later frame's logits may all lie between 0 and 1.
};
WEFT_REGISTER_CALCULATOR(TensorsToProbabilitiesCalculator);

}  // namespace
}  // namespace weft::internal
