// The nodes that a front puts before its twin, where the two treat their inputs differently.

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/calculators/tflite/options.pb.h"
#include "weft/framework/node.h"
#include "weft/framework/resources.h"
#include "weft/models/model.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal::tflite {
namespace {

// An input has none if any of its extents may vary.
using FixedShapes = std::vector<std::optional<Shape>>;

// Empty for a file that is no sound model.
FixedShapes InputShapesOf(const ModelFile& file) {
  using enum TfliteReader::TensorField;
  if (!file.IsTflite()) return {};
  TfliteReader reader(file.bytes);
  const TfliteReader::Table* model = reader.Model();
  if (model == nullptr) return {};
  const auto subgraphs = reader.Tables(*model, TfliteReader::kSubgraphs);
  const uint32_t main = reader.MainSubgraph(*model);
  if (main >= subgraphs.size()) return {};
  const auto tensors = reader.Tables(*subgraphs[main], TfliteReader::kTensors);
  FixedShapes shapes;
  for (const int32_t index : reader.Integers(*subgraphs[main], TfliteReader::kSubgraphInputs)) {
    if (index < 0 || index >= std::ssize(tensors)) return {};
    const std::vector<int32_t> dims = reader.Integers(*tensors[index], kShape);
    const auto shape = Shape::Create(std::vector<int64_t>(dims.begin(), dims.end()));
    const bool varies =
        std::ranges::count(reader.Integers(*tensors[index], kShapeSignature), -1) > 0;
    shapes.push_back(shape.ok() && !varies ? std::optional(*shape) : std::nullopt);
  }
  return shapes;
}

class TfLiteInputShapeCalculator : public Node {
 public:
  using Options = mediapipe::TfLiteInferenceCalculatorOptions;

  static constexpr Input<std::vector<Tensor>> kIn{"TENSORS", "A model's inputs, in its order."};
  static constexpr SideInput<ModelFile>::Optional kModel{"MODEL",
                                                         "The model, if model_path is unset."};
  static constexpr Output<std::vector<Tensor>> kOut{"TENSORS", "The same tensors, reshaped."};
  WEFT_NODE_CONTRACT(
      Summary("A part of TfLiteInferenceCalculator. It gives each tensor the shape of the model's "
              "input, if that has as many elements. Of its options, it reads only model_path."),
      kIn, kModel, kOut, ReadsOptions<Options>());

  // Whatever is wrong with the model is for the node that runs it to report.
  absl::Status Open(CalculatorContext* cc) override {
    const std::string& path = cc->Options<Options>().model_path();
    if (path.empty()) {
      shapes_ = InputShapesOf(kModel(cc).GetOr(ModelFile()));
    } else if (const auto file = cc->GetResources().Get(path); file.ok()) {
      shapes_ = InputShapesOf({(*file)->ToStringView()});
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    std::vector<Tensor> tensors = *kIn(cc);
    for (size_t i = 0; i < std::min(tensors.size(), shapes_.size()); ++i) {
      if (!shapes_[i] || shapes_[i]->num_elements() != tensors[i].shape().num_elements()) continue;
      WEFT_ASSIGN_OR_RETURN(tensors[i], tensors[i].Reshape(*shapes_[i]));
    }
    kOut(cc).Send(std::move(tensors));
    return absl::OkStatus();
  }

 private:
  FixedShapes shapes_;
};
WEFT_REGISTER_CALCULATOR(TfLiteInputShapeCalculator);

class TfLiteHeldFlipCalculator : public Node {
 public:
  static constexpr Input<AnyType> kTick{"TICK", "Says when to send. Its contents are not read."};
  static constexpr Input<bool> kIn{"FLIP", "The value from this timestamp on."};
  static constexpr SideInput<bool>::Optional kFirst{"FLIP",
                                                    "The value before the stream's first packet."};
  static constexpr Output<bool> kOut{"FLIP", "The latest value, if there has been one."};
  WEFT_NODE_CONTRACT(Summary("A part of TfLiteTensorsToLandmarksCalculator. It repeats a flip's "
                             "latest value at each tick."),
                     kTick, kIn, kFirst, kOut);

  absl::Status Open(CalculatorContext* cc) override {
    latest_ = kFirst(cc).untyped();
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (!kIn(cc).IsEmpty()) latest_ = kIn(cc).Take();
    if (!kTick(cc).IsEmpty() && !latest_.IsEmpty()) kOut(cc).Send(latest_.At(cc->InputTimestamp()));
    return absl::OkStatus();
  }

 private:
  Packet latest_;
};
WEFT_REGISTER_CALCULATOR(TfLiteHeldFlipCalculator);

}  // namespace
}  // namespace weft::internal::tflite
