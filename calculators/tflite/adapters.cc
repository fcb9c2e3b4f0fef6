// The nodes that a front puts before its twin, where the two treat their inputs differently.
// fronts.cc explains those two words.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "weft/calculators/tflite/options.pb.h"
#include "weft/framework/node.h"
#include "weft/framework/resources.h"
#include "weft/models/tflite/check_tflite.h"
#include "weft/models/tflite/signature.h"

namespace weft::internal::tflite {
namespace {

// Empty if the file is not a valid TFLite model.
std::vector<Slot> InputsOf(const ModelFile& file) {
  if (!file.IsTflite() || !CheckTflite(file.bytes).ok()) return {};
  return ReadSignature(file.bytes).value_or(Model::Signature()).inputs;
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
      slots_ = InputsOf(kModel(cc).GetOr(ModelFile()));
    } else if (const auto file = cc->GetResources().Get(path); file.ok()) {
      slots_ = InputsOf({(*file)->ToStringView()});
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    std::vector<Tensor> tensors = *kIn(cc);
    for (size_t i = 0; i < std::min(tensors.size(), slots_.size()); ++i) {
      const absl::StatusOr<Shape> shape = Shape::Create(slots_[i].dims);
      const bool is_fixed = shape.ok() && !slots_[i].any_rank;
      if (!is_fixed || shape->num_elements() != tensors[i].shape().num_elements()) continue;
      WEFT_ASSIGN_OR_RETURN(tensors[i], tensors[i].Reshape(*shape));
    }
    kOut(cc).Send(std::move(tensors));
    return absl::OkStatus();
  }

 private:
  std::vector<Slot> slots_;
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
