#include "weft/calculators/embedding/tensors_to_embeddings_calculator.pb.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/model_output.h"

namespace weft::internal {
namespace {

void Normalize(std::span<float> values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  if (squares == 0) return;
  const double length = std::sqrt(squares);
  for (float& value : values) value = static_cast<float>(value / length);
}

void Quantize(std::span<float> values) {
  for (float& value : values) value = std::clamp(std::round(128 * value), -128.0f, 127.0f);
}

class TensorsToEmbeddingsCalculator : public DecoderNode {
 public:
  using Options = TensorsToEmbeddingsCalculatorOptions;

  static constexpr Input<std::vector<Tensor>> kTensors{
      "TENSORS", "A model's outputs, each float32 or quantised, and of any shape."};
  static constexpr Output<std::vector<std::vector<float>>>::Optional kAll{
      "EMBEDDINGS", "One embedding for each tensor, with its elements in row-major order."};
  static constexpr Output<std::vector<float>>::Optional kFirst{"EMBEDDING",
                                                               "The first tensor's embedding."};
  WEFT_NODE_CONTRACT(
      Summary("Turns a model's outputs into embeddings: lists of numbers that lie close together "
              "for inputs that are alike."),
      kTensors, kAll, kFirst, ReadsOptions<Options>());

 private:
  bool ReadsAllTensors() const override { return true; }

  absl::Status Decode(CalculatorContext* cc) override {
    if (kTensors(cc).IsEmpty()) return absl::OkStatus();
    if (kTensors(cc)->empty()) return InvalidArgument() << "TENSORS is empty";
    const auto& options = cc->Options<Options>();
    std::vector<std::vector<float>> embeddings;
    for (const Tensor& tensor : *kTensors(cc)) {
      WEFT_ASSIGN_OR_RETURN(const ModelOutput output, ModelOutput::Read(tensor, "features"));
      auto& values = embeddings.emplace_back(output.values().begin(), output.values().end());
      if (options.l2_normalize()) Normalize(values);
      if (options.quantize()) Quantize(values);
    }
    if (kFirst(cc).IsConnected()) kFirst(cc).Send(embeddings.front());
    kAll(cc).Send(std::move(embeddings));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(TensorsToEmbeddingsCalculator);

}  // namespace
}  // namespace weft::internal
